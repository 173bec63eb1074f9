// Finds the object under a pixel.

import { camera } from "./camera.js";
import { add, localDirection } from "./math.js";
import { poses } from "./poses.js";

/** @import { Pose } from "./poses.js" */
/** @import { Placement } from "./math.js" */
/** @import { Vector } from "./types.js" */

/** A small object is picked from this far away. */
const REACH_PX = 12;

/**
 * What moves comes before a floor or a zone, even when it is only near the pixel.
 * @param {number[]} pixel
 */
export function pick(pixel) {
  const [{ origin, heading }, project] = [camera.ray(pixel), camera.projection()];
  /** @param {Pose} pose */
  const depth = (pose) => Math.min(...pose.pieces.map((piece) => entry(piece, origin, heading)));
  /** @param {Pose} pose */
  const offset = (pose) => {
    const [x, y] = project(pose.frame.origin) ?? [Infinity, Infinity];
    const pixels = Math.hypot(x - pixel[0], y - pixel[1]);
    return pixels <= REACH_PX ? pixels : Infinity;
  };
  const solid = poses().filter(({ thing }) => !thing.is_fixed && thing.pieces.some((piece) => piece.opacity >= 0.5));
  return least(solid, depth) ?? least(solid, offset) ?? least(poses(), depth);
}

/** @type {(candidates: Pose[], measure: (pose: Pose) => number) => Pose | undefined} */
function least(candidates, measure) {
  let [best, lowest] = [/** @type {Pose | undefined} */ (undefined), Infinity];
  for (const pose of candidates) {
    const value = measure(pose);
    if (value < lowest) [best, lowest] = [pose, value];
  }
  return best;
}

/** @type {(piece: Placement, origin: Vector, heading: Vector) => number} How far along a ray a piece's box starts. */
function entry(piece, origin, heading) {
  const [start, step] = [localDirection(piece, add(origin, piece.origin, -1)), localDirection(piece, heading)];
  const crossings = start.map((at, i) => [(-1 - at) / step[i], (1 - at) / step[i]]);
  const enters = Math.max(...crossings.map((pair) => Math.min(...pair)));
  return enters > 0 && enters <= Math.min(...crossings.map((pair) => Math.max(...pair))) ? enters : Infinity;
}
