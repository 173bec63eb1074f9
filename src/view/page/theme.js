// Light or dark: the system's choice, unless one was made on this page.

import { changed, state } from "./state.js";

const system = matchMedia("(prefers-color-scheme: dark)");

/** @param {boolean} isDark */
function apply(isDark) {
  state.isDark = isDark;
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  changed();
}

/** Storage throws where the browser is set to keep nothing. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

export function startTheme() {
  const stored = storage()?.getItem("theme");
  apply(stored ? stored === "dark" : system.matches);
  system.addEventListener("change", () => apply(system.matches));
}

export function toggleTheme() {
  apply(!state.isDark);
  storage()?.setItem("theme", state.isDark ? "dark" : "light");
}
