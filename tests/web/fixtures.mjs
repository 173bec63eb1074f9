// What the tests of the page share: one desk, and inputs that several of them use.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { Desk } from "./viewer.mjs";

export const desk = new Desk();

afterEach(async () => {
  await desk.clear();
  assert.deepEqual(desk.errors.splice(0), []);
});
after(() => desk.close());

/** A file of the project. @param {string} path */
export const project = (path) => join(import.meta.dirname, "../..", path);

/** Simulates into a file, unless an earlier test has. @type {(name: string, ...args: string[]) => string} */
function simulated(name, ...args) {
  if (!existsSync(join(desk.folder, name))) desk.run("simulate", ...args, "-o", name);
  return name;
}

export const calibration = () => simulated("calibration.ptape", "calibration");
/** At one frame a second, so that most messages fall between two frames. */
export const match = () => simulated("match.ptape", "eurobot", "--seed", "1", "-r", "1", "--duration", "8");
/** With markers, two objects lost from 4 s to 6 s, a zero quaternion from 4.5 s to 5 s, and no sample from 7 s to 8 s. */
export const session = () =>
  simulated(
    "session.xdf",
    "participant",
    "--duration",
    "10",
    "--fault",
    "nan:Head@4..6,nan:HandL@4..6,zero-quaternion:HandR@4.5..5,dropout@7..8",
  );

/** A table with a puck to drag, a post, and a robot that waits for its program. */
export function table() {
  const shapes = [{ type: "cylinder", radius: 0.1, height: 0.1 }];
  const objects = [
    { name: "puck", color: "#ff00ff", position: [0, 0.05, 0], shapes },
    { name: "post", color: "#00ffff", position: [2, 0.05, 1], shapes, motion: "fixed" },
    { name: "robot", position: [0, 0, 1], devices: [{ name: "carried", type: "carried" }] },
  ];
  desk.writeJson("table.json", { duration_s: 600, ground: {}, objects });
  return "table.json";
}

/** A magenta body with a cyan nose on +Z, which the tests find among the pixels. */
export function look() {
  const body = { type: "sphere", radius: 0.1, color: "#ff00ff" };
  const nose = { type: "sphere", radius: 0.07, position: [0, 0, 0.3], color: "#00ffff" };
  desk.writeJson("look.json", { rules: [{ label: false, trail: false, shapes: [body, nose] }] });
  return "look.json";
}

/**
 * Someone else's recording of one object, whose X counts the samples: posetape writes nothing so wrong.
 * @type {(name: string, entityType: string, times?: number[], rateHz?: number) => Buffer}
 */
export function xdfOf(name, entityType, times = [0], rateHz = 0) {
  /** @type {(tag: number, content: Buffer) => Buffer} Of stream 1. */
  const chunk = (tag, content) => {
    const head = Buffer.from([4, 0, 0, 0, 0, tag, 0, 1, 0, 0, 0]);
    head.writeUInt32LE(content.length + 6, 1);
    return Buffer.concat([head, content]);
  };
  const info = `<info><name><![CDATA[${name}]]></name><type>Transforms</type><channel_count>1</channel_count>
    <nominal_srate>${rateHz}</nominal_srate><channel_format>float32</channel_format><desc>
    <objects><object><name><![CDATA[${name}]]></name><entity_type><![CDATA[${entityType}]]></entity_type></object></objects>
    <channels><channel><object><![CDATA[${name}]]></object><type>PosX</type></channel></channels></desc></info>`;
  const samples = times.map((timeS, index) => {
    const values = [Uint8Array.of(1, 1, 8), Float64Array.of(timeS), Float32Array.of(index)];
    return chunk(3, Buffer.concat(values.map(({ buffer }) => Buffer.from(buffer))));
  });
  return Buffer.concat([Buffer.from("XDF:"), chunk(2, Buffer.from(info)), ...samples]);
}
