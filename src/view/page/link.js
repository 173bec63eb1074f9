// Asks the server for one picture at a time, and for the next only once that one is drawn.

import { reframe } from "./framing.js";
import { player } from "./player.js";
import { Remote } from "./remote.js";
import { changed, state } from "./state.js";

/** @import { Answer, Picture, Stream } from "./types.js" */

const RETRY_MS = 1000;
const IDLE_MS = 100;
/** With more names than this, names and arrows start hidden. */
const CROWD = 40;

/** Cuts a wait short. */
export let wake = () => {};

/** Shows the effect of a command. If a new picture is about to come, drawing the old one would only delay it. */
export function refresh() {
  wake();
  if (state.link !== "open" || !state.picture || !player.wantsPicture()) changed();
}

export function connect() {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  socket.binaryType = "arraybuffer";
  // The server may be a new one, whose numbers mean something else.
  const known = { stream: 0, notes: 0, picture: 0, messages: /** @type {number[]} */ ([]) };
  let lastPictureMs = 0;

  const ask = () => {
    const place = state.stream?.extent ? player.nextPlace() : {};
    const question = { ...known, place, move: state.move, controls: state.remote?.controls.splice(0) };
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(question));
    state.move = null;
  };
  socket.onopen = () => {
    state.notes = null;
    player.askAgain();
    ask();
  };
  socket.onmessage = async ({ data }) => {
    const answer = decode(data);
    const before = headline();
    take(answer);
    known.stream = answer.stream?.number ?? known.stream;
    known.notes = answer.notes?.number ?? known.notes;
    if (answer.picture) {
      lastPictureMs = performance.now();
      known.picture = answer.picture.number;
      known.messages = answer.picture.messages.map((message) => message.number);
    }
    if (answer.picture || answer.stream || answer.notes || headline() !== before) {
      await changed();
    } else if (!player.wantsPicture() && !state.move && !state.remote?.controls.length) {
      await new Promise((resolve) => {
        wake = () => resolve(null);
        setTimeout(wake, performance.now() - lastPictureMs < 4 * IDLE_MS ? 4 : IDLE_MS);
      });
    }
    ask();
  };
  socket.onclose = () => {
    if (state.link !== "closed") changed();
    state.link = "closed";
    setTimeout(connect, RETRY_MS);
  };
}

/** What changes the page without a new picture. */
function headline() {
  return JSON.stringify([
    state.link,
    state.phase,
    state.status,
    state.canMove,
    state.remote?.replay,
    Math.floor(state.vitals?.silent_s ?? 0),
  ]);
}

/** @type {(bytes: ArrayBuffer) => Answer} */
function decode(bytes) {
  const length = new DataView(bytes).getUint32(0, true);
  const answer = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  if (answer.picture) answer.picture.values = new Float32Array(bytes, 4 + length);
  return answer;
}

/** @param {Answer} answer */
function take(answer) {
  Object.assign(state, { link: "open", phase: answer.state, status: answer.status, canMove: answer.can_move });
  state.vitals = answer.vitals ?? null;
  state.remote = answer.replay
    ? Object.assign(state.remote ?? new Remote(answer.replay), { replay: answer.replay })
    : null;
  if (answer.picture) takePicture(answer.picture);
  if (answer.stream) takeStream(answer.stream, answer.picture ?? null);
  if (answer.notes) {
    state.notes = answer.notes;
    // By now the server may know of older packets that still hold.
    player.askAgain();
  }
}

/** @param {Picture} picture */
function takePicture(picture) {
  const held = new Map(state.picture?.messages.map((message) => [message.number, message]));
  picture.messages = picture.messages.map((message) =>
    message.variables ? message : (held.get(message.number) ?? message),
  );
  state.picture = picture;
  player.arrived(picture.time_s);
}

/** @type {(stream: Stream, picture: Picture | null) => void} */
function takeStream(stream, picture) {
  const old = state.stream;
  const selected = old?.objects[state.selected]?.name;
  // Between two trials, the last picture stays rather than blink.
  if (!picture && state.phase === "showing" && !stream.extent && old?.objects.length === stream.objects.length)
    picture = state.picture;
  Object.assign(state, { stream, picture, dragged: null });
  state.selected = stream.objects.findIndex((thing) => thing.name === selected);
  // The next trial, or a monitor with one more object, is still the same scene.
  if ((stream.extent && old?.title !== stream.title) || old?.objects[0]?.name !== stream.objects[0]?.name) {
    state.shown.names = state.shown.arrows = stream.objects.filter((thing) => thing.has_label).length <= CROWD;
    reframe(true);
  }
  if (JSON.stringify(old?.extent) !== JSON.stringify(stream.extent)) player.open(stream.extent);
}
