// Which instant of a recording is wanted.

import { clamp } from "./math.js";
import { state } from "./state.js";

/** @import { Place, Stream } from "./types.js" */

export const SPEEDS = [0.05, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30, 100];
/** Timestamps are rounded, and a frame that is due at the wanted time must not be missed for that. */
const ROUNDING_S = 1e-6;

class Player {
  isPlaying = false;
  speed = 1;
  firstS = 0;
  durationS = 0;
  /** Counted from the first sample. */
  timeS = 0;
  /** The timestamp of the picture, when a step or a pause must start exactly from it. */
  #exactS = /** @type {number | null} */ (null);
  #shownS = 0;
  #steps = 0;
  #isStepping = false;
  #isStale = false;
  #lastMs = 0;

  /**
   * Plays from the start, or waits at the time in the address (`#t=12.5`).
   * @param {Stream["extent"]} extent
   */
  open(extent) {
    this.firstS = extent?.first_s ?? 0;
    this.durationS = Math.max(0, (extent?.last_s ?? 0) - this.firstS);
    const linked = parseFloat(new URLSearchParams(location.hash.slice(1)).get("t") ?? "");
    this.seek(linked || 0);
    this.isPlaying = false;
    if (Number.isNaN(linked) && this.durationS > 0) this.toggle();
  }

  toggle() {
    this.isPlaying = !this.isPlaying;
    this.#lastMs = performance.now();
    if (this.isPlaying) this.seek(this.timeS < this.durationS ? this.timeS : 0);
  }

  /** @param {number} timeS */
  seek(timeS) {
    this.timeS = clamp(timeS, 0, this.durationS);
    [this.#exactS, this.#steps, this.#isStepping, this.#isStale] = [null, 0, false, true];
  }

  /** @param {number} timeS */
  pauseAt(timeS) {
    this.isPlaying = false;
    this.seek(timeS);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    if (this.isPlaying) this.#exactS = this.#shownS;
    this.isPlaying = false;
    this.#steps += direction;
  }

  askAgain() {
    this.#isStale = true;
  }

  wantsPicture() {
    return this.durationS > 0 && (this.isPlaying || this.#isStale || this.#steps !== 0);
  }

  /** @returns {Place | null} Null while the picture is the wanted one. */
  nextPlace() {
    const now = performance.now();
    if (this.isPlaying) {
      // A page that was hidden goes on from where it was.
      this.seek(this.timeS + (Math.min(now - this.#lastMs, 1000) / 1000) * this.speed);
      this.isPlaying = this.timeS < this.durationS;
    }
    this.#lastMs = now;
    const step = Math.sign(this.#steps);
    if (!this.#isStale && !step) return null;
    [this.#steps, this.#isStepping, this.#isStale] = [this.#steps - step, step !== 0, false];
    return { time: this.#exactS ?? this.firstS + this.timeS + ROUNDING_S, step };
  }

  /** @param {number} stampS The timestamp of the picture that came. */
  arrived(stampS) {
    this.#shownS = stampS;
    if (this.#isStepping) [this.#exactS, this.timeS] = [stampS, stampS - this.firstS];
    this.#isStepping = false;
  }
}

export const player = new Player();

/** What the bar and the keys drive: a replay, or else the page's own player. */
export const deck = () => state.remote ?? player;
