// The unit form of each shape, which fills the cube from -1 to 1: triangles of position and normal.

import { add, AXES, scale } from "../math.js";

/** @import { Form } from "../types.js" */

const SIDES = 32;

/** @type {(corners: number[][]) => number[]} Two triangles. */
const quad = ([a, b, c, d]) => [...a, ...b, ...c, ...a, ...c, ...d];

function box() {
  return [-1, 1].flatMap((side) =>
    AXES.flatMap((axis, rank) => {
      const [normal, u, v] = [scale(axis, side), AXES[(rank + 1) % 3], AXES[(rank + 2) % 3]];
      return quad(
        [0, 1, 3, 2].map((bits) => [...add(add(normal, u, bits & 1 ? 1 : -1), v, bits & 2 ? 1 : -1), ...normal]),
      );
    }),
  );
}

/**
 * The band between two circles around Y, each given as radius, height, and its normal's outward and upward parts.
 * @type {(lower: number[], upper: number[], sides?: number) => number[]}
 */
function band(lower, upper, sides = SIDES) {
  /** @type {(circle: number[], side: number) => number[]} */
  const vertex = ([radius, y, outward, upward], side) => {
    const [x, z] = [Math.cos((2 * Math.PI * side) / sides), Math.sin((2 * Math.PI * side) / sides)];
    return [radius * x, y, radius * z, outward * x, upward, outward * z];
  };
  return Array.from({ length: sides }, (_, side) =>
    quad([vertex(lower, side), vertex(lower, side + 1), vertex(upper, side + 1), vertex(upper, side)]),
  ).flat();
}

/** @param {number} y */
const cap = (y) => band([0, y, 0, y], [1, y, 0, y]);

function sphere() {
  /** @param {number} step */
  const circle = (step) => {
    const [radius, y] = [Math.sin((Math.PI * step) / 12), -Math.cos((Math.PI * step) / 12)];
    return [radius, y, radius, y];
  };
  return Array.from({ length: 12 }, (_, step) => band(circle(step), circle(step + 1), 24)).flat();
}

/** In the order in which the shader numbers them. @type {[Form, number[]][]} */
export const MESHES = [
  ["box", box()],
  ["cylinder", [...band([1, -1, 1, 0], [1, 1, 1, 0]), ...cap(-1), ...cap(1)]],
  ["cone", [...band([1, -1, 2, 1], [0, 1, 2, 1]), ...cap(-1)]],
  ["sphere", sphere()],
];
