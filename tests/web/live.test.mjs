// The page on LSL streams: received, emitted and replayed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { calibration, desk } from "./fixtures.mjs";

const name = `viewer-test-${process.pid}`;

test("a live stream shows its rate, its findings, its loss and its restart", async () => {
  const { tab } = await desk.open("", "view", "--name", name, "--local", "--timeout", "600");
  await tab.says("#notice", "Looking for the stream");
  const emitter = desk.start("emit", "1", "--name", name, "--local", "--rate", "20", "--fault", "zero-quaternion");
  await tab.says("#summary", /20 Hz · (19|20)\.\d Hz measured/);
  await tab.says(".finding", "quaternion-zero");
  await tab.press("2");
  await emitter.stop();
  await tab.says("#notice", "The stream is lost");
  desk.start("emit", "3", "--name", name, "--local", "--rate", "5");
  await tab.says("#summary", /3 objects.*1 restart with another structure/);
  await tab.says("#state", "Live");
  await tab.says("#notes", /is lost.*now has 3 objects, and had 1; new: /);
  await tab.says("#findings", /Before the restart.*quaternion-zero/);
  await tab.says("[data-action=orbit][aria-pressed=true]");
});

test("emit says that it waits for a receiver and a program, and shows its faults", async () => {
  const faults = ["--fault", "zero-quaternion:blue@0..,nan:yellow@0..", "-r", "10"];
  const { tab, command } = await desk.open(
    "",
    "emit",
    "eurobot",
    "--name",
    name,
    "--local",
    "--wait",
    "--listen",
    "0",
    ...faults,
  );
  await tab.says("#notice", `Waiting for a receiver of the stream "${name}"`);
  desk.start("record", "--name", name, "--local", "--timeout", "600", "-o", "received.ptape");
  await tab.says("#notice", "Waiting for blue's program to connect");
  (await command.robot()).write("hello\n");
  await tab.says("#notice", /Zero quaternion.*: blue\nValue not finite.*: yellow/);
  await tab.says("#findings", /value-not-finite.*quaternion-zero|quaternion-zero.*value-not-finite/);
  await tab.lists("#axes", ["ros"]);
});

test("the bar of a replay sets which frame is sent", async () => {
  const { tab, command } = await desk.open(
    "object=Probe",
    "replay",
    calibration(),
    "--local",
    "--name",
    name,
    "--paused",
  );
  await tab.says("#duration", "11.983");
  await tab.says("#notice", "paused before its first frame");
  await tab.goTo(136 / 60);
  await tab.says("#frame", "frame 136 / 719");
  await tab.press("ArrowLeft");
  await tab.shows(135 / 60);
  await tab.inspects("Position", [1, 0, 0]);
  await tab.says("#state", "Paused");
  await command.stop();
  assert.equal(await command.printed(/sent (\d+) sample/), "2");
});
