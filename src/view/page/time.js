// Times as the bar shows them and as people type them.

import { fixed } from "./dom.js";
import { state } from "./state.js";

/** Enough to tell each frame from the next. */
function decimals() {
  const { span, stream } = state;
  const rateHz = span && span.last_s > span.first_s ? span.frames / (span.last_s - span.first_s) : stream?.rate_hz;
  return Math.min(6, Math.max(3, Math.ceil(Math.log10(2 * (rateHz || 1)))));
}

/** @param {number} timeS */
export const timeText = (timeS) => fixed(timeS, decimals());

/**
 * Reads `5.033`, `5,033 s`, `1:30` or `1:00:05.5`. The bar rounds, so the frame that is meant may be `slackS` away.
 * @param {string} text
 * @returns {{timeS: number, slackS: number} | null}
 */
export function parseTime(text) {
  const found = /^\s*((?:\d+:){0,2}(?=[.,]?\d)\d*)(?:[.,](\d*))?\s*s?\s*$/.exec(text);
  if (!found) return null;
  const [, whole, fraction = ""] = found;
  const seconds = whole.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
  return { timeS: seconds + Number(`0.${fraction}`), slackS: 0.5 * 10 ** -Math.max(decimals(), fraction.length) };
}
