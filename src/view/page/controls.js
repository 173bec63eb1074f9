// The panels, the keys and the pointer. They are loaded after the first picture, which needs none of them.

import { listenToActions, showActions } from "./actions.js";
import { listenToAxes, showAxes } from "./panels/axes.js";
import { listenToChart, showChart } from "./panels/chart.js";
import { showFindings } from "./panels/findings.js";
import { showInspector } from "./panels/inspector.js";
import { showObjects } from "./panels/objects.js";
import { listenToRobots, showRobots } from "./panels/robots.js";
import { showTimeline } from "./panels/timeline.js";
import { listenToPointer } from "./pointer.js";

/** @param {HTMLCanvasElement} canvas */
export function listenToControls(canvas) {
  listenToActions();
  listenToChart();
  listenToAxes();
  listenToRobots();
  listenToPointer(canvas);
}

export function showControls() {
  const panels = [showTimeline, showChart, showActions, showAxes, showInspector, showRobots, showFindings, showObjects];
  panels.forEach((show) => show());
}
