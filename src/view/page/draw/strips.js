// Draws the strips of a chart, one under the other, each to its own scale.

/** @import { Column } from "../types.js" */
/** @typedef {{name: string, unit: string, series: number, factor: number, color: string}} Line */

const MARGIN_PX = 4;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Column[][]} series
 * @param {Line[][]} strips
 * @param {number[]} times At the left and the right edge.
 * @param {boolean} isHeld A value holds until the next, as a packet's does.
 */
export function drawStrips(canvas, series, strips, [fromS, toS], isHeld) {
  const [width, height, style] = [canvas.clientWidth, canvas.clientHeight / strips.length, getComputedStyle(canvas)];
  Object.assign(canvas, { width: width * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: `10px ${style.fontFamily}`, lineJoin: "round", lineCap: "round" });
  /** @param {number} timeS */
  const xOf = (timeS) => (width * (timeS - fromS)) / (toS - fromS || 1);
  for (const lines of strips) {
    pen.fillStyle = style.getPropertyValue("--raised");
    pen.fillRect(0, 1, width, height - 2);
    const [low, high] = rangeOf(series, lines);
    /** @param {number} value */
    const yOf = (value) => MARGIN_PX + (height - 2 * MARGIN_PX) * (high > low ? (high - value) / (high - low) : 0.5);
    for (const { series: index, factor, color } of lines) {
      Object.assign(pen, { strokeStyle: color, lineWidth: 1.25 });
      pen.stroke(pathOf(series[index] ?? [], xOf, (value) => yOf(value * factor), isHeld ? width : null));
    }
    Object.assign(pen, { fillStyle: style.color, strokeStyle: style.getPropertyValue("--raised"), lineWidth: 3 });
    const labels =
      high > low
        ? [
            [high, 11],
            [low, height - 4],
          ]
        : [[low, 11]];
    for (const [value, y] of labels.filter(([value]) => Number.isFinite(value))) {
      const text = `${+value.toPrecision(4)} ${lines[0].unit}`;
      pen.strokeText(text, 3, y);
      pen.fillText(text, 3, y);
    }
    pen.translate(0, height);
  }
}

/** @type {(series: Column[][], lines: Line[]) => number[]} */
function rangeOf(series, lines) {
  let [low, high] = [Infinity, -Infinity];
  for (const { series: index, factor } of lines) {
    for (const [, least, most] of series[index] ?? []) {
      if (least === null || most === null) continue;
      [low, high] = [Math.min(low, least * factor, most * factor), Math.max(high, least * factor, most * factor)];
    }
  }
  return [low, high];
}

/**
 * @param {Column[]} columns
 * @param {(timeS: number) => number} xOf
 * @param {(value: number) => number} yOf
 * @param {number | null} heldTo Where the last value holds to, if values hold.
 */
function pathOf(columns, xOf, yOf, heldTo) {
  const path = new Path2D();
  let before = /** @type {number | null} */ (null);
  for (const [timeS, ...values] of columns) {
    const x = xOf(timeS);
    const ys = values.flatMap((value) => (value === null ? [] : yOf(value)));
    if (before === null && ys.length) path.moveTo(x - 0.1, ys[0]);
    if (before !== null && heldTo !== null) path.lineTo(x, yOf(before));
    ys.forEach((y) => path.lineTo(x, y));
    before = values[2];
  }
  if (before !== null && heldTo !== null) path.lineTo(heldTo, yOf(before));
  return path;
}
