// The scene of a recording, and the page itself.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { isFirefox } from "./browsers.mjs";
import { calibration, desk, look, project, xdfOf } from "./fixtures.mjs";
import { eventually } from "./tab.mjs";

test("seen from behind, +X is on the right, +Y is up and the 90° turn goes right", async () => {
  const tab = await desk.view(0.5, calibration(), "--appearance", look());
  await tab.press("b");
  const seen = [];
  for (const timeS of [0.5, 2.25, 3.75, 5.25, 7]) {
    await tab.goTo(timeS);
    seen.push(await tab.centreOf("magenta"));
    if (timeS > 5) seen.push(await tab.centreOf("cyan"));
  }
  const [start, right, up, forward, forwardNose, turned, turnedNose] = seen;
  assert.ok(right.x > start.x + 80 && Math.abs(right.y - start.y) < 3, "1 m along X");
  assert.ok(up.y < right.y - 80, "1 m along Y");
  assert.ok(forward.y < up.y - 10 && forward.x < up.x, "1 m along Z, into the distance");
  assert.ok(forwardNose.y < forward.y - 5, "it faces away");
  assert.ok(turnedNose.x > turned.x + 25 && Math.abs(turnedNose.y - turned.y) < 3, "it faces right");
  const [x, y] = [await tab.says("#labels .axis", "+X"), await tab.says("#labels .axis", "+Y")];
  assert.ok(x.x > start.x + 30 && y.y < start.y - 30, "the axes' labels agree");
});

test("from above, +X is on the right, +Z is up the screen, and a click gives the values", async () => {
  const tab = await desk.view(0.5, calibration(), "--appearance", look());
  await tab.click("button", "Top");
  const start = await tab.centreOf("magenta");
  await tab.goTo(7);
  const end = await tab.centreOf("magenta");
  assert.ok(end.x > start.x + 80 && Math.abs(end.x - start.x - (start.y - end.y)) < 3);
  await tab.page.mouse.click(end.x, end.y);
  await tab.inspects("Position", [1, 1, 1]);
  await tab.inspects("Rotation", [0, 0.7071, 0, 0.7071]);
  await tab.inspects("Angles", [90, 0, 0]);
});

test("scrubbing, stepping and playing show the frame that the file has", async () => {
  desk.run("simulate", "wander", "-n", "2", "--duration", "60", "-o", "long.ptape");
  const frames = desk.exported("long.ptape");
  const tab = await desk.view(0, "long.ptape");
  await tab.click("#object-list button");
  /** @param {number} frame */
  const check = async (frame) => {
    await tab.says("#frame", `frame ${frame} / 3599`);
    await tab.inspects(
      "Position",
      frames[frame].objects[0].position.map((/** @type {number} */ own) => +own.toFixed(3) + 0),
    );
  };
  // The selection opens the chart, which moves the bar up.
  await tab.says("#strips");
  const bar = await tab.says("#scrub");
  await tab.page.mouse.click(bar.x + 0.75 * bar.width, bar.y + bar.height / 2);
  await tab.says("#frame", /frame 2[67]\d\d /);
  await check(Math.floor(Number((await tab.says("#scrub")).text) * 60 + 1e-4));
  await tab.typeTime("17.07");
  await check(1024);
  for (const [key, frame] of /** @type {const} */ ([
    ["ArrowLeft", 1023],
    ["ArrowRight", 1024],
    ["End", 3599],
    ["Home", 0],
  ])) {
    await tab.press(key);
    await check(frame);
  }
  await tab.page.select("#speed", "100");
  await tab.press(" ");
  await check(3599);
  await tab.says("[data-action=play][aria-pressed=false]");
});

test("a robot's camera images are shown", async () => {
  desk.run("simulate", project("golden/camera/scenario.json"), "-o", "camera.ptape");
  const tab = await desk.view(0.25, "camera.ptape");
  await tab.says("canvas[title='Depth image']");
  const corner = await tab.page.$eval("canvas[title='Colour image']", (canvas) => [
    canvas.width,
    ...(canvas.getContext("2d")?.getImageData(0, 0, 1, 1).data ?? []),
  ]);
  assert.deepEqual(corner, [160, 0xc9, 0xd6, 0xe4, 255]);
});

test("a name containing <script> is shown as text", async () => {
  const [name, type] = ["<script>window.ran=1</script>", "<img/src=x/onerror=window.ran=1>"];
  desk.write("names.xdf", xdfOf(name, type));
  const tab = await desk.view(0, "names.xdf");
  await tab.click("#object-list button");
  for (const place of ["#labels", "#object-list", "#inspector", "#legend", "#findings"]) await tab.says(place, name);
  await tab.says("#inspector", type);
  assert.equal((await tab.page.$$("body script, aside img, main img, footer img")).length, 0);
  assert.equal(await tab.page.evaluate(() => "ran" in window), false);
});

test("a page from a foreign Origin is refused, where the viewer's own is let in", async (context) => {
  const url = await desk.start("view", calibration(), "--listen", "0").url();
  const foreign = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  context.after(() => foreign.close().closeAllConnections());
  await once(foreign, "listening");
  const { page } = await desk.blankTab();
  /** @param {string} address */
  const opens = (address) =>
    new Promise((resolve) =>
      Object.assign(new WebSocket(address), { onopen: () => resolve(true), onerror: () => resolve(false) }),
    );
  await page.goto(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (foreign.address()).port}/`);
  assert.equal(await page.evaluate(opens, `${url.replace("http", "ws")}socket`), false);
  await page.goto(`${url}#t=0`);
  assert.equal(await page.evaluate(opens, `${url.replace("http", "ws")}socket`), true);
});

test("the theme follows the system until a key changes it, and ? lists the keys", async () => {
  const tab = await desk.view(0, calibration());
  /** @param {string} color */
  const becomes = (color) =>
    eventually(async () =>
      assert.equal(await tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor), color),
    );
  // Firefox cannot be told that the system has changed.
  if (isFirefox()) await tab.press("d");
  else await tab.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await becomes("rgb(19, 23, 30)");
  await tab.press("d");
  await becomes("rgb(255, 255, 255)");
  await tab.press("?");
  await tab.says("dialog[open]", "Play or pause");
});

test("without WebGL2 the page says so", async () => {
  const tab = await desk.blankTab();
  await tab.page.evaluateOnNewDocument(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await tab.page.goto(await desk.start("view", calibration(), "--listen", "0").url());
  await tab.says("#notice", "no WebGL2");
});
