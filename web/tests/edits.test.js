// Neither the page's text nor the file's is ever lost.
import assert from "node:assert";
import fs from "node:fs";
import { test } from "node:test";
import zlib from "node:zlib";
import { folder, hosted, serve, visit } from "./harness.js";

const script = (first, last) => `# ${first}\nuse tic_tac_toe\n# ${last}\n`;

/** `a.grid`, in a folder of its own. */
function newFile(text = script("one", "two")) {
  const path = `${fs.mkdtempSync(`${folder}/own-`)}/a.grid`;
  const write = (text) => fs.writeFileSync(path, text);
  write(text);
  return { path, write, read: () => fs.readFileSync(path, "utf8") };
}

async function editing(t, text) {
  const file = newFile();
  const server = await serve([file.path]);
  const page = await visit(t, server.url);
  await page.edit(text);
  return { file, server, page };
}

test("edits outlast the tab, the browser and the server, and merge with the file's", async (t) => {
  const { file, server, page } = await editing(t, script("mine", "two"));
  await page.close();
  await server.stop();
  file.write(script("one", "theirs"));
  const again = await serve([file.path], server.state);
  const next = await visit(t, again.url);
  assert.equal(await next.source(), script("mine", "two"));
  assert.ok(await next.isVisible("#behind"));
  await next.refresh();
  await next.button("Save");
  assert.deepEqual([file.read(), await next.source()], [script("mine", "theirs"), script("mine", "theirs")]);
  assert.equal(await (await visit(t, again.url)).text("name"), "a.grid");
});

test("a conflict shows both sides, and nothing is written until each has an answer", async (t) => {
  const { file, page } = await editing(t, script("<b>mine", "my end"));
  file.write(script("theirs", "their end"));
  await page.button("Save");
  assert.deepEqual(await page.locator("#conflicts pre").allTextContents(), ["# <b>mine\n", "# theirs\n", "# my end\n", "# their end\n"]);
  await page.button("Save these");
  await page.button("Cancel");
  assert.deepEqual([file.read(), await page.source()], [script("theirs", "their end"), script("<b>mine", "my end")]);
  await page.button("Save");
  await page.getByLabel("Both, mine first").first().check();
  await page.getByLabel("The file's").last().check();
  // The file may change yet again while the question is open.
  file.write(`${script("theirs", "their end")}# later\n`);
  await page.button("Save these");
  assert.equal(file.read(), `# <b>mine\n${script("theirs", "their end")}# later\n`);
});

test("a merge can be tried before it is saved, and discarding takes the file as it now is", async (t) => {
  const { file, page } = await editing(t, script("mine", "two"));
  file.write(script("one", "theirs"));
  await page.button("Merge now");
  assert.deepEqual([file.read(), await page.source()], [script("one", "theirs"), script("mine", "theirs")]);
  file.write(script("one", "newer"));
  await page.waitForSelector("#behind");
  await page.button("Discard my edits");
  await page.refresh();
  assert.equal(await page.source(), script("one", "newer"));
});

test("one port's edits stay with their folder, even those typed while it was stopped", async (t) => {
  const { file, server, page } = await editing(t, script("early", "two"));
  const address = page.url();
  await server.stop();
  await page.edit(script("late", "two"));
  await page.waitForSelector("#danger");

  const other = newFile(script("one", "other"));
  const second = await serve([other.path, "--port", server.port], server.state);
  await page.goto(second.url);
  await page.idle();
  assert.deepEqual([await page.source(), await page.isVisible("#others")], [other.read(), false]);
  const linked = await page.tab(second.url + new URL(address).hash);
  assert.deepEqual([await linked.text("name"), await linked.isVisible("#save")], ["a-2.grid", false]);
  await second.stop();

  const third = await page.tab((await serve([file.path, "--port", server.port], server.state)).url);
  assert.deepEqual([await third.source(), await third.isVisible("#others")], [script("late", "two"), false]);
});

test("two tabs keep their own edits, and each saves over none of the other's", async (t) => {
  const file = newFile();
  const server = await serve([file.path]);
  const first = await visit(t, server.url);
  const second = await first.tab(server.url);
  await first.edit(script("first", "two"));
  await second.edit(script("one", "second"));
  await first.refresh();
  assert.equal(await first.source(), script("first", "two"));
  await first.close();
  await second.close();

  const third = await visit(t, server.url);
  await third.button("Save");
  assert.equal(file.read(), script("one", "second"));
  await third.button(/^Open those/);
  await third.button("Save");
  assert.deepEqual([file.read(), await third.isVisible("#others")], [script("first", "second"), false]);
});

test("edits that a tab still shows are kept, whatever another does with them", async (t) => {
  const { file, server, page } = await editing(t, script("first", "two"));
  const second = await page.tab(server.url);
  await second.edit(script("second", "two"));
  await second.waitForSelector("#others");
  await second.button("Save");
  await page.button("Save");
  await page.getByLabel("Mine", { exact: true }).check();
  await page.button("Save these");
  assert.equal(file.read(), script("first", "two"));
});

test("an address that does not say what its edits began from asks about every difference", async (t) => {
  const file = newFile();
  const saved = { name: "a.grid", source: script("mine", "two"), set: {}, entries: [], computer: [] };
  const page = await visit(t, `${(await serve([file.path])).url}#1${zlib.deflateSync(JSON.stringify(saved)).toString("base64url")}`);
  await page.button("Save");
  assert.deepEqual(await page.locator("#conflicts pre").allTextContents(), ["# mine\n", "# one\n"]);
});

test("a save that fails keeps the edits, and a reload keeps the last key", async (t) => {
  const { file, page } = await editing(t, script("mine", "two"));
  fs.chmodSync(file.path, 0o444);
  await page.button("Save");
  assert.match(await page.text("message"), /read-only/);
  await page.replace(script("mine", "last"));
  await page.refresh();
  assert.deepEqual([await page.source(), await page.isVisible("#others")], [script("mine", "last"), false]);
});

test("wasm: each tab's edits are kept in the browser, as are those of version 0.1.0", async (t) => {
  const site = await hosted();
  const first = await visit(t, site);
  const second = await first.tab(site);
  await first.edit("use king\n");
  await second.edit("use go\n");
  await first.evaluate(() => localStorage.setItem("draft old.grid", "use chess\n"));
  await first.close();
  await second.close();
  const third = await first.tab(site);
  assert.equal(await third.source(), "use go\n");
  await third.button(/^Open those/);
  assert.equal(await third.source(), "use king\n");
  await third.choose("old");
  assert.equal(await third.source(), "use chess\n");
});
