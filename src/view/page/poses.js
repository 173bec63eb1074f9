// Where each object and each of its shapes is in the current picture.

import { add, boxAround, compose, length, place, scale, union } from "./math.js";
import { changeDetector, state } from "./state.js";

/** @import { Placement } from "./math.js" */
/** @import { Thing, Vector } from "./types.js" */

/**
 * @typedef {object} Pose
 * @property {number} rank
 * @property {Thing} thing
 * @property {Placement} frame The object's own, without its scale.
 * @property {Placement[]} pieces Each places the cube from -1 to 1.
 * @property {Vector[]} box The lowest and highest corner around the pieces.
 */

/** @type {Pose[]} */
let cached = [];
const hasChanged = changeDetector();

/** @param {number} rank @returns {number[]} The object's ten values; none before the first sample. */
export function channels(rank) {
  return [...(state.picture?.values.subarray(10 * rank, 10 * rank + 10) ?? [])];
}

/**
 * @param {number} rank
 * @param {number} step An index into `trail_s`.
 * @returns {Vector}
 */
export function trailPoint(rank, step) {
  const [count, values] = [state.stream?.objects.length ?? 0, state.picture?.values ?? []];
  const start = 10 * count + 3 * (step * count + rank);
  return [values[start], values[start + 1], values[start + 2]];
}

/** @param {number} rank @returns {number | null} Since the latest point of the trail, if there is one. */
export function speedOf(rank) {
  const { time_s: nowS = 0, trail_s: times = [] } = state.picture ?? {};
  const step = times.findLastIndex((timeS) => timeS < nowS);
  return step < 0 ? null : length(add(channels(rank), trailPoint(rank, step), -1)) / (nowS - times[step]);
}

/** The objects that can be drawn: those that are not hidden and whose values are all finite. */
export function poses() {
  if (hasChanged(state.stream, state.picture, state.markerScale)) {
    cached = (state.stream?.objects ?? []).flatMap((thing, rank) => poseOf(thing, rank, channels(rank)) ?? []);
  }
  return cached;
}

/** @type {(thing: Thing, rank: number, values: number[]) => Pose | null} As a receiver draws these ten values. */
export function poseOf(thing, rank, values) {
  if (!values.length || !thing.pieces.length || !values.every(Number.isFinite)) return null;
  const [position, sent] = [values.slice(0, 3), values.slice(3, 7)];
  const norm = Math.hypot(...sent);
  const rotation = norm ? sent.map((part) => part / norm) : [0, 0, 0, 1];
  const scaled = place(position, rotation, scale(values.slice(7), thing.is_marker ? state.markerScale : 1));
  const pieces = thing.pieces.map((piece) =>
    compose(scaled, place(piece.position, piece.rotation, scale(piece.size, 0.5))),
  );
  return { rank, thing, frame: place(position, rotation), pieces, box: pieces.map(boxAround).reduce(union) };
}

/** @param {Thing} thing */
export function colorOf(thing) {
  return state.shown.types ? thing.type_color : thing.color;
}
