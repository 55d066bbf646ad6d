// Chromium, `lagno play`, and a static host for the WebAssembly build.
import assert from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

const root = path.resolve(import.meta.dirname, "../..");
export const LAGNO = process.env.LAGNO ?? `${root}/target/debug/lagno`;
export const folder = fs.mkdtempSync(`${os.tmpdir()}/lagno-`);

// Chromium's sandbox cannot start as root.
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", chromiumSandbox: process.getuid() !== 0 });
const stops = [];
after(async () => {
  await browser.close();
  stops.forEach((stop) => stop());
  fs.rmSync(folder, { recursive: true });
});

/** Starts `lagno play`, with its drafts under `state`, or else in a new folder. */
export async function serve(args = [], state = fs.mkdtempSync(`${folder}/state-`)) {
  const env = { ...process.env, XDG_STATE_HOME: state };
  const server = spawn(LAGNO, ["play", "--no-open", ...args], { cwd: folder, env, stdio: ["ignore", "pipe", "inherit"] });
  stops.push(() => server.kill());
  const url = String((await once(server.stdout, "data"))[0]).split("\n")[0];
  const stop = async () => {
    server.kill();
    await once(server, "exit");
  };
  return { url, port: new URL(url).port, state, stop };
}

export async function served(...args) {
  return (await serve(args)).url;
}

export async function hosted() {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const server = http.createServer((request, response) => {
    const name = request.url.endsWith("/") ? "index.html" : path.basename(request.url);
    response.setHeader("Content-Type", types[path.extname(name)] ?? "application/octet-stream");
    response.end(fs.readFileSync(`${root}/target/site/${name}`));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  stops.push(() => server.close());
  return `http://127.0.0.1:${server.address().port}/games/`;
}

/** A page in a browser of its own, which fails the test if it throws or asks for anything from elsewhere. */
export async function visit(t, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1200, height: 860 }, ...options });
  const faults = [];
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return openTab(context, url, faults);
}

async function openTab(context, url, faults) {
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().includes(new URL(url).host) || faults.push(request.url()));
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(url);
  const idle = () => page.waitForSelector('body[aria-busy="false"]');
  const cell = (name) => page.locator(`[role=gridcell][aria-label^="${name},"]`);
  const then = (act) => async (...args) => {
    await act(...args);
    await idle();
  };
  if (!url.startsWith("file:")) await idle();
  return Object.assign(page, {
    idle,
    cell,
    /** Another tab of the same browser. */
    tab: (address) => openTab(context, address, faults),
    refresh: then(() => page.reload()),
    editor: page.locator(".cm-content"),
    /** All of it, of which CodeMirror draws only what is in view. */
    source: () => page.evaluate(async () => {
      const { EditorView } = await import("./codemirror.js");
      return EditorView.findFromDOM(document.getElementById("editor").shadowRoot.firstElementChild).state.doc.toString();
    }),
    async replace(text) {
      await page.editor.press("Control+a");
      await page.editor.evaluate((editor, pasted) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", pasted);
        editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
      }, text);
    },
    text: (id) => page.textContent(`#${id}`),
    moves: () => page.locator("#moves li:not(.undone)").allTextContents(),
    choose: then((game) => page.selectOption("#games", `${game}.grid`)),
    button: then((name) => page.getByRole("button", { name, exact: true }).click()),
    key: then((key) => page.keyboard.press(key)),
    enter: then(async (text) => {
      await page.fill("#entry", text);
      await page.press("#entry", "Enter");
    }),
    edit: then(async (text) => {
      await page.replace(text);
      await page.waitForTimeout(400);
    }),
    /** Clicks the middle of a side, which as a line has no box of its own. */
    side: then(async (name) => {
      const box = await page.locator(`[data-side*="${name}"]`).evaluate((path) => path.getBoundingClientRect().toJSON());
      await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
    }),
    async cells(...names) {
      for (const name of names) await then(() => cell(name).click())();
    },
  });
}
