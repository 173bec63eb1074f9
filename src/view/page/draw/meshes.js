// The unit form of each shape, which fills the cube from -1 to 1: triangles of position and normal.

import { add, AXES, cross, scale } from "../math.js";

/** @import { Form } from "../types.js" */

/** @type {(corners: number[][]) => number[]} Two triangles. */
const quad = ([a, b, c, d]) => [...a, ...b, ...c, ...a, ...c, ...d];

function box() {
  return [-1, 1].flatMap((side) =>
    AXES.flatMap((axis, index) => {
      const [normal, u, v] = [scale(axis, side), AXES[(index + 1) % 3], AXES[(index + 2) % 3]];
      return quad(
        [0, 1, 3, 2].map((bits) => [...add(add(normal, u, bits & 1 ? 1 : -1), v, bits & 2 ? 1 : -1), ...normal]),
      );
    }),
  );
}

/**
 * The band between two circles around Y, each given as radius, height, and its normal's outward and upward parts.
 * @type {(lower: number[], upper: number[], sides: number) => number[]}
 */
function band(lower, upper, sides) {
  /** @type {(circle: number[], side: number) => number[]} */
  const vertex = ([radius, y, outward, upward], side) => {
    const [x, z] = [Math.cos((2 * Math.PI * side) / sides), Math.sin((2 * Math.PI * side) / sides)];
    return [radius * x, y, radius * z, outward * x, upward, outward * z];
  };
  // A circle of no radius is a point, where one of the two triangles would be empty.
  return Array.from({ length: sides }, (_, side) => {
    const [a, b, c, d] = [vertex(lower, side), vertex(lower, side + 1), vertex(upper, side + 1), vertex(upper, side)];
    return [...(lower[0] ? [a, b, c] : []), ...(upper[0] ? [a, c, d] : [])].flat();
  }).flat();
}

/** @type {(y: number, sides: number) => number[]} */
const cap = (y, sides) => band([0, y, 0, y], [1, y, 0, y], sides);

/** @param {number} sides */
function sphere(sides) {
  /** @param {number} step */
  const circle = (step) => {
    const [radius, y] = [Math.sin((2 * Math.PI * step) / sides), -Math.cos((2 * Math.PI * step) / sides)];
    return [radius, y, radius, y];
  };
  return Array.from({ length: sides / 2 }, (_, step) => band(circle(step), circle(step + 1), sides)).flat();
}

/** In the order in which the shader numbers them. @type {Form[]} */
export const FORMS = ["box", "cylinder", "cone", "sphere"];

/** Each form with few sides, for what is small on the screen, then each with many. */
export const MESHES = [8, 40].flatMap((sides) => [
  box(),
  [...band([1, -1, 1, 0], [1, 1, 1, 0], sides), ...cap(-1, sides), ...cap(1, sides)],
  [...band([1, -1, 2, 1], [0, 1, 2, 1], sides), ...cap(-1, sides)],
  sphere(Math.min(sides, 28)),
]);

/**
 * One of a stream's own meshes, with flat faces.
 * @param {string} encoded
 */
export function decodeMesh(encoded) {
  const { buffer } = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
  const [count] = new Uint32Array(buffer);
  const vertices = new Float32Array(buffer, 4, 3 * count);
  const indices = new Uint32Array(buffer, 4 + 12 * count);
  const triangles = [];
  for (let at = 0; at < indices.length; at += 3) {
    const [a, b, c] = [...indices.subarray(at, at + 3)].map((index) => [
      ...vertices.subarray(3 * index, 3 * index + 3),
    ]);
    const normal = cross(add(b, a, -1), add(c, a, -1));
    triangles.push(...a, ...normal, ...b, ...normal, ...c, ...normal);
  }
  return triangles;
}
