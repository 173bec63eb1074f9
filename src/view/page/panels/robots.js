// Each robot's score and latest packets: readings, commands and whatever its program prints.

import { byId, element, fixed, nameOf, swatch } from "../dom.js";
import { numberOf } from "../packets.js";
import { isSame, numberIn } from "../series.js";
import { changed, state } from "../state.js";
import { imagesOf } from "./images.js";

/** @import { Message, Variable } from "../types.js" */

const KINDS = ["debug", "reading", "command"];
const MOST_VARIABLES = 100;
const MOST_CHARACTERS = 300;

/** @type {WeakMap<Message, HTMLElement>} */
const rows = new WeakMap();
/** What each number would put on the chart. @type {WeakMap<Element, Variable>} */
const charted = new WeakMap();
let shown = "";

/** @type {(message: Message, variable: string, ...children: (Node | string)[]) => HTMLElement} */
function chartButton({ robot, kind, name: packet }, variable, ...children) {
  const button = element("button", "variable", ...children);
  button.title = `Chart ${packet} ${variable}`;
  charted.set(button, { robot, kind, packet, variable });
  return button;
}

/** While a run plays, a number is replaced between the press and the release, and so is never clicked. */
export function listenToRobots() {
  /** @param {Event} event */
  const under = ({ target }) =>
    (target instanceof Element && charted.get(target.closest(".variable") ?? target)) || null;
  /** @param {Variable | null} variable */
  const chart = (variable) => {
    if (!variable) return;
    const isCharted = state.shown.chart && isSame(variable, state.variable);
    [state.variable, state.shown.chart] = [isCharted ? null : variable, true];
    changed();
  };
  let pressed = /** @type {Variable | null} */ (null);
  addEventListener("pointerdown", (event) => (pressed = event.button === 0 ? under(event) : null));
  // A finger that scrolls is cancelled instead.
  addEventListener("pointerup", () => chart(pressed));
  addEventListener("click", (event) => event.detail === 0 && chart(under(event)));
}

/** @param {Message["variables"][number]} variable */
function valueOf({ type, text }) {
  if (type === "x") return `${Math.floor((text.replace(/=+$/, "").length * 3) / 4)} bytes`;
  if (type === "f" && Number.isFinite(Number(text))) return fixed(Number(text), Math.abs(Number(text)) < 1000 ? 3 : 0);
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
}

/** @param {Message} message */
function rowOf(message) {
  const known = rows.get(message);
  if (known) return known;
  const images = imagesOf(message);
  const variables = message.variables.filter(({ type }) => type !== "x" || !images.length).slice(0, MOST_VARIABLES);
  const values = variables.map((variable) => {
    const parts = [element("i", "", `${variable.name} `), valueOf(variable)];
    return numberIn(variable) === null ? element("span", "", ...parts) : chartButton(message, variable.name, ...parts);
  });
  const row = element("div", `packet ${message.kind}`, nameOf(message.name), element("div", "", ...values));
  row.title = `${message.name}: ${message.kind}`;
  if (images.length) row.append(element("div", "images", ...images));
  rows.set(message, row);
  return row;
}

/** @param {string} robot */
function titleOf(robot) {
  const thing = state.stream?.objects.find(({ name }) => name === robot);
  return [...(thing ? [swatch(thing.color)] : []), nameOf(robot || "World")];
}

export function showRobots() {
  const messages = state.picture?.messages ?? [];
  // The match of a program that has dropped out plays on, but its score does not count.
  const hasScores = state.phase !== "failed";
  const numbers = messages.map(({ number }) => number);
  const wanted = JSON.stringify([state.run, state.stream?.number, state.selected, state.variable, hasScores, numbers]);
  if (wanted === shown) return;
  shown = wanted;

  const sorted = messages.toSorted(
    (a, b) =>
      a.robot.localeCompare(b.robot) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || a.name.localeCompare(b.name),
  );
  const scores = sorted.filter(({ kind }) => kind === "score" && hasScores);
  byId("scores").replaceChildren(
    ...scores.map((score) =>
      chartButton(
        score,
        "score",
        ...titleOf(score.robot),
        element("b", "", String(+numberOf(score, "score").toFixed(2))),
      ),
    ),
  );

  const packets = sorted.filter(({ kind }) => kind !== "score");
  const selected = state.stream?.objects[state.selected]?.name;
  const robots = [...new Set(packets.map(({ robot }) => robot))].sort(
    (a, b) => Number(b === selected) - Number(a === selected),
  );
  byId("robots").hidden = !packets.length;
  byId("robots").replaceChildren(
    element("h2", "", "Packets"),
    ...robots.flatMap((robot) => [
      element("h3", "", ...titleOf(robot)),
      ...packets.filter((one) => one.robot === robot).map(rowOf),
    ]),
  );
  for (const button of document.querySelectorAll(".variable")) {
    button.ariaPressed = String(isSame(charted.get(button) ?? null, state.variable));
  }
}
