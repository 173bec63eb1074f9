// Starts the browser that BROWSER_UNDER_TEST names: chromium (the program CHROMIUM) or firefox (FIREFOX).

import { spawn } from "node:child_process";
import { once } from "node:events";
import puppeteer from "puppeteer-core";

export const isFirefox = () => process.env.BROWSER_UNDER_TEST === "firefox";

const PATIENCE = { timeout: 120_000 };

export async function launch() {
  if (isFirefox()) return launchFirefox();
  const args = ["--disable-background-networking", "--disable-gpu", "--enable-unsafe-swiftshader"];
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
  const browser = await puppeteer.launch({ ...PATIENCE, executablePath, args });
  return { browser, close: () => browser.close() };
}

/** On Linux it has WebGL only with a display, even when headless. */
async function launchFirefox() {
  const display = process.platform === "linux" ? await startDisplay() : null;
  try {
    const browser = await puppeteer.launch({
      ...PATIENCE,
      browser: "firefox",
      executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
      env: { ...process.env, ...(display && { DISPLAY: display.name }) },
      extraPrefsFirefox: { "webgl.force-enabled": true },
    });
    return { browser, close: () => browser.close().finally(() => display?.server.kill()) };
  } catch (error) {
    display?.server.kill();
    throw error;
  }
}

async function startDisplay() {
  const server = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"], { stdio: ["ignore", "pipe", "ignore"] });
  await once(server, "spawn");
  for await (const number of server.stdout.iterator({ destroyOnReturn: false })) {
    return { server, name: `:${parseInt(String(number))}` };
  }
  throw new Error("Xvfb ended without a display");
}
