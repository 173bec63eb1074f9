// The text over the scene: names, the axes' letters, rulers and the compass.

import { camera } from "../camera.js";
import { byId, element, fixed, setText } from "../dom.js";
import { AXES, roundStep, scale } from "../math.js";
import { poses } from "../poses.js";
import { state } from "../state.js";
import { gridCell } from "./renderer.js";
import { axisLength } from "./scene.js";
import { AXIS_COLORS } from "./sketch.js";

/** @typedef {{text: string, className: string, at: number[], color?: string}} Label Centred on `at`. */

const MOST_NAMES = 100;
const COMPASS_PX = 30;

export function drawLabels() {
  const labels = [...axisLabels(), ...(camera.isTop ? rulers() : []), ...names()];
  const layer = byId("labels");
  while (layer.childElementCount > labels.length) layer.lastElementChild?.remove();
  labels.forEach(({ text, className, at: [x, y], color }, rank) => {
    const span = /** @type {HTMLElement} */ (layer.children[rank] ?? layer.appendChild(element("span", "")));
    setText(span, text);
    span.className = className;
    span.style.setProperty("--color", color ?? null);
    span.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) translate(-50%, -50%)`;
  });
  drawCompass();
  const hint =
    state.canMove && state.link === "open"
      ? `\nDrag an object ${camera.isTop ? "" : "in the top view "}to move it`
      : "";
  setText(byId("caption"), `Left-handed, Y up · grid ${gridCell()} m${hint}`);
}

/** @returns {Label[]} */
function axisLabels() {
  return AXES.flatMap((axis, rank) => {
    const at = camera.projection()(scale(axis, axisLength() + 15 * camera.metresPerPixel));
    return at && !(camera.isTop && rank === 1)
      ? { text: `+${"XYZ"[rank]}`, className: "axis", at, color: AXIS_COLORS[rank] }
      : [];
  });
}

/** Metres along the bottom and the left edge. @returns {Label[]} */
function rulers() {
  const [project, step] = [camera.projection(), roundStep(90 * camera.metresPerPixel)];
  const [decimals, reach] = [
    Math.max(0, -Math.floor(Math.log10(step))),
    Math.ceil(Math.max(camera.width, camera.height) / 180),
  ];
  return [0, 2].flatMap((axis) =>
    Array.from({ length: 2 * reach + 1 }, (_, rank) => {
      const value = (Math.round(camera.target[axis] / step) + rank - reach) * step;
      const [x, y] = project(camera.target.map((own, i) => (i === axis ? value : own))) ?? [0, 0];
      const isAcross = Math.abs(camera.basis()[0][axis]) > 0.5;
      const isInside = isAcross ? x > 60 && x < camera.width - 25 : y > 15 && y < camera.height - 30;
      const at = isAcross ? [x, camera.height - 13] : [26, y];
      return isInside ? [{ text: `${fixed(value, decimals)} m`, className: "tick", at }] : [];
    }).flat(),
  );
}

/** Each above its object, unless it would cover another. */
function names() {
  const project = camera.projection();
  const selected = poses().filter((pose) => pose.rank === state.selected);
  const others = state.shown.names
    ? poses().filter((pose) => pose.thing.has_label && pose.rank !== state.selected)
    : [];
  /** @type {(Label & {halfWidth: number})[]} */
  const placed = [];
  for (const { thing, rank, frame, box } of [...selected, ...others]) {
    const [x, y] = project([frame.origin[0], box[1][1], frame.origin[2]]) ?? [NaN, NaN];
    if (!(x > 0 && x < camera.width && y > 0 && y < camera.height)) continue;
    const radius = Math.max(box[1][0] - box[0][0], box[1][2] - box[0][2]) / 2 / camera.metresPerPixel;
    const at = [x, y - 15 - Math.min(radius, 80) * (camera.isTop ? 1 : Math.abs(Math.sin(camera.pitch)))];
    const halfWidth = Math.min(8 + 3.4 * thing.name.length, 110);
    if (
      placed.some(
        (other) => Math.abs(other.at[0] - x) < other.halfWidth + halfWidth && Math.abs(other.at[1] - at[1]) < 19,
      )
    )
      continue;
    if (
      placed.push({
        text: thing.name,
        className: rank === state.selected ? "name selected" : "name",
        at,
        halfWidth,
      }) === MOST_NAMES
    )
      break;
  }
  return placed;
}

/** The axes as the camera sees them, for when the origin is out of sight. */
function drawCompass() {
  const [right, up, forward] = camera.basis();
  const farthestFirst = [0, 1, 2].sort((a, b) => forward[b] - forward[a]);
  const parts = farthestFirst.flatMap((axis) => {
    const [x, y] = [right[axis] * COMPASS_PX, -up[axis] * COMPASS_PX];
    const [spoke, letter] = [element("i", ""), element("span", "", "XYZ"[axis])];
    Object.assign(spoke.style, { width: `${Math.hypot(x, y)}px`, rotate: `${Math.atan2(y, x)}rad` });
    letter.style.translate = `${x - 9}px ${y - 9}px`;
    [spoke, letter].forEach((part) => part.style.setProperty("--color", AXIS_COLORS[axis]));
    return [spoke, letter];
  });
  byId("compass").replaceChildren(...parts);
}
