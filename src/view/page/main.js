// Starts the page. Nothing is drawn unless something has changed.

import { listenToActions, showActions } from "./actions.js";
import { listenToAddress, showAddress } from "./address.js";
import { camera } from "./camera.js";
import { byId } from "./dom.js";
import { drawLabels } from "./draw/labels.js";
import { Renderer } from "./draw/renderer.js";
import { sketchScene } from "./draw/scene.js";
import { frame } from "./framing.js";
import { connect, refresh } from "./link.js";
import { listenToCaption, showCaption } from "./panels/caption.js";
import { listenToChart, showChart } from "./panels/chart.js";
import { showFindings } from "./panels/findings.js";
import { showInspector } from "./panels/inspector.js";
import { showObjects } from "./panels/objects.js";
import { listenToRobots, showRobots } from "./panels/robots.js";
import { showStatus } from "./panels/status.js";
import { showTimeline } from "./panels/timeline.js";
import { listenToTransport, showTransport } from "./panels/transport.js";
import { listenToPointer } from "./pointer.js";
import { changed, onChange, state } from "./state.js";
import { startTheme } from "./theme.js";

const STILL_MS = 700;

const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
/** @type {Renderer | null} */
let renderer = null;
let finishing = 0;

function startRenderer() {
  try {
    [renderer, state.failure] = [new Renderer(canvas), ""];
  } catch (error) {
    state.failure = error instanceof Error ? error.message : String(error);
  }
  changed();
}

/** Without a graphics card a whole picture is slow, so a draft stands in until things keep still. */
function drawScene() {
  const sketch = sketchScene();
  renderer?.draw(sketch, renderer.isSoftware);
  clearTimeout(finishing);
  if (renderer?.isSoftware) finishing = window.setTimeout(() => renderer?.draw(sketch, false), STILL_MS);
}

canvas.addEventListener("webglcontextrestored", startRenderer);
canvas.addEventListener("webglcontextlost", (event) => {
  event.preventDefault();
  [renderer, state.failure] = [
    null,
    "The browser has taken the graphics away. Reload the page if they do not come back.",
  ];
  changed();
});

onChange(() => {
  // These come first, since they set the size of the scene.
  [showTransport, showTimeline, showChart, showActions, showStatus].forEach((show) => show());
  [camera.width, camera.height] = [Math.max(1, canvas.clientWidth), Math.max(1, canvas.clientHeight)];
  frame();
  drawScene();
  [showCaption, showInspector, showRobots, showFindings, showObjects, drawLabels, showAddress].forEach((show) =>
    show(),
  );
});

new ResizeObserver(changed).observe(canvas);
startTheme();
listenToActions();
listenToTransport();
listenToChart();
listenToCaption();
listenToRobots();
listenToAddress(refresh);
listenToPointer(canvas);
connect();
startRenderer();
