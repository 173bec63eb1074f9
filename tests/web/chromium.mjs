// Every test of the page, in Chromium.

process.env.BROWSER_UNDER_TEST = "chromium";
await import("./page.mjs");
