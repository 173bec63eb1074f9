// Says what is going on: in the header always, and over the scene when something is amiss.

import { byId, counted, fixed, setText } from "../dom.js";
import { state } from "../state.js";

/** @typedef {{word: string, tone?: string, title?: string, text?: string}} Status With a title, it gets a notice. */

/** @returns {Status} */
function current() {
  const { link, phase, status, stream, picture, vitals } = state;
  if (phase === "failed") return { word: "Error", tone: "error", title: "posetape met an error", text: status };
  if (phase === "ended")
    return { word: "Ended", title: status, text: "This page picks up the next run at this address." };
  if (link === "closed") {
    return {
      word: "Disconnected",
      tone: "error",
      title: "Disconnected",
      text: "posetape does not answer. Trying again every second.",
    };
  }
  if (state.failure) return { word: "Error", tone: "error", title: "The scene cannot be drawn", text: state.failure };
  if (link === "connecting") return { word: "Connecting", title: "Connecting", text: "Waiting for posetape." };
  if (phase === "loading") return { word: "Loading", title: "Loading", text: status };
  if (phase === "lost") return { word: "Lost", tone: "error", title: "No connection to the stream", text: status };
  if (phase === "waiting" || !stream)
    return { word: "Waiting", tone: "warning", title: "Waiting", text: status || "No sample has come yet." };
  if (!stream.objects.length)
    return { word: "Empty", tone: "warning", title: "Nothing to show", text: "This stream describes no objects." };
  if (stream.extent?.frames === 0)
    return { word: "Empty", tone: "warning", title: "Nothing to show", text: "This file holds no sample." };
  if (vitals && vitals.silent_s >= 2 + 2 / (stream.rate_hz || 1))
    return { word: `Silent for ${Math.floor(vitals.silent_s)} s`, tone: "warning" };

  const values = picture?.values.subarray(0, 10 * stream.objects.length) ?? [];
  const broken = values.findIndex((value) => !Number.isFinite(value));
  const usual = stream.extent ? { word: "File", tone: "hint" } : { word: "Live", tone: "good" };
  if (broken < 0) return usual;
  return {
    ...usual,
    title: "Not everything is drawn",
    text: `${stream.objects[Math.floor(broken / 10)].name} has a value that is not finite.`,
  };
}

function summary() {
  const { stream, picture, vitals } = state;
  if (!stream) return "";
  const nominal = stream.rate_hz ? `${+stream.rate_hz.toFixed(3)} Hz` : "irregular rate";
  const measured =
    vitals?.rate_hz && vitals.silent_s < 2 + 2 / vitals.rate_hz ? `${fixed(vitals.rate_hz, 1)} Hz measured` : "";
  const time = !stream.extent && picture ? `t = ${fixed(picture.time_s, 1)} s` : "";
  return [counted(stream.objects.length, "object"), nominal, measured, time].filter(Boolean).join(" · ");
}

export function showStatus() {
  const { word, tone = "", title = "", text = "" } = current();
  const name = state.stream?.title ?? "";
  const tab = name ? `${name} · posetape` : "posetape";
  if (document.title !== tab) document.title = tab;
  for (const [id, content] of Object.entries({
    title: name,
    state: word,
    summary: summary(),
    "notice-title": title,
    "notice-text": text,
  })) {
    setText(byId(id), content);
  }
  byId("title").hidden = !name;
  byId("state").dataset.tone = tone;
  byId("notice").hidden = !title;
  byId("notice").classList.toggle("banner", Boolean(state.picture?.values.length) && !state.failure);
}
