// Vectors and placements. The frame is left-handed, which only the camera has to know.

/** @import { Vector } from "./types.js" */
/** @typedef {{axes: Vector[], origin: Vector}} Placement An affine map: where X, Y, Z and the origin go. */

export const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

/** @type {(a: Vector, b: Vector, times?: number) => Vector} `a + b × times` */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
/** @type {(a: Vector, times: number) => Vector} */
export const scale = (a, times) => [a[0] * times, a[1] * times, a[2] * times];
/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vector) => number} */
export const length = (a) => Math.sqrt(dot(a, a));
/** @type {(a: Vector) => Vector} */
export const unit = (a) => scale(a, 1 / length(a));
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(position: Vector, rotation: number[], size?: Vector) => Placement} */
export function place(position, [x, y, z, w], size = [1, 1, 1]) {
  const axes = [
    scale([1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)], size[0]),
    scale([2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)], size[1]),
    scale([2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)], size[2]),
  ];
  return { axes, origin: position };
}

/** @type {(placement: Placement, local: Vector) => Vector} */
function direction({ axes: [a, b, c] }, [x, y, z]) {
  return [a[0] * x + b[0] * y + c[0] * z, a[1] * x + b[1] * y + c[1] * z, a[2] * x + b[2] * y + c[2] * z];
}

/** @type {(placement: Placement, local: Vector) => Vector} */
export const point = (placement, local) => add(placement.origin, direction(placement, local));

/** @type {(outer: Placement, inner: Placement) => Placement} */
export function compose(outer, inner) {
  return { axes: inner.axes.map((axis) => direction(outer, axis)), origin: point(outer, inner.origin) };
}

/** @type {(placement: Placement, world: Vector) => Vector} The direction that the placement turns into `world`. */
export function localDirection({ axes: [a, b, c] }, world) {
  const rows = [cross(b, c), cross(c, a), cross(a, b)];
  return rows.map((row) => dot(row, world) / dot(a, rows[0]));
}

/** @type {(placement: Placement) => Vector[]} The lowest and highest corner around the placed cube from -1 to 1. */
export function boxAround({ axes: [a, b, c], origin }) {
  const reach = [0, 1, 2].map((i) => Math.abs(a[i]) + Math.abs(b[i]) + Math.abs(c[i]));
  return [add(origin, reach, -1), add(origin, reach)];
}

/** @type {(a: Vector[] | null, b: Vector[]) => Vector[]} */
export function union(a, b) {
  return a ? [a[0].map((low, i) => Math.min(low, b[0][i])), a[1].map((high, i) => Math.max(high, b[1][i]))] : b;
}

/** @type {(least: number) => number} The smallest of 1, 2 and 5 times a power of ten that is at least this. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}
