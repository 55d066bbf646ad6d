// Playwright drives only its own build of Firefox, so Debian's is driven by Puppeteer.
import assert from "node:assert";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { hosted, served } from "./harness.js";

test("Firefox plays and edits, served and as WebAssembly", async (t) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" });
  t.after(() => browser.close());
  for (const url of [await served(), await hosted()]) {
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    await page.setViewport({ width: 1200, height: 860 });
    await page.goto(url);
    await (await page.waitForSelector('[aria-label^="d3,"]')).click();
    await page.waitForFunction(() => document.getElementById("caption").textContent === "W to move; B 4, W 1");

    await page.click("#editor");
    await page.keyboard.down("Control");
    await page.keyboard.press("a");
    await page.keyboard.up("Control");
    await page.keyboard.type("use hex");
    await page.waitForSelector('[aria-label^="k11,"]');
    assert.deepEqual(faults, []);
  }
});
