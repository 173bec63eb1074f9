// The page on recordings.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { centreOf, Desk, inspected, says, shows } from "./viewer.mjs";

const desk = new Desk();
desk.run("simulate", "calibration", "-o", "calibration.ptape");
// A magenta body with a cyan nose on +Z, which the tests find among the pixels.
const body = { type: "sphere", radius: 0.1, color: "#ff00ff" };
const nose = { type: "sphere", radius: 0.07, position: [0, 0, 0.3], color: "#00ffff" };
desk.writeJson("look.json", { rules: [{ label: false, trail: false, shapes: [body, nose] }] });

afterEach(async () => {
  await desk.clear();
  assert.deepEqual(desk.errors.splice(0), []);
});
after(() => desk.close());

/** @type {(page: import("playwright-core").Page, timeS: number) => Promise<void>} */
async function goTo(page, timeS) {
  await page.fill("#time", String(timeS));
  await page.keyboard.press("Enter");
  await shows(page, timeS);
}

/**
 * Someone else's recording of one object, whose X counts the samples: posetape writes nothing so wrong.
 * @type {(name: string, entityType: string, times?: number[]) => Buffer}
 */
function xdfOf(name, entityType, times = [0]) {
  /** @type {(tag: number, content: Buffer) => Buffer} Of stream 1. */
  const chunk = (tag, content) => {
    const head = Buffer.from([4, 0, 0, 0, 0, tag, 0, 1, 0, 0, 0]);
    head.writeUInt32LE(content.length + 6, 1);
    return Buffer.concat([head, content]);
  };
  const info = `<info><name><![CDATA[${name}]]></name><type>Transforms</type><channel_count>1</channel_count>
    <nominal_srate>0</nominal_srate><channel_format>float32</channel_format><desc>
    <objects><object><name><![CDATA[${name}]]></name><entity_type><![CDATA[${entityType}]]></entity_type></object></objects>
    <channels><channel><object><![CDATA[${name}]]></object><type>PosX</type></channel></channels></desc></info>`;
  const samples = times.map((timeS, rank) => {
    const values = [Uint8Array.of(1, 1, 8), Float64Array.of(timeS), Float32Array.of(rank)];
    return chunk(3, Buffer.concat(values.map(({ buffer }) => Buffer.from(buffer))));
  });
  return Buffer.concat([Buffer.from("XDF:"), chunk(2, Buffer.from(info)), ...samples]);
}

test("seen from behind, +X is on the right, +Y is up and the 90° turn goes right", async () => {
  const page = await desk.view(0.5, "calibration.ptape", "--appearance", "look.json");
  await says(page, "#findings", "Validator");
  await page.keyboard.press("b");
  const seen = [];
  for (const timeS of [0.5, 2.25, 3.75, 5.25, 7]) {
    await goTo(page, timeS);
    seen.push({ body: await centreOf(page, "magenta"), nose: await centreOf(page, "cyan") });
  }
  const [start, right, up, forward, turned] = seen;
  assert.ok(right.body.x > start.body.x + 80 && Math.abs(right.body.y - start.body.y) < 3, "1 m along X");
  assert.ok(up.body.y < right.body.y - 80, "1 m along Y");
  assert.ok(forward.body.y < up.body.y - 10 && forward.body.x < up.body.x, "1 m along Z, into the distance");
  assert.ok(forward.nose.y < forward.body.y - 5, "it faces away");
  assert.ok(turned.nose.x > turned.body.x + 25 && Math.abs(turned.nose.y - turned.body.y) < 3, "it faces right");
  const [x, y] = await Promise.all(["+X", "+Y"].map((text) => page.getByText(text, { exact: true }).boundingBox()));
  assert.ok(x && y && x.x > start.body.x + 30 && y.y < start.body.y - 30, "the axes' labels agree");
});

test("from above, +X is on the right, +Z is up the screen, and a click gives the values", async () => {
  const page = await desk.view(0.5, "calibration.ptape", "--appearance", "look.json");
  await says(page, "#findings", "Validator");
  await page.click("text=Top");
  const start = await centreOf(page, "magenta");
  await goTo(page, 7);
  const end = await centreOf(page, "magenta");
  assert.ok(end.x > start.x + 80 && Math.abs(end.x - start.x - (start.y - end.y)) < 3);
  await page.mouse.click(end.x, end.y);
  assert.deepEqual(await inspected(page, "Position"), [1, 1, 1]);
  assert.deepEqual(await inspected(page, "Rotation"), [0, 0.7071, 0, 0.7071]);
  assert.deepEqual(await inspected(page, "Angles"), [90, 0, 0]);
});

