// The page on what is running: a simulation, a real robot and an LSL stream.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { centreOf, Desk, inspected, says, shows } from "./viewer.mjs";

const desk = new Desk();

afterEach(async () => {
  await desk.clear();
  assert.deepEqual(desk.errors.splice(0), []);
});
after(() => desk.close());

test("dragging moves the object, and the recording still verifies", async () => {
  const shapes = [{ type: "cylinder", radius: 0.1, height: 0.1 }];
  const objects = [
    { name: "puck", color: "#ff00ff", position: [0, 0.05, 0], shapes },
    { name: "post", color: "#00ffff", position: [2, 0.05, 1], shapes, motion: "fixed" },
  ];
  const page = await desk.blankPage();
  // The run waits for its robot's program, so the page has all the time that it needs.
  desk.writeJson("drag.json", {
    duration_s: 6,
    ground: {},
    objects: [...objects, { name: "robot", position: [0, 0, 1], devices: [{ name: "carried", type: "carried" }] }],
  });
  const run = desk.start(
    "simulate",
    "drag.json",
    "-o",
    "drag.ptape",
    "--view-listen",
    "0",
    "--listen",
    "127.0.0.1:0",
    "--robot",
    "robot",
  );
  await page.goto(await run.url());
  await says(page, "#notice", /Waiting/);
  const robot = connect(Number(await run.printed(/[Ll]istening on \S+:(\d+)/)), "127.0.0.1").resume();
  robot.write("hello robot:s=robot\nstep ticks:i=24\n");
  await says(page, "#state", /Live|Silent/);
  await page.keyboard.press("2");
  const [puck, post] = [await centreOf(page, "magenta"), await centreOf(page, "cyan")];
  const halfway = { x: (puck.x + post.x) / 2, y: (puck.y + post.y) / 2 };
  await page.mouse.move(puck.x, puck.y);
  await page.mouse.down();
  await page.mouse.move(halfway.x, halfway.y, { steps: 3 });
  await page.mouse.up();
  const stepping = setInterval(() => robot.write("step ticks:i=4\n"), 200);
  await says(page, "#inspector tr", /Position, m(0\.99|1\.00)/).finally(() => clearInterval(stepping));
  const moved = await centreOf(page, "magenta");
  assert.ok(Math.hypot(moved.x - halfway.x, moved.y - halfway.y) < 3);
  robot.write("step ticks:i=10000\n");
  assert.equal(await run.exited, 0);

  desk.run("verify", "drag.ptape");
  desk.run("convert", "drag.ptape", "drag.csv");
  const [, x, , z] = readFileSync(join(desk.folder, "drag.csv"), "utf8")
    .trim()
    .split("\n")
    .slice(-1)[0]
    .split(",")
    .map(Number);
  assert.ok(Math.hypot(x - 1, z - 0.5) < 0.02, `it ends at ${x}, ${z}`);
});

test("a real robot's poses and debug packets are shown", async () => {
  const [monitor, page] = [desk.start("monitor", "--listen", "0", "--view-listen", "0"), await desk.blankPage()];
  await page.goto(await monitor.url());
  await says(page, "#notice", "Waiting");
  const robot = connect(Number(await monitor.printed(/Listening on \S+:(\d+)/)), "127.0.0.1").resume();
  robot.write("pose object:s=rover x:f=2 y:f=1 theta:f=0\n");
  await page.locator("#object-list button", { hasText: "rover" }).click();
  assert.deepEqual(await inspected(page, "Position"), [-1, 0, 2]);
  robot.end('my_state goal:s="<b>first stack</b>" eta:f=1.5\n');
  await says(page, "#robots .debug", "my_stategoal <b>first stack</b>eta 1.500");
});

test("a robot's camera images are shown", async () => {
  desk.run("simulate", join(import.meta.dirname, "../../golden/camera/scenario.json"), "-o", "camera.ptape");
  const page = await desk.view(0.25, "camera.ptape");
  const corner = await page
    .getByTitle("Colour image")
    .evaluate((/** @type {HTMLCanvasElement} */ canvas) => [
      canvas.width,
      ...(canvas.getContext("2d")?.getImageData(0, 0, 1, 1).data ?? []),
    ]);
  assert.deepEqual(corner, [160, 0xc9, 0xd6, 0xe4, 255]);
  await page.getByTitle("Depth image").waitFor();
});

test("a live stream shows its measured rate, its findings and its loss", async () => {
  const [name, page] = [`viewer-test-${process.pid}`, await desk.blankPage()];
  await page.goto(await desk.start("view", "--name", name, "--local", "--timeout", "60", "--listen", "0").url());
  await says(page, "#notice", "Looking for the stream");
  const emitter = desk.start("emit", "1", "--name", name, "--local", "--rate", "20", "--fault", "zero-quaternion");
  await says(page, "#summary", /20 Hz · (19|20)\.\d Hz measured/);
  await says(page, "#findings .finding[data-tone]", /quaternion/);
  await emitter.stop();
  await says(page, "#notice", "The stream is lost");
  desk.start("emit", "3", "--name", name, "--local", "--rate", "5");
  await says(page, "#summary", "3 objects");
  await says(page, "#state", "Live");
});

test("the bar of a replay sets which frame is sent", async () => {
  desk.run("simulate", "calibration", "-o", "steps.ptape");
  const page = await desk.blankPage();
  const replay = desk.start("replay", "steps.ptape", "--local", "--name", "Driven", "--paused", "--view-listen", "0");
  await page.goto(await replay.url());
  await says(page, "#duration", "11.983");
  await page.fill("#time", "2.25");
  await page.keyboard.press("Enter");
  await shows(page, 2.25);
  await page.keyboard.press("ArrowLeft");
  await shows(page, 2.25 - 1 / 60);
  await page.locator("#objects >> text=Probe").click();
  assert.deepEqual(await inspected(page, "Position"), [1, 0, 0]);
  await replay.stop();
  assert.equal(await replay.printed(/sent (\d+) sample/), "2");
});
