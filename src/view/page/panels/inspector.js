// The values of the selected object.

import { byId, element, fixed, swatch } from "../dom.js";
import { add, clamp, length, place } from "../math.js";
import { channels, colorOf, trailPoint } from "../poses.js";
import { state } from "../state.js";

/** @type {(...titles: string[]) => HTMLElement} */
const heads = (...titles) => element("tr", "heads", ...["", ...titles].map((title) => element("td", "", title)));

/** @type {(title: string, values: number[], decimals: number) => HTMLElement} */
function row(title, values, decimals) {
  const made = element(
    "tr",
    "",
    element("th", "", title),
    ...values.map((value) => element("td", "", fixed(value, decimals))),
  );
  made.title = values.map((value) => +value.toPrecision(7)).join(", ");
  return made;
}

/**
 * In degrees, as Unity gives them: yaw to the right, then pitch downwards, then roll to the left.
 * @param {number[]} rotation
 */
function angles(rotation) {
  const [right, up, forward] = place([0, 0, 0], rotation).axes;
  const isVertical = Math.abs(forward[1]) > 0.999999;
  const yaw = isVertical ? Math.atan2(-right[2], right[0]) : Math.atan2(forward[0], forward[2]);
  const radians = [yaw, Math.asin(clamp(-forward[1], -1, 1)), isVertical ? 0 : Math.atan2(right[1], up[1])];
  return radians.map((angle) => (angle * 180) / Math.PI);
}

/** @param {number[]} position @returns {number[]} The speed since the latest point of the trail, if there is one. */
function speed(position) {
  const { time_s: nowS = 0, trail_s: times = [] } = state.picture ?? {};
  const step = times.findLastIndex((timeS) => timeS < nowS);
  return step < 0 ? [] : [length(add(position, trailPoint(state.selected, step), -1)) / (nowS - times[step])];
}

export function showInspector() {
  const [panel, thing, values] = [byId("inspector"), state.stream?.objects[state.selected], channels(state.selected)];
  panel.hidden = !thing || !values.length;
  if (!thing || !values.length) return;
  const [position, rotation] = [values.slice(0, 3), values.slice(3, 7)];
  panel.replaceChildren(
    element("h2", "", "Selected"),
    element("h3", "", swatch(colorOf(thing)), element("bdi", "", thing.name), element("small", "", thing.entity_type)),
    element(
      "table",
      "",
      heads("x", "y", "z", "w"),
      row("Position, m", position, 3),
      row("Rotation", rotation, 4),
      row("Scale", values.slice(7), 3),
      heads("yaw", "pitch", "roll"),
      row("Angles, °", angles(rotation), 1),
      row("Speed, m/s", speed(position), 3),
    ),
  );
}
