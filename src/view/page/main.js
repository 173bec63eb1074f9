// Starts the page. Nothing is drawn unless something has changed.

import { listenToAddress, showAddress } from "./address.js";
import { camera } from "./camera.js";
import { byId } from "./dom.js";
import { drawLabels } from "./draw/labels.js";
import { Renderer } from "./draw/renderer.js";
import { sketchScene } from "./draw/scene.js";
import { frame } from "./framing.js";
import { connect, refresh } from "./link.js";
import { showStatus } from "./panels/status.js";
import { listenToTransport, showTransport } from "./panels/transport.js";
import { changed, onChange, state } from "./state.js";
import { startTheme } from "./theme.js";

const STILL_MS = 700;

const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
/** @type {Renderer | null} */
let renderer = null;
let finishing = 0;
/** @type {(() => void) | null} Null until the controls are asked for. */
let showControls = null;

function loadControls() {
  showControls = () => {};
  // Once this frame is on the screen.
  requestAnimationFrame(async () => {
    const controls = await import("./controls.js");
    controls.listenToControls(canvas);
    showControls = controls.showControls;
    changed();
  });
}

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
  showTransport();
  showStatus();
  showControls?.();
  [camera.width, camera.height] = [Math.max(1, canvas.clientWidth), Math.max(1, canvas.clientHeight)];
  frame();
  drawScene();
  drawLabels();
  showAddress();
  const awaitsPicture =
    state.link === "connecting" || (state.phase === "showing" && state.span?.frames && !state.picture);
  if (!showControls && !awaitsPicture) loadControls();
});

new ResizeObserver(changed).observe(canvas);
startTheme();
listenToTransport();
listenToAddress(refresh);
connect();
startRenderer();
