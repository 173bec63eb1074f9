// Where robots believe that things are: their `pose` debug packets, read as `posetape monitor` reads them.

import { add, length } from "./math.js";
import { numberOf, textOf } from "./packets.js";
import { channels, poseOf, poses } from "./poses.js";
import { state } from "./state.js";

/** @import { Pose } from "./poses.js" */
/** @import { Message } from "./types.js" */

/** @returns {{truth: Pose, belief: Pose, errorM: number}[]} */
export function ghosts() {
  const packets = state.picture?.messages.filter(({ kind, name }) => kind === "debug" && name === "pose") ?? [];
  return packets.flatMap((packet) => {
    const name = textOf(packet, "object") ?? packet.robot;
    const truth = poses().find((pose) => pose.thing.name === name);
    const belief = truth && poseOf(truth.thing, truth.index, believed(packet, channels(truth.index)));
    return truth && belief ? { truth, belief, errorM: length(add(belief.frame.origin, truth.frame.origin, -1)) } : [];
  });
}

/**
 * From x forward, y left and z up. A height or a heading that the packet leaves out is the true one.
 * @type {(packet: Message, truth: number[]) => number[]}
 */
function believed(packet, truth) {
  const names = ["x", "y", "z", "theta", "qx", "qy", "qz", "qw"];
  const [x, y, z, theta, qx, qy, qz, qw] = names.map((name) => numberOf(packet, name));
  let rotation = truth.slice(3, 7);
  if (Number.isFinite(theta)) rotation = [0, -Math.sin(theta / 2), 0, Math.cos(theta / 2)];
  else if (Number.isFinite(qx + qy + qz + qw)) rotation = [qy, -qz, -qx, qw];
  return [-y, Number.isNaN(z) ? truth[1] : z, x, ...rotation, ...truth.slice(7)];
}
