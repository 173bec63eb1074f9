// Runs the binary named by POSETAPE, and looks at its page in a real browser.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { launch } from "./browsers.mjs";
import { Tab } from "./tab.mjs";

const BINARY = resolve(process.env.POSETAPE ?? "target/debug/posetape");

/** A temporary folder with a browser, and every process started in it. */
export class Desk {
  folder = mkdtempSync(join(tmpdir(), "posetape-"));
  /** Whatever a page threw or the browser blocked. @type {string[]} */
  errors = [];
  /** @type {ReturnType<typeof launch> | undefined} */
  #browser;
  /** @type {(() => Promise<unknown>)[]} */
  #cleanUps = [];

  /** @type {(name: string, content: string | Buffer) => void} */
  write(name, content) {
    writeFileSync(join(this.folder, name), content);
  }

  /** @type {(name: string, content: unknown) => void} */
  writeJson(name, content) {
    this.write(name, JSON.stringify(content));
  }

  /** @param {string} name */
  read(name) {
    return readFileSync(join(this.folder, name));
  }

  /** The lines of a file's JSON Lines export. @type {(name: string, ...options: string[]) => any[]} */
  exported(name, ...options) {
    this.run("convert", name, "export.jsonl", "--force", ...options);
    return String(this.read("export.jsonl"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  /** What `validate` reports, and what it warns of. @param {string} name */
  validated(name) {
    const { stdout, stderr } = spawnSync(BINARY, ["validate", name, "--format", "json"], {
      cwd: this.folder,
      encoding: "utf8",
    });
    return {
      report: JSON.parse(stdout),
      warnings: stderr
        .split(/^warning: /m)
        .slice(1)
        .map((text) => text.trimEnd()),
    };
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
    /** A robot's program on its link. */
    const robot = async () => {
      const socket = connect(Number(await printed(/Listening on \S+:(\d+)/)), "127.0.0.1").resume();
      this.#cleanUps.push(async () => socket.destroy());
      // The command may end first.
      return socket.on("error", () => {});
    };
    return { stop, exited, printed, robot, url: () => printed(/http:\S+\//) };
  }

  async blankTab(size = { width: 1100, height: 640 }) {
    this.#browser ??= launch();
    const page = await (await this.#browser).browser.newPage();
    this.#cleanUps.push(() => page.close());
    await page.setViewport(size);
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => {
      // Firefox counts a closed WebSocket among a page's errors.
      if (!/connection to (the server at )?ws:/.test(String(error))) this.errors.push(String(error));
    });
    page.on("console", (message) => {
      if (/Security.Policy|WebGL: |GL_INVALID|status of 404/.test(message.text())) this.errors.push(message.text());
    });
    return new Tab(page);
  }

  /** Starts a command that has a page, and opens that with `#` and `fields`. @type {(fields: string, ...args: string[]) => Promise<{tab: Tab, command: ReturnType<Desk["start"]>}>} */
  async open(fields, ...args) {
    const command = this.start(...args, args[0] === "view" ? "--listen" : "--view-listen", "0");
    const tab = await this.blankTab();
    await tab.page.goto(`${await command.url()}#${fields}`);
    await tab.hasControls();
    return { tab, command };
  }

  /** Shows a file, paused at a time, once it has been gone through. @type {(timeS: number, ...args: string[]) => Promise<Tab>} */
  async view(timeS, ...args) {
    const { tab } = await this.open(`t=${timeS}`, "view", ...args);
    await tab.says("#findings .pill", /^(?!Checking)/);
    await tab.shows(timeS);
    return tab;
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
