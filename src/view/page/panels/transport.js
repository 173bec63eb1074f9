// The bar that plays a recording.

import { byId, counted, fixed, setText } from "../dom.js";
import { refresh } from "../link.js";
import { player, SPEEDS } from "../player.js";
import { state } from "../state.js";

const scrub = /** @type {HTMLInputElement} */ (byId("scrub"));
const time = /** @type {HTMLInputElement} */ (byId("time"));
const speed = /** @type {HTMLSelectElement} */ (byId("speed"));

/** @param {number} timeS */
function pauseAt(timeS) {
  player.isPlaying = false;
  if (Number.isFinite(timeS)) player.seek(timeS);
  refresh();
}

export function listenToTransport() {
  speed.append(...SPEEDS.map((factor) => new Option(`${factor}×`, String(factor))));
  speed.addEventListener("change", () => {
    player.speed = Number(speed.value);
    speed.blur();
  });
  scrub.addEventListener("input", () => pauseAt(scrub.valueAsNumber));
  time.addEventListener("change", () => {
    pauseAt(parseFloat(time.value.replace(",", ".")));
    time.blur();
  });
}

export function showTransport() {
  const { stream, picture } = state;
  byId("transport").hidden = !stream?.extent?.frames;
  if (!stream?.extent || !picture) return;
  Object.assign(scrub, { max: player.durationS, value: player.timeS });
  scrub.style.setProperty("--played", `${(100 * player.timeS) / (player.durationS || 1)}%`);
  speed.value = String(player.speed);
  if (document.activeElement !== time) time.value = fixed(picture.time_s - player.firstS, 3);
  setText(byId("duration"), `/ ${fixed(player.durationS, 3)} s`);
  const last = String(stream.extent.frames - 1);
  setText(
    byId("frame"),
    picture.frame === null ? counted(stream.extent.frames, "frame") : `frame ${picture.frame} / ${last}`,
  );
  // As wide as it will get, so that the bar does not shift under the pointer.
  byId("frame").style.minWidth = `${8 + 2 * last.length}ch`;
}
