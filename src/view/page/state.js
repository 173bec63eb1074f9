// Everything that the page shows, in one place. Whoever changes it calls `changed`.

/** @import { Remote } from "./remote.js" */
/** @import { Move, Notes, Phase, Picture, Stream, Vector, Vitals } from "./types.js" */

export const state = {
  link: /** @type {"connecting" | "open" | "closed"} */ ("connecting"),
  phase: /** @type {Phase} */ ("waiting"),
  status: "",
  /** Why the scene cannot be drawn, if it cannot. */
  failure: "",
  stream: /** @type {Stream | null} */ (null),
  picture: /** @type {Picture | null} */ (null),
  notes: /** @type {Notes | null} */ (null),
  vitals: /** @type {Vitals | null} */ (null),
  remote: /** @type {Remote | null} */ (null),
  canMove: false,
  /** The move to send next. */
  move: /** @type {Move | null} */ (null),
  /** Where the selected object is being dragged to. */
  dragged: /** @type {Vector | null} */ (null),
  /** An object's rank, or -1. */
  selected: -1,
  /** Markers have no true size, so they are drawn at one that suits the scene. */
  markerScale: 1,
  isDark: false,
  shown: { names: true, arrows: true, trails: true, sensors: true, types: false, follow: false },
};

/** @type {(() => void)[]} */
const listeners = [];
/** @type {Promise<void> | null} */
let pending = null;

/** @param {() => void} listener Called at most once for each frame of the display. */
export function onChange(listener) {
  listeners.push(listener);
}

/** Asks for the page to be drawn again, and resolves once it has been. */
export function changed() {
  pending ??= new Promise((resolve) => {
    requestAnimationFrame(() => {
      pending = null;
      resolve();
      listeners.forEach((listener) => listener());
    });
  });
  return pending;
}

/** @param {number} rank An object's, or -1 for none. */
export function select(rank) {
  state.selected = rank;
  changed();
}
