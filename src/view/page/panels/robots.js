// Each robot's score and latest packets: readings, commands and whatever its program prints.

import { byId, element, fixed, swatch } from "../dom.js";
import { numberOf } from "../packets.js";
import { state } from "../state.js";
import { imagesOf } from "./images.js";

/** @import { Message } from "../types.js" */

const KINDS = ["debug", "reading", "command"];
const MOST_VARIABLES = 100;
const MOST_CHARACTERS = 300;

/** @type {WeakMap<Message, HTMLElement>} */
const rows = new WeakMap();
let shown = "";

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
  const values = variables.map((variable) =>
    element("span", "", element("i", "", `${variable.name} `), valueOf(variable)),
  );
  const row = element("div", `packet ${message.kind}`, element("bdi", "", message.name), element("div", "", ...values));
  row.title = `${message.name}: ${message.kind}`;
  if (images.length) row.append(element("div", "images", ...images));
  rows.set(message, row);
  return row;
}

/** @param {string} robot */
function nameOf(robot) {
  const thing = state.stream?.objects.find(({ name }) => name === robot);
  return [...(thing ? [swatch(thing.color)] : []), element("bdi", "", robot || "World")];
}

export function showRobots() {
  const messages = state.picture?.messages ?? [];
  const wanted = `${state.stream?.number} ${state.selected} ${messages.map(({ number }) => number)}`;
  if (wanted === shown) return;
  shown = wanted;

  const sorted = messages.toSorted(
    (a, b) =>
      a.robot.localeCompare(b.robot) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || a.name.localeCompare(b.name),
  );
  const scores = sorted.filter(({ kind }) => kind === "score");
  byId("scores").replaceChildren(
    ...scores.map((score) =>
      element("div", "", ...nameOf(score.robot), element("b", "", String(+numberOf(score, "score").toFixed(2)))),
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
      element("h3", "", ...nameOf(robot)),
      ...packets.filter((one) => one.robot === robot).map(rowOf),
    ]),
  );
}
