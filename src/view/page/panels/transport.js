// The bar that plays a recording, or drives a replay.

import { byId, counted, fixed, setText } from "../dom.js";
import { refresh } from "../link.js";
import { deck, player, SPEEDS } from "../player.js";
import { state } from "../state.js";

const scrub = /** @type {HTMLInputElement} */ (byId("scrub"));
const time = /** @type {HTMLInputElement} */ (byId("time"));
const speed = /** @type {HTMLSelectElement} */ (byId("speed"));

/** @param {number} timeS */
function pauseAt(timeS) {
  deck().pauseAt(Number.isFinite(timeS) ? timeS : deck().timeS);
  refresh();
}

export function listenToTransport() {
  speed.append(...SPEEDS.map((factor) => new Option(`${factor}×`, String(factor))));
  speed.addEventListener("change", () => {
    deck().speed = Number(speed.value);
    speed.blur();
    refresh();
  });
  scrub.addEventListener("input", () => pauseAt(scrub.valueAsNumber));
  time.addEventListener("change", () => {
    pauseAt(parseFloat(time.value.replace(",", ".")));
    time.blur();
  });
}

export function showTransport() {
  const { stream, picture, remote } = state;
  byId("transport").hidden = !remote && !stream?.extent?.frames;
  if (!remote && (!stream?.extent || !picture)) return;
  const { durationS, timeS } = deck();
  Object.assign(scrub, { max: durationS, value: timeS });
  scrub.style.setProperty("--played", `${(100 * timeS) / (durationS || 1)}%`);
  const factor = String(deck().speed);
  if (![...speed.options].some((option) => option.value === factor)) speed.append(new Option(`${factor}×`, factor));
  speed.value = factor;
  const shownS = remote || !picture ? timeS : picture.time_s - player.firstS;
  if (document.activeElement !== time) time.value = fixed(shownS, 3);
  setText(byId("duration"), `/ ${fixed(durationS, 3)} s`);
  if (!stream?.extent || !picture) return setText(byId("frame"), "to receivers");
  const last = String(stream.extent.frames - 1);
  setText(
    byId("frame"),
    picture.frame === null ? counted(stream.extent.frames, "frame") : `frame ${picture.frame} / ${last}`,
  );
  // As wide as it will get, so that the bar does not shift under the pointer.
  byId("frame").style.minWidth = `${8 + 2 * last.length}ch`;
}
