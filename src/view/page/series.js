// What the strip chart shows. The server reads a recording's; a live stream's is kept from the pictures drawn.

import { channels, speedOf } from "./poses.js";
import { state } from "./state.js";

/** @import { Chart, Column, Message, Subject, Variable } from "./types.js" */

/** How far back a live chart goes. */
export const WINDOW_S = 30;

let live = { key: "", chart: /** @type {Chart | null} */ (null) };

/** @returns {Subject | null} */
export function subject() {
  const thing = state.stream?.objects[state.selected];
  return state.shown.chart ? (state.variable ?? (thing ? { object: thing.name } : null)) : null;
}

/** @type {(a: Subject | null, b: Subject | null) => boolean} */
export const isSame = (a, b) =>
  a !== null && b !== null && Object.entries(a).every(([key, own]) => Object(b)[key] === own);

/** The chart of the present subject, as far as it is known. */
export function currentChart() {
  const chart = state.span ? state.chart : live.chart;
  return chart && isSame(chart.subject, subject()) ? chart : null;
}

/** @param {Message["variables"][number]} variable @returns {number | null} Null for text and bytes. */
export function numberIn({ type, text }) {
  if (type === "b") return Number(text === "true");
  return type === "f" || type === "i" ? Number(text) : null;
}

/** @param {Variable} wanted @returns {{timeS: number, values: number[]} | null} */
function variableNow({ robot, kind, packet, variable }) {
  const message = state.picture?.messages.find(
    (own) => own.robot === robot && own.kind === kind && own.name === packet,
  );
  const found = message?.variables.find(({ name }) => name === variable);
  return message && found ? { timeS: message.time_s, values: [numberIn(found) ?? NaN] } : null;
}

/** The subject's values in the picture, one for each of the chart's series. */
export function valuesNow() {
  if (state.variable) return variableNow(state.variable);
  const position = channels(state.selected).slice(0, 3);
  if (!state.picture || !position.length) return null;
  return { timeS: state.picture.time_s, values: [...position, speedOf(state.selected) ?? NaN] };
}

export function recordPicture() {
  const wanted = state.span ? null : subject();
  const key = JSON.stringify([state.run, state.stream?.number, wanted]);
  if (key !== live.key) live = { key, chart: null };
  const now = wanted && valuesNow();
  if (!wanted || !now || live.chart?.series[0].at(-1)?.[0] === now.timeS) return;
  const { timeS, values } = now;
  const series = values.map((value, index) => {
    const earlier = (live.chart?.series[index] ?? []).filter(([atS]) => atS < timeS);
    // One from before the window stays, since its value may still hold.
    const kept = earlier.slice(
      Math.max(
        0,
        earlier.findLastIndex(([atS]) => atS < timeS - WINDOW_S),
      ),
    );
    const own = Number.isFinite(value) ? value : null;
    return [...kept, /** @type {Column} */ ([timeS, own, own, own])];
  });
  live.chart = { number: 0, subject: wanted, is_whole: true, error: null, series };
}
