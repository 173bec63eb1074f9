// Drives a replay: the bar then sets what its receivers get, and shows where the replay is.

import { clamp } from "./math.js";

/** @import { Replay } from "./types.js" */

export class Remote {
  /** Lines of `replay --control` that are still to be sent. */
  controls = /** @type {string[]} */ ([]);

  /** @param {Replay} replay As the server last reported it. */
  constructor(replay) {
    this.replay = replay;
  }

  get isPlaying() {
    return !this.replay.is_paused;
  }

  get timeS() {
    return this.replay.time_s;
  }

  get shownS() {
    return this.replay.time_s;
  }

  get durationS() {
    return this.replay.duration_s;
  }

  get speed() {
    return this.replay.speed;
  }

  set speed(speed) {
    this.controls.push(`speed ${speed}`);
  }

  toggle() {
    if (!this.isPlaying && this.replay.is_at_end) this.controls.push("seek 0");
    this.controls.push(this.isPlaying ? "pause" : "resume");
  }

  /** @param {number} timeS */
  seek(timeS) {
    this.controls.push(`seek ${clamp(timeS, 0, this.durationS)}`, ...(this.isPlaying ? [] : ["step"]));
  }

  /** @type {(timeS: number, slackS?: number) => void} A replay goes to the first frame at or after a time. */
  pauseAt(timeS, slackS = 0) {
    // A drag is faster than the questions, and only its last place counts.
    this.controls = ["pause", `seek ${clamp(timeS - slackS, 0, this.durationS)}`, "step"];
  }

  /** @param {1 | -1} direction */
  step(direction) {
    this.controls.push(direction > 0 ? "step" : "back");
  }
}
