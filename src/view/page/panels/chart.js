// The strip chart under the bar: the selected object's position and speed, or one variable of a packet.

import { axes, ownAxes } from "../axes.js";
import { byId, element, fixed, nameOf, swatch } from "../dom.js";
import { AXIS_COLORS } from "../draw/sketch.js";
import { drawStrips } from "../draw/strips.js";
import { refresh } from "../link.js";
import { marks } from "../marks.js";
import { clamp } from "../math.js";
import { player } from "../player.js";
import { currentChart, subject, valuesNow, WINDOW_S } from "../series.js";
import { changeDetector, isFrozen, state } from "../state.js";

/** @import { Line } from "../draw/strips.js" */
/** @import { Column, Subject } from "../types.js" */

const SPEED_COLOR = "#a56eff";
const VARIABLE_COLOR = "#e08a00";

const canvas = /** @type {HTMLCanvasElement} */ (byId("strips"));
const hasChanged = changeDetector();

/** The lines of each strip. @param {Subject} wanted @returns {Line[][]} */
function stripsOf(wanted) {
  if (!("object" in wanted))
    return [[{ name: wanted.variable, unit: "", series: 0, factor: 1, color: VARIABLE_COLOR }]];
  const { unit, per_metre: perMetre } = axes();
  const position = ownAxes().map(({ along, sign }, axis) => ({
    name: "xyz"[axis],
    unit,
    series: along,
    factor: sign * perMetre,
    color: AXIS_COLORS[axis],
  }));
  return [position, [{ name: "speed", unit: `${unit}/s`, series: 3, factor: perMetre, color: SPEED_COLOR }]];
}

/** @type {(wanted: Subject, strips: Line[][], remark: string) => void} */
function showLegend(wanted, strips, remark) {
  const values = valuesNow()?.values ?? [];
  const entries = strips.flat().map(({ name, unit, series, factor, color }) => {
    const value = Number.isFinite(values[series]) ? fixed(values[series] * factor, 3) : "–";
    return element("span", "entry", swatch(color), `${name} ${value} ${unit}`.trim());
  });
  const title = "object" in wanted ? wanted.object : `${wanted.robot} ${wanted.packet}`.trim();
  byId("legend").replaceChildren(nameOf(title), ...entries, element("span", "muted", remark));
}

/** A line across a gap would show poses that were never sent. @param {Column[]} columns @returns {Column[]} */
function brokenAtGaps(columns) {
  const ends = marks().flatMap(({ kind, time_s: endS }) => (kind === "gap" ? endS : []));
  let next = 0;
  return columns.flatMap((column) => {
    const first = next;
    while (ends[next] <= column[0]) next++;
    return next > first ? [[column[0], null, null, null], column] : [column];
  });
}

export function showChart() {
  const wanted = subject();
  // The scene would be resized under a drag.
  if (!state.dragged) byId("chart").hidden = !wanted;
  if (!wanted || byId("chart").hidden) return;
  const [chart, strips, nowS] = [currentChart(), stripsOf(wanted), state.picture?.until_s ?? 0];
  const progress = chart?.is_whole || isFrozen() ? "" : "Reading…";
  showLegend(wanted, strips, chart?.error ?? (state.span ? progress : `The last ${WINDOW_S} s`));
  const times = state.span ? [player.firstS, player.firstS + player.durationS] : [nowS - WINDOW_S, nowS];
  if (hasChanged(chart, state.axes, state.isDark, canvas.clientWidth, canvas.clientHeight, strips.length, ...times)) {
    const [series, isHeld] = [chart?.series ?? [], !("object" in wanted)];
    drawStrips(canvas, isHeld ? series : series.map(brokenAtGaps), strips, times, isHeld);
  }
  byId("cursor").hidden = !state.span;
  byId("cursor").style.left = `${100 * clamp(player.shownS / (player.durationS || 1), 0, 1)}%`;
}

export function listenToChart() {
  /** @param {PointerEvent} event */
  const scrub = (event) => {
    if (!state.span || isFrozen() || !canvas.hasPointerCapture(event.pointerId)) return;
    player.pauseAt((event.offsetX / canvas.clientWidth) * player.durationS);
    refresh();
  };
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    scrub(event);
  });
  canvas.addEventListener("pointermove", scrub);
}
