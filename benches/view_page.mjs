// Times the viewer's page in Chromium on a recording, and prints milliseconds as JSON.

import { setTimeout as sleep } from "node:timers/promises";
import { Desk } from "../tests/web/viewer.mjs";

const [file, seeks] = [process.argv[2], 40];

/** In the page: notes when each picture is received, and when the graphics card has drawn it. */
function watchPictures() {
  const now = () => performance.timeOrigin + performance.now();
  /** @type {(times: number[]) => void} */
  let report;
  const expect = () => Object.assign(window, { picture: new Promise((resolve) => (report = resolve)) });
  Object.assign(window, { expect }).expect();
  window.WebSocket = class extends WebSocket {
    /** @param {string | URL} url */
    constructor(url) {
      super(url);
      this.addEventListener("message", ({ data }) => {
        // Only a picture has values after its JSON.
        if (data.byteLength === 4 + new DataView(data).getUint32(0, true)) return;
        const [received, done] = [now(), report];
        // The timer runs after the frame in which the page draws, and reading a pixel waits for the card.
        requestAnimationFrame(() =>
          setTimeout(() => {
            const gl = document.querySelector("canvas")?.getContext("webgl2");
            gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
            done([received, now()]);
          }),
        );
      });
    }
  };
}

/** In the page: moves the scrub bar. @param {number} share */
async function seek(share) {
  const [bar, own] = [/** @type {HTMLInputElement} */ (document.getElementById("scrub")), Object(window)];
  own.expect();
  const start = performance.timeOrigin + performance.now();
  bar.valueAsNumber = share * Number(bar.max);
  bar.dispatchEvent(new Event("input"));
  return /** @type {number[]} */ (await own.picture).map((time) => time - start);
}

const desk = new Desk();
try {
  const { page } = await desk.blankTab({ width: 1280, height: 720 });
  await page.evaluateOnNewDocument(watchPictures);
  // The browser is already running, as it is on a desktop.
  await page.evaluate(() => Boolean(document.createElement("canvas").getContext("webgl2")));
  await page.setContent("<p>A page with text</p>");
  await page.screenshot();
  await sleep(2000);
  const start = Date.now();
  const viewer = desk.start("view", file, "--listen", "0");
  await page.goto(`${await viewer.url()}#t=0`);
  const first = /** @type {number[]} */ (await page.evaluate(() => Object(window).picture)).map((time) => time - start);
  // Pictures that come for the file's findings would be taken for answers to a seek.
  while (!(await page.evaluate(async () => (await import(`${location.origin}/state.js`)).state.notes?.bounds))) {
    await sleep(500);
  }
  await sleep(3000);
  /** @type {number[][]} */
  const times = [];
  for (let index = 1; index <= 2 * seeks; index++) {
    // In the second half, the chart of another object is being read during each seek.
    if (index > seeks) {
      await page.evaluate(async (index) => (await import(`${location.origin}/state.js`)).select(index), index - seeks);
      await sleep(250);
    }
    times.push(await page.evaluate(seek, (index * 0.618034) % 1));
    // So that the next seek is not charged with putting this picture on the screen.
    await sleep(250);
  }
  const [received, drawn] = [0, 1].map((stage) => times.slice(0, seeks).map((pair) => pair[stage]));
  const charting = times.slice(seeks).map((pair) => pair[1]);
  console.log(JSON.stringify({ first_received: first[0], first_drawn: first[1], received, drawn, charting }));
} finally {
  await desk.close();
}
