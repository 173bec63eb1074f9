// The values of the selected object, as they were sent, along the chosen axes.

import { angles, axes, express } from "../axes.js";
import { byId, element, fixed, nameOf, swatch } from "../dom.js";
import { flaws } from "../flaws.js";
import { channels, colorOf, speedOf } from "../poses.js";
import { state } from "../state.js";

/** @type {(...titles: string[]) => HTMLElement} */
const heads = (...titles) => element("tr", "heads", ...["", ...titles].map((title) => element("td", "", title)));

/** @type {(title: string, values: number[], decimals: number) => HTMLElement} */
function row(title, values, decimals) {
  const cells = values.map((value) => element("td", "", fixed(value, decimals)));
  const made = element("tr", "", element("th", "", title), ...cells);
  made.title = values.map((value) => +value.toPrecision(7)).join(", ");
  return made;
}

export function showInspector() {
  const [thing, values] = [state.stream?.objects[state.selected], channels(state.selected)];
  byId("inspector").hidden = !thing || !values.length;
  if (!thing || !values.length) return;
  const [{ position, rotation, scale }, { unit, per_metre: perMetre }] = [express(values), axes()];
  const [norm, speed, flaw] = [Math.hypot(...rotation), speedOf(state.selected), flaws().get(state.selected)];
  byId("values").replaceChildren(
    element("h3", "", swatch(colorOf(thing)), nameOf(thing.name), element("small", "", thing.entity_type)),
    ...(flaw ? [element("p", "flaw", flaw)] : []),
    element(
      "table",
      "",
      heads("x", "y", "z", "w"),
      row(`Position, ${unit}`, position, perMetre > 1 ? 1 : 3),
      row("Rotation", rotation, 4),
      row("Scale", scale, 3),
      heads("yaw", "pitch", "roll"),
      row("Angles, °", norm > 0 ? angles(rotation.map((part) => part / norm)) : [], 1),
      row(`Speed, ${unit}/s`, speed === null ? [] : [speed * perMetre], 3),
    ),
  );
}
