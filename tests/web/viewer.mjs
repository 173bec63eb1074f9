// Runs the binary named by POSETAPE, and looks at its page in headless Chromium (CHROMIUM).

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { chromium } from "playwright-core";

/** @import { Browser, Page } from "playwright-core" */

const BINARY = resolve(process.env.POSETAPE ?? "target/debug/posetape");

/** A temporary folder with a browser, and every process started in it. */
export class Desk {
  folder = mkdtempSync(join(tmpdir(), "posetape-"));
  /** Whatever a page threw or the browser blocked. @type {string[]} */
  errors = [];
  /** @type {Promise<Browser> | undefined} */
  #browser;
  /** @type {(() => Promise<unknown>)[]} */
  #cleanUps = [];

  /** @type {(name: string, content: unknown) => void} */
  writeJson(name, content) {
    writeFileSync(join(this.folder, name), JSON.stringify(content));
  }

  /** Runs a command that must succeed. @param {string[]} args */
  run(...args) {
    return execFileSync(BINARY, args, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** Starts a command that goes on. @param {string[]} args */
  start(...args) {
    const child = spawn(BINARY, args, { cwd: this.folder, stdio: ["ignore", "pipe", "pipe"] });
    const exited = once(child, "close").then(([code]) => /** @type {number | null} */ (code));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    /** @param {NodeJS.Signals} [signal] */
    const stop = (signal = "SIGINT") => (child.kill(signal), exited);
    /** @type {(pattern: RegExp) => Promise<string>} The last group of the first match in its output. */
    const printed = (pattern) =>
      new Promise((found, failed) => {
        const look = () => pattern.exec(output)?.slice(-1).forEach(found);
        for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
        exited.then(() => failed(new Error(`posetape ${args.join(" ")} ended without ${pattern}:\n${output}`)));
        look();
      });
    this.#cleanUps.push(() => stop("SIGKILL"));
    return { stop, exited, printed, url: () => printed(/http:\S+\//) };
  }

  /** @param {import("playwright-core").BrowserContextOptions} [options] */
  async blankPage(options) {
    this.#browser ??= chromium.launch({
      executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
      args: ["--disable-background-networking", "--disable-gpu", "--enable-unsafe-swiftshader"],
    });
    const page = await (await this.#browser).newPage({ viewport: { width: 1100, height: 560 }, ...options });
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on(
      "console",
      (message) =>
        /Security Policy|WebGL: |GL_INVALID|status of 404/.test(message.text()) && this.errors.push(message.text()),
    );
    this.#cleanUps.push(() => page.close());
    return page;
  }

  /** Shows a file, paused at a time. @type {(timeS: number, ...args: string[]) => Promise<Page>} */
  async view(timeS, ...args) {
    const page = await this.blankPage();
    await page.goto(`${await this.start("view", "--listen", "0", ...args).url()}#t=${timeS}`);
    await shows(page, timeS);
    return page;
  }

  /** Ends the processes and pages. */
  async clear() {
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) await cleanUp();
  }

  async close() {
    await this.clear();
    await (await this.#browser)?.close();
    rmSync(this.folder, { recursive: true });
  }
}

/** Waits until the picture is the one at this time. @type {(page: Page, timeS: number) => Promise<unknown>} */
export function shows(page, timeS) {
  /** @param {string} text */
  const isShown = (text) =>
    /** @type {HTMLInputElement | null} */ (document.querySelector("#time:not(:focus)"))?.value === text;
  return page.waitForFunction(isShown, timeS.toFixed(3));
}

/** @type {(page: Page, selector: string, text: string | RegExp) => Promise<void>} */
export const says = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** The numbers in a row of the selected object's values. @type {(page: Page, title: string) => Promise<number[]>} */
export async function inspected(page, title) {
  const row = page.locator("#inspector tr", { hasText: title });
  await row.waitFor();
  return (await row.locator("td").allTextContents()).map(Number);
}

/**
 * The middle of the pixels of the scene that are pure magenta, or pure cyan, in any light.
 * @type {(page: Page, hue: "magenta" | "cyan") => Promise<{x: number, y: number}>}
 */
export async function centreOf(page, hue) {
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(drawn)));
  const clip = await page.locator("main").evaluate((main) => main.getBoundingClientRect().toJSON());
  const png = (await page.screenshot({ clip })).toString("base64");
  const found = await page.evaluate(
    async ({ png, absent }) => {
      const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]));
      const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
        new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d")
      );
      context.drawImage(bitmap, 0, 0);
      const { data, width } = context.getImageData(0, 0, bitmap.width, bitmap.height);
      const sum = { x: 0, y: 0, count: 0 };
      for (let i = 0; i < data.length; i += 4) {
        if (data[i + absent] > 10 || data[i + 2] < 80 || Math.abs(data[i + 2] - data[i + 1 - absent]) > 6) continue;
        Object.assign(sum, {
          x: sum.x + ((i / 4) % width),
          y: sum.y + Math.floor(i / 4 / width),
          count: sum.count + 1,
        });
      }
      return sum;
    },
    { png, absent: hue === "cyan" ? 0 : 1 },
  );
  if (found.count < 10) throw new Error(`nothing ${hue} is drawn`);
  return { x: clip.x + found.x / found.count, y: clip.y + found.y / found.count };
}
