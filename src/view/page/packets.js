// Reads the variables of a robot's packets.

/** @import { Message } from "./types.js" */

/** @type {(message: Message, name: string) => string | undefined} */
export const textOf = (message, name) => message.variables.find((variable) => variable.name === name)?.text;

/** @type {(message: Message, name: string) => number} NaN where there is none. */
export const numberOf = (message, name) => Number(textOf(message, name));

/** @type {(message: Message, name: string) => DataView} Empty where there are none. */
export function bytesOf(message, name) {
  const variable = message.variables.find((candidate) => candidate.name === name && candidate.type === "x");
  const text = atob(variable?.text ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new DataView(bytes.buffer);
}
