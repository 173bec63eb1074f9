// Every command of the page, with its key. The buttons and the help are made from this one list.

import { camera } from "./camera.js";
import { byId, element } from "./dom.js";
import { reframe } from "./framing.js";
import { refresh } from "./link.js";
import { clamp } from "./math.js";
import { deck, SPEEDS } from "./player.js";
import { state } from "./state.js";
import { toggleTheme } from "./theme.js";

/** @typedef {{key: string, text: string, run: () => void, isOn?: () => boolean}} Action */

const help = /** @type {HTMLDialogElement} */ (byId("help"));

/** @type {(name: keyof typeof state.shown, key: string, text: string) => Action} */
const toggle = (name, key, text) => ({
  key,
  text,
  run: () => (state.shown[name] = !state.shown[name]),
  isOn: () => state.shown[name],
});

/** @param {number} steps */
function changeSpeed(steps) {
  deck().speed = SPEEDS[clamp(SPEEDS.findLastIndex((speed) => speed <= deck().speed) + steps, 0, SPEEDS.length - 1)];
}

/** @type {Record<string, Action>} */
const ACTIONS = {
  play: { key: "Space", text: "Play or pause", run: () => deck().toggle(), isOn: () => deck().isPlaying },
  fit: { key: "F", text: "Fit what is there now", run: () => reframe(false) },
  back: { key: "←", text: "Previous frame", run: () => deck().step(-1) },
  forward: { key: "→", text: "Next frame", run: () => deck().step(1) },
  rewind: { key: "Shift ←", text: "Back 5 s", run: () => deck().seek(deck().timeS - 5) },
  skip: { key: "Shift →", text: "Forward 5 s", run: () => deck().seek(deck().timeS + 5) },
  start: { key: "Home", text: "First frame", run: () => deck().seek(0) },
  end: { key: "End", text: "Last frame", run: () => deck().seek(Infinity) },
  slower: { key: "-", text: "Slower", run: () => changeSpeed(-1) },
  faster: { key: "+", text: "Faster", run: () => changeSpeed(1) },
  orbit: { key: "3", text: "3D view", run: () => (camera.isTop = false), isOn: () => !camera.isTop },
  top: { key: "2", text: "2D view from above", run: () => (camera.isTop = true), isOn: () => camera.isTop },
  behind: {
    key: "B",
    text: "Look from behind, along +Z",
    run: () => Object.assign(camera, { isTop: false, yaw: 0, pitch: 0.45 }),
  },
  turn: { key: "R", text: "Turn the view by 90°", run: () => (camera[camera.isTop ? "topYaw" : "yaw"] += Math.PI / 2) },
  names: toggle("names", "N", "Names"),
  arrows: toggle("arrows", "A", "Forward arrows"),
  trails: toggle("trails", "T", "Trails"),
  sensors: toggle("sensors", "S", "Sensor rays and zones"),
  types: toggle("types", "C", "Colour by entity type alone"),
  follow: toggle("follow", "G", "Go with the selected object"),
  deselect: { key: "Esc", text: "Select nothing", run: () => (state.selected = -1) },
  theme: { key: "D", text: "Dark or light", run: toggleTheme },
  help: { key: "?", text: "Keys and mouse", run: () => (help.open ? help.close() : help.showModal()) },
};

const GESTURES = [
  ["Click", "Show an object's values"],
  ["Drag", "Orbit; from above, pan or move an object"],
  ["Shift drag", "Pan"],
  ["Wheel", "Zoom"],
];

/** @type {Record<string, string>} */
const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", "=": "+" };

const buttons = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-action]"))].map(
  (button) => ({
    button,
    action: ACTIONS[button.dataset.action ?? ""],
  }),
);

/** @param {Action} action */
function perform(action) {
  action.run();
  refresh();
}

export function listenToActions() {
  for (const { button, action } of buttons) {
    button.title = `${action.text} (${action.key})`;
    if (button.classList.contains("icon")) button.ariaLabel = action.text;
    button.addEventListener("click", () => perform(action));
  }
  // A clicked button takes no focus, so that Space still plays and pauses afterwards.
  addEventListener("mousedown", (event) => {
    if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    const name = KEY_NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
    const key = event.shiftKey && "←→".includes(name) ? `Shift ${name}` : name;
    const action = Object.values(ACTIONS).find((candidate) => candidate.key === key);
    const ownsKey = `input:not([type=range]), select${key === "Space" ? ", button" : ""}`;
    const isTaken = event.target instanceof Element && event.target.matches(ownsKey);
    if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey || (help.open && key !== "?")) return;
    event.preventDefault();
    perform(action);
  });
  const rows = [...Object.values(ACTIONS).map(({ key, text }) => [key, text]), ...GESTURES];
  byId("keys").append(
    ...rows.flatMap(([key, text]) => [element("dt", "", element("kbd", "", key)), element("dd", "", text)]),
  );
}

export function showActions() {
  for (const { button, action } of buttons) {
    if (action.isOn) button.ariaPressed = String(action.isOn());
    if (action === ACTIONS.sensors) button.hidden = !state.stream?.mounts.length;
  }
}
