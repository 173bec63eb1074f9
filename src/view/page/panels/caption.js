// The corner of the scene that names its axes, and lets them be chosen.

import { axesText } from "../axes.js";
import { camera } from "../camera.js";
import { byId, setText } from "../dom.js";
import { gridCell } from "../draw/renderer.js";
import { changed, state } from "../state.js";

const choice = /** @type {HTMLSelectElement} */ (byId("axes"));

export function listenToCaption() {
  choice.addEventListener("change", () => {
    state.axes = choice.value;
    choice.blur();
    changed();
  });
}

export function showCaption() {
  const all = state.stream?.all_axes ?? [];
  if (!choice.length) choice.append(...all.map(({ name }) => new Option(`${name} axes`, name)));
  choice.hidden = !all.length;
  if (choice.value !== state.axes) choice.value = state.axes;
  const canDrag = state.canMove && state.link === "open";
  const hint = canDrag ? `\nDrag an object ${camera.isTop ? "" : "in the top view "}to move it` : "";
  setText(byId("caption-text"), `${axesText()} · grid ${gridCell()} m${hint}`);
}
