// The point of view: in perspective around a target, or flat from straight above.

import { add, clamp, cross, dot, scale } from "./math.js";

/** @import { Vector } from "./types.js" */

/** The tangent of half the vertical field of view. */
const SPREAD = Math.tan((34 * Math.PI) / 360);

/** Yaw, pitch and the yaw of the top view. */
export const FIRST_ANGLES = [-0.5, 0.62, 0];

class Camera {
  isTop = false;
  target = [0, 0, 0];
  distance = 6;
  /** To the right of +Z, and below the horizon, in radians. */
  yaw = FIRST_ANGLES[0];
  pitch = FIRST_ANGLES[1];
  topYaw = FIRST_ANGLES[2];
  /** In CSS pixels. */
  width = 1;
  height = 1;
  /** Until someone moves it, it keeps everything in view by itself. */
  isSteered = false;

  /** Right, up and forward. In a left-handed frame, right is up × forward. */
  basis() {
    const [yaw, pitch] = this.isTop ? [this.topYaw, Math.PI / 2] : [this.yaw, this.pitch];
    const right = [Math.cos(yaw), 0, -Math.sin(yaw)];
    const forward = [Math.sin(yaw) * Math.cos(pitch), -Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
    return [right, cross(forward, right), forward];
  }

  /** At the target's distance. */
  get metresPerPixel() {
    return (2 * this.distance * SPREAD) / this.height;
  }

  /** From the world to clip space, row by row. */
  rows() {
    const [right, up, forward] = this.basis();
    /** @type {(axis: Vector, times: number, plus?: number) => number[]} */
    const row = (axis, times, plus = 0) => [...scale(axis, times), plus - times * dot(axis, this.target)];
    const { distance } = this;
    const flat = [row(right, this.height / this.width / SPREAD), row(up, 1 / SPREAD)];
    if (this.isTop) return [...flat, row(forward, distance / Math.max(50 * distance, 200)), [0, 0, 0, distance]];
    const [near, far] = [distance / 100, distance * 200];
    const gain = (far + near) / (far - near);
    return [...flat, row(forward, gain, gain * distance - (2 * far * near) / (far - near)), row(forward, 1, distance)];
  }

  /** @returns {(point: Vector) => number[] | null} Where a point is on the canvas; null behind the camera. */
  projection() {
    const rows = this.rows();
    return (point) => {
      const [x, y, , w] = rows.map((row) => dot(row, point) + row[3]);
      return w > 0 ? [((1 + x / w) * this.width) / 2, ((1 - y / w) * this.height) / 2] : null;
    };
  }

  /**
   * The point under a pixel, at the target's distance.
   * @param {number[]} pixel
   */
  under([x, y]) {
    const [right, up] = this.basis();
    const across = add(this.target, right, (x - this.width / 2) * this.metresPerPixel);
    return add(across, up, (this.height / 2 - y) * this.metresPerPixel);
  }

  /** @param {number[]} pixel */
  ray(pixel) {
    const [through, forward] = [this.under(pixel), this.basis()[2]];
    const origin = this.isTop ? add(through, forward, -1e4) : add(this.target, forward, -this.distance);
    return { origin, heading: add(through, origin, -1) };
  }

  /** @param {Vector[]} box Its lowest and highest corner. */
  fit([low, high]) {
    const [basis, centre] = [this.basis(), scale(add(low, high), 0.5)];
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((index) => {
      const corner = [0, 1, 2].map((i) => ((index >> i) & 1 ? high : low)[i] - centre[i]);
      return basis.map((axis) => dot(axis, corner));
    });
    // Across, then up: the two edges of the view that touch the box meet where the eye has to be.
    const [across, up] = [(0.92 * SPREAD * this.width) / this.height, 0.82 * SPREAD].map((spread, axis) => {
      const [plus, minus] = [1, -1].map((side) =>
        Math.max(...corners.map((corner) => side * corner[axis] - (this.isTop ? 0 : spread * corner[2]))),
      );
      return { shift: (plus - minus) / 2, distance: (plus + minus) / 2 / spread };
    });
    this.target = add(add(centre, basis[0], across.shift), basis[1], up.shift);
    this.distance = clamp(Math.max(across.distance, up.distance), 0.3, 1e7);
  }

  /** @param {number[]} pixels */
  orbit([x, y]) {
    this.yaw += x * 0.006;
    this.pitch = clamp(this.pitch + y * 0.006, -1.5, 1.55);
    this.isSteered = true;
  }

  /** @param {number[]} pixels */
  pan([x, y]) {
    this.target = this.under([this.width / 2 - x, this.height / 2 - y]);
    this.isSteered = true;
  }

  /**
   * @param {number} factor
   * @param {number[]} pixel What is under it stays there.
   */
  zoom(factor, pixel) {
    const before = this.under(pixel);
    this.distance = clamp(this.distance * factor, 0.01, 1e7);
    this.target = add(this.target, add(before, this.under(pixel), -1));
    this.isSteered = true;
  }
}

export const camera = new Camera();
