// A page as a person uses it: with the mouse and the keys, and by waiting until it shows something.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isFirefox } from "./browsers.mjs";

/** @import { KeyInput, Page } from "puppeteer-core" */

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

/**
 * Repeats a check until it passes, and fails with its last failure.
 * @template T
 * @param {() => Promise<T>} check
 */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(25);
  }
}

/** @type {(text: string, wanted: string | RegExp) => boolean} */
const matches = (text, wanted) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text));

export class Tab {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** The text and the place of each element that is displayed. @param {string} selector */
  find(selector) {
    return this.page.evaluate((selector) => {
      const shown = [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
      return shown.map((one) => {
        const { x, y, width, height } = one.getBoundingClientRect();
        const text = one instanceof HTMLInputElement || one instanceof HTMLSelectElement ? one.value : one.textContent;
        return { text: text ?? "", title: one.getAttribute("title") ?? "", x, y, width, height };
      });
    }, selector);
  }

  /** @param {string} selector */
  async texts(selector) {
    return (await this.find(selector)).map(({ text }) => text);
  }

  /** Waits for an element with this text. @param {string} selector @param {string | RegExp} wanted */
  says(selector, wanted = "") {
    return eventually(async () => {
      const all = await this.find(selector);
      const found = all.find(({ text }) => matches(text, wanted));
      assert.ok(found, `no ${selector} says ${wanted}: ${JSON.stringify(all.slice(0, 20).map(({ text }) => text))}`);
      return found;
    });
  }

  /** Waits for the keys and buttons, which come after the first picture. */
  hasControls() {
    return this.says("[data-action=help][title]");
  }

  /** Firefox reports the modules that a reload cuts off as errors of the page, so it waits for them. */
  async reload() {
    await this.page.reload();
    await this.hasControls();
  }

  /** Waits until these are the texts of all such elements. @type {(selector: string, wanted: string[]) => Promise<void>} */
  lists(selector, wanted) {
    return eventually(async () => assert.deepEqual(await this.texts(selector), wanted));
  }

  /** Waits until the picture is the one at this time. @param {number} timeS */
  shows(timeS) {
    return this.lists("#time:not(:focus)", [timeS.toFixed(3)]);
  }

  /** Waits for the numbers in a row of the selected object's values. @type {(title: string, wanted: number[]) => Promise<void>} */
  inspects(title, wanted) {
    return eventually(async () => assert.deepEqual(await this.inspected(title), wanted));
  }

  /** @param {string} title */
  inspected(title) {
    return this.page.evaluate((title) => {
      const row = [...document.querySelectorAll("#inspector tr")].find((one) => one.textContent?.startsWith(title));
      return [...(row?.querySelectorAll("td") ?? [])].map((cell) => Number(cell.textContent));
    }, title);
  }

  /** Waits until whatever has been asked for is laid out. */
  async settle() {
    await this.page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  }

  /** Scrolls to the first with this text, and clicks where it is. @param {string} selector @param {string} text */
  async click(selector, text = "") {
    await this.says(selector, text);
    await this.settle();
    /** @type {(selector: string, text: string) => void} */
    const reveal = (selector, text) =>
      [...document.querySelectorAll(selector)]
        .find((one) => one.textContent?.includes(text))
        ?.scrollIntoView({ block: "nearest" });
    await this.page.evaluate(reveal, selector, text);
    const { x, y, width, height } = await this.says(selector, text);
    await this.page.mouse.click(x + width / 2, y + height / 2);
  }

  /** @param {...KeyInput} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Types a time, as anyone would. @param {string} text */
  async typeTime(text) {
    await this.page.focus("#time");
    await this.page.keyboard.type(text);
    await this.press("Enter");
  }

  /** @param {number} timeS */
  async goTo(timeS) {
    await this.typeTime(timeS.toFixed(3));
    await this.shows(timeS);
  }

  /** The fields of the address. */
  async address() {
    return Object.fromEntries(new URLSearchParams(await this.page.evaluate(() => location.hash.slice(1))));
  }

  /**
   * The middle of the pixels of an element that pass a test, and how many they are.
   * @type {(selector: string, isWanted: (red: number, green: number, blue: number) => boolean) => Promise<{x: number, y: number, count: number}>}
   */
  async pixels(selector, isWanted) {
    await this.settle();
    const [{ x, y, width, height }] = await this.find(selector);
    const png = await this.page.screenshot({ encoding: "base64", optimizeForSpeed: !isFirefox() });
    const [left, top, across, down] = [x, y, width, height].map(Math.round);
    const bytes = await this.page.evaluate(
      async (png, left, top, across, down) => {
        const blob = new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]);
        const pen = new OffscreenCanvas(across, down).getContext("2d");
        pen?.drawImage(await createImageBitmap(blob), -left, -top);
        const reader = new FileReader();
        reader.readAsDataURL(new Blob([pen?.getImageData(0, 0, across, down).data ?? ""]));
        return new Promise((resolve) => (reader.onload = () => resolve(reader.result)));
      },
      png,
      left,
      top,
      across,
      down,
    );
    const [data, sum] = [Buffer.from(bytes.slice(bytes.indexOf(",") + 1), "base64"), { x: 0, y: 0, count: 0 }];
    for (let pixel = 0; pixel < across * down; pixel++) {
      if (!isWanted(data[4 * pixel], data[4 * pixel + 1], data[4 * pixel + 2])) continue;
      Object.assign(sum, { x: sum.x + (pixel % across), y: sum.y + Math.floor(pixel / across), count: sum.count + 1 });
    }
    return { x: left + sum.x / sum.count, y: top + sum.y / sum.count, count: sum.count };
  }

  /** The middle of what is pure magenta, or pure cyan, in any light. @param {"magenta" | "cyan"} hue */
  centreOf(hue) {
    return eventually(async () => {
      const found = await this.pixels("main", (red, green, blue) => {
        const [absent, present] = hue === "cyan" ? [red, green] : [green, red];
        return absent <= 10 && blue >= 80 && Math.abs(blue - present) <= 6;
      });
      assert.ok(found.count >= 10, `nothing ${hue} is drawn`);
      return found;
    });
  }
}
