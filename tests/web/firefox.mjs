// Every test of the page, in Firefox.

process.env.BROWSER_UNDER_TEST = "firefox";
await import("./page.mjs");
