// What to draw in one frame, as numbers ready for the graphics card.

import { camera } from "../camera.js";
import { add, cross, length, scale, unit } from "../math.js";
import { state } from "../state.js";
import { FORMS, MESHES } from "./meshes.js";

/** @import { Placement } from "../math.js" */
/** @import { Form, Vector } from "../types.js" */

export const AXIS_COLORS = ["#e5484d", "#30a46c", "#3577f0"];

/** @type {Map<string, number[]>} */
const parsed = new Map();

/** @type {(color: string, opacity?: number) => number[]} From `#rrggbb`. */
export function rgba(color, opacity = 1) {
  const rgb = parsed.get(color) ?? [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16) / 255);
  parsed.set(color, rgb);
  return [rgb[0], rgb[1], rgb[2], opacity];
}

/** Below this radius, a round shape gets few sides. */
const SMALL_PX = 6;

/** @returns {number[][]} */
const noShapes = () => [...MESHES, ...(state.stream?.meshes ?? [])].map(() => []);

export class Sketch {
  /** For each mesh, the stream's own last, its shapes: three axes, an origin and a colour. */
  opaque = noShapes();
  clear = noShapes();
  /** The cones of arrows, which cast no shadow. @type {number[]} */
  tips = [];
  /** For each line: two ends, a colour and a width in pixels. @type {number[]} */
  lines = [];

  /** @type {(form: Form | number, placement: Placement, color: number[]) => void} A number is a mesh of the stream. */
  shape(form, { axes, origin }, color) {
    const isSmall = Math.max(length(axes[0]), length(axes[2])) < SMALL_PX * camera.metresPerPixel;
    const mesh = typeof form === "number" ? MESHES.length + form : FORMS.indexOf(form) + (isSmall ? 0 : FORMS.length);
    (color[3] < 1 ? this.clear : this.opaque)[mesh].push(...axes[0], ...axes[1], ...axes[2], ...origin, ...color);
  }

  /** @type {(from: Vector, to: Vector, color: number[], width: number) => void} With equal ends, a dot. */
  line(from, to, color, width) {
    if (Number.isFinite(from[0] + from[1] + from[2] + to[0] + to[1] + to[2]))
      this.lines.push(...from, ...to, ...color, width);
  }

  /** @type {(from: Vector, heading: Vector, reach: number, head: number, color: number[]) => void} */
  arrow(from, heading, reach, head, color) {
    const side = unit(cross(heading, Math.abs(heading[1]) < 0.9 ? [0, 1, 0] : [1, 0, 0]));
    const axes = [scale(side, head / 3), scale(heading, head / 2), scale(cross(side, heading), head / 3)];
    this.line(from, add(from, heading, reach - head), color, 2);
    this.tips.push(...axes.flat(), ...add(from, heading, reach - head / 2), ...color);
  }

  /** @type {(centre: Vector, radius: number, color: number[]) => void} A level circle. */
  ring(centre, radius, color) {
    /** @param {number} step */
    const at = (step) => add(centre, [Math.cos((step * Math.PI) / 24), 0, Math.sin((step * Math.PI) / 24)], radius);
    for (let step = 0; step < 48; step++) this.line(at(step), at(step + 1), color, 2);
  }
}