test("scrubbing, stepping and playing show the frame that the file has", async () => {
  desk.run("simulate", "wander", "-n", "2", "--duration", "60", "-o", "long.ptape");
  desk.run("convert", "long.ptape", "long.csv");
  const rows = readFileSync(join(desk.folder, "long.csv"), "utf8").trim().split("\n").slice(1);
  const page = await desk.view(0, "long.ptape");
  await page.locator("#object-list button").first().click();
  /** @param {number} [expected] */
  const check = async (expected) => {
    if (expected !== undefined) await says(page, "#frame", `frame ${expected} /`);
    const frame = parseInt((await page.innerText("#frame")).slice("frame ".length));
    const shown = await inspected(page, "Position");
    const stored = rows[frame].split(",").slice(1, 4).map(Number);
    assert.ok(
      stored.every((value, axis) => Math.abs(value - shown[axis]) <= 0.00051),
      `frame ${frame}: ${shown} for ${stored}`,
    );
    return frame;
  };
  const bar = page.locator("#scrub");
  await bar.click({ position: { x: 0.75 * (await bar.evaluate((input) => input.clientWidth)), y: 10 } });
  await says(page, "#frame", /frame 2[67]\d\d /);
  await check(Math.floor(Number(await bar.inputValue()) * 60 + 1e-4));
  await bar.fill("17.07");
  await check(1024);
  for (const [key, frame] of Object.entries({ ArrowLeft: 1023, ArrowRight: 1024, End: 3599, Home: 0 })) {
    await page.keyboard.press(key);
    await check(frame);
  }
  await page.selectOption("#speed", "100");
  await page.keyboard.press("Space");
  await check(3599);
  await page.locator("[data-action=play][aria-pressed=false]").waitFor();
});

test("a name containing <script> is shown as text", async () => {
  const [name, type] = ["<script>window.ran=1</script>", "<img/src=x/onerror=window.ran=1>"];
  writeFileSync(join(desk.folder, "names.xdf"), xdfOf(name, type));
  const page = await desk.view(0, "names.xdf");
  await page.locator("#object-list button").click();
  for (const place of ["#labels", "#object-list", "#inspector"]) await says(page, place, name);
  await says(page, "#inspector", type);
  assert.equal(await page.locator("main script, aside script, aside img").count(), 0);
  assert.equal(await page.evaluate(() => "ran" in window), false);
});

test("a page from a foreign Origin is refused, where the viewer's own is let in", async (context) => {
  const url = await desk.start("view", "calibration.ptape", "--listen", "0").url();
  const foreign = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  context.after(() => foreign.close());
  await once(foreign, "listening");
  const page = await desk.blankPage();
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

test("after a seek, a match shows the score of that time and the robots' packets", async () => {
  const match = desk.start("simulate", "eurobot", "--duration", "40", "-o", "match.ptape");
  const score = await match.printed(/blue (\d+),/);
  assert.ok((await match.exited) === 0 && Number(score) > 0);
  const page = await desk.view(2399 / 60, "match.ptape");
  await says(page, "#scores div", new RegExp(`^blue${score}$`));
  await says(page, "#robots .reading", /odometry.*theta/);
  await page.keyboard.press("Home");
  await says(page, "#scores div", /^blue0$/);
});

test("a recording whose clock steps back is shown whole, in file order", async () => {
  writeFileSync(join(desk.folder, "reset.xdf"), xdfOf("a", "Civil", [50, 51, 0, 1]));
  const page = await desk.blankPage();
  await page.goto(`${await desk.start("view", "reset.xdf", "--listen", "0").url()}#t=2`);
  await says(page, "#findings", "file order");
  await says(page, "#duration", "2.017");
  await page.locator("#object-list button").click();
  await says(page, "#inspector tr", "Position, m2.000");
  await page.keyboard.press("ArrowRight");
  await says(page, "#inspector tr", "Position, m3.000");
});

test("a cut file, an empty one and a vanished server each say what is going on", async () => {
  writeFileSync(join(desk.folder, "cut.xdf"), xdfOf("a", "Civil", []));
  const [viewer, page] = [desk.start("view", "cut.xdf", "--listen", "0"), await desk.blankPage()];
  const url = await viewer.url();
  await page.goto(`${url}#t=0`);
  await says(page, "#notice", "This file holds no sample");
  await says(page, "#findings", /cut\.xdf: .*footer/);
  await viewer.stop("SIGKILL");
  await says(page, "#notice", "Disconnected");

  const next = desk.start("view", "calibration.ptape", "--listen", new URL(url).host);
  await says(page, "#labels", "Probe");
  assert.equal(await next.stop(), 0);
  await says(page, "#state", /Ended|Disconnected/);
});

test("the theme follows the system until a key changes it, and ? lists the keys", async () => {
  const page = await desk.view(0, "calibration.ptape");
  /** @param {string} color */
  const becomes = (color) =>
    page.waitForFunction((wanted) => getComputedStyle(document.body).backgroundColor === wanted, color);
  await page.emulateMedia({ colorScheme: "dark" });
  await becomes("rgb(19, 23, 30)");
  await page.keyboard.press("d");
  await becomes("rgb(255, 255, 255)");
  await page.keyboard.press("?");
  await says(page, "dialog[open]", "Play or pause");
});

test("without WebGL2 the page says so", async () => {
  const page = await desk.blankPage();
  await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await page.goto(await desk.start("view", "calibration.ptape", "--listen", "0").url());
  await says(page, "#notice", "no WebGL2");
});
