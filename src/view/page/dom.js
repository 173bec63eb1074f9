// Builds the page from elements and text nodes, never from markup, so that a name is always text.

/** So many letters of a long name's end always show. */
const TAIL_LETTERS = 10;

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** A long name is cut in its middle, since names often differ only at their end. @param {string} name */
export function nameOf(name) {
  const letters = [...name];
  if (letters.length <= 2 * TAIL_LETTERS) return element("bdi", "", element("span", "", name));
  const parts = [letters.slice(0, -TAIL_LETTERS), letters.slice(-TAIL_LETTERS)];
  return Object.assign(element("bdi", "", ...parts.map((part) => element("span", "", part.join("")))), { title: name });
}

/** @type {(target: HTMLElement, name: string) => void} */
export function setName(target, name) {
  if (target.textContent !== name) target.replaceChildren(nameOf(name));
}

/** @param {string} color */
export function swatch(color) {
  const made = element("span", "swatch");
  made.style.setProperty("--color", color);
  return made;
}

/**
 * Leaves unchanged text alone, so that it stays selected and is not announced again.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * A number with this many decimals, and never "-0.000".
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
  if (Math.abs(value) >= 1e7) return value.toExponential(2);
  return value.toFixed(decimals).replace(/^-(?=[0.]*$)/, "");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
