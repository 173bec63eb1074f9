// What is wrong with the values in the picture. A receiver fixes some of it, so a drawing alone would hide it.

import { state } from "./state.js";

/** @import { Picture } from "./types.js" */

/** That of the rule `quaternion-norm`. */
const NORM_TOLERANCE = 0.001;

/** @type {WeakMap<Picture, Map<number, string>>} */
const found = new WeakMap();

/** @param {Float32Array} values An object's ten. */
function flawOf(values) {
  const norm = Math.hypot(values[3], values[4], values[5], values[6]);
  if (!values.every(Number.isFinite)) return "Value not finite, so not drawn";
  if (norm === 0) return "Zero quaternion, drawn unturned";
  if (Math.abs(norm - 1) > NORM_TOLERANCE) return "Quaternion's norm not 1, drawn normalised";
  return Math.min(values[7], values[8], values[9]) > 0 ? "" : "Scale not above 0";
}

/** Words on each object that has one, by its index. @returns {Map<number, string>} */
export function flaws() {
  const { picture, stream } = state;
  if (!picture?.values.length || !stream) return new Map();
  const known = found.get(picture);
  if (known) return known;
  const all = new Map();
  stream.objects.forEach((_, index) => {
    const flaw = flawOf(picture.values.subarray(10 * index, 10 * index + 10));
    if (flaw) all.set(index, flaw);
  });
  found.set(picture, all);
  return all;
}
