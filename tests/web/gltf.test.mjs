// The Khronos validator accepts what `convert` writes, and the animation holds the stream's poses.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const validator = createRequire(import.meta.url)("gltf-validator");
const binary = process.env.POSETAPE ?? fileURLToPath(new URL("../../target/debug/posetape", import.meta.url));
const COMPONENTS = ["PosX", "PosY", "PosZ", "RotX", "RotY", "RotZ", "RotW", "ScaleX", "ScaleY", "ScaleZ"];

/**
 * Converts a table, checks the result with the validator, and takes it apart.
 * @param {string[]} names
 * @param {(number | string)[][]} rows
 */
async function convert(names, rows) {
  const titles = ["time", ...names.flatMap((name) => COMPONENTS.map((component) => `${name}_${component}`))];
  const input = [titles, ...rows].map((row) => row.join(",")).join("\n");
  const args = ["convert", "-", "-", "--format", "glb", "--keep-invalid"];
  const bytes = new Uint8Array(execFileSync(binary, args, { input, stdio: "pipe", maxBuffer: 1 << 28 }));
  const { issues } = await validator.validateBytes(bytes);
  assert.deepEqual(issues.messages, []);

  const jsonEnd = 20 + new DataView(bytes.buffer).getUint32(12, true);
  const document = JSON.parse(new TextDecoder().decode(bytes.subarray(20, jsonEnd)));
  /** @param {number} accessor */
  const values = (accessor) => {
    const view = document.bufferViews[document.accessors[accessor].bufferView];
    return [...new Float32Array(bytes.buffer, jsonEnd + 8 + view.byteOffset, view.byteLength / 4)];
  };
  /** @type {Record<string, number[]>} */
  const tracks = {};
  for (const { sampler, target } of document.animations?.[0].channels ?? []) {
    const { input, output } = document.animations[0].samplers[sampler];
    tracks.time = values(input);
    tracks[`${document.nodes[target.node].name}.${target.path}`] = values(output);
  }
  return { document, tracks };
}

const STILL = [1, 2, 3, 0, 0, 0, 1, 1, 1, 1];

test("what moves is animated in glTF's frame, and what does not stands still", async () => {
  // A metre forward, then a half turn written with the far sign.
  const { document, tracks } = await convert(
    ["Crate", "Guard"],
    [
      [10, ...STILL, 0, 0, 0, 0, 0.6, 0, 0.8, 1, 1, 1],
      [10.5, ...STILL, 0, 0, 1, 0, -1, 0, 0, 1, 1, 1],
    ],
  );
  assert.deepEqual(document.nodes[0].translation, [1, 2, -3]);
  assert.deepEqual(tracks, {
    time: [0, 0.5],
    "Guard.translation": [0, 0, 0, 0, 0, -1],
    "Guard.rotation": [0, -0.6, 0, 0.8, 0, -1, 0, 0].map(Math.fround),
  });
});

test("one frame, and a wrong stream, still make valid files", async () => {
  assert.deepEqual((await convert(["A"], [[0, ...STILL]])).tracks, {});
  const wrong = [
    [0, ...STILL],
    [0, ...STILL],
    [1, "NaN", ...STILL.slice(1)],
    [2, 5, 2, 3, 0, 0, 0, 0, 1, 1, 1],
    [1.5, ...STILL],
    [3, 5, 2, 3, 0, 90, 0, 1, 1, 1, 1],
  ];
  const { tracks } = await convert(["A"], wrong);
  assert.deepEqual(tracks.time, [0, 1, 2, 3]);
  assert.deepEqual(tracks["A.translation"], [1, 2, -3, 1, 2, -3, 5, 2, -3, 5, 2, -3]);
});

test("an animation too long to be held at once keeps its order", async () => {
  const names = Array.from({ length: 100 }, (_, index) => `A${index}`);
  const frames = Array.from({ length: 2200 }, (_, frame) => frame);
  // Empty cells leave an object where it was.
  const silent = ",".repeat(99 * 10 - 1);
  const others = names.slice(1).flatMap(() => STILL);
  const rows = frames.map((frame) => [frame / 64, ...(frame ? [silent] : others), frame, ...STILL.slice(1)]);
  const { tracks } = await convert(names, rows);
  assert.deepEqual(
    tracks["A99.translation"],
    frames.flatMap((frame) => [frame, 2, -3]),
  );
});
