// A move is made where a player would make it, and the page speaks to a player.
import assert from "node:assert";
import { test } from "node:test";
import { hosted, serve, served, visit } from "./harness.js";

const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true };
const count = (page, selector) => page.locator(selector).count();

test("a pit, a column and the cell beside the man are tapped", async (t) => {
  const page = await visit(t, await served("kalah"), PHONE);
  await page.cells("d1");
  assert.deepEqual([await page.moves(), await page.text("message"), await count(page, "#choices button")], [["sow 3"], "South moves again.", 0]);
  assert.match(await page.text("caption"), /South 1, North 0/);
  await page.cells("d1");
  assert.equal(await page.text("message"), "pit 3 is empty");
  await page.choose("king");
  await page.cells("d4");
  assert.equal((await page.moves()).at(-1), "king move RT");
  await page.button("Restart");
  assert.equal(await count(page, "#board .cells > g"), 2);
  await page.choose("sokoban");
  await page.locator("#board .can").first().tap();
  await page.idle();
  assert.match((await page.moves()).join(), /^man move/);
});

test("a jumper stays picked, and its captures are shown", async (t) => {
  const page = await visit(t, await served("draughts"));
  await page.enter("clear all; put B at [a1, h2]; put W at [b2, d4, h8]");
  await page.cells("h2");
  assert.equal(await page.text("message"), "B must play jump a1 to c3");
  await page.cells("a1", "c3");
  assert.deepEqual([await page.text("parts"), await page.text("message")], ["jump c3 to …", "B took 1 piece. B moves again."]);
  await page.cells("e5");
  assert.deepEqual([await page.text("message"), await count(page, ".taken")], ["B took 2 pieces.", 2]);
});

test("a move in parts shows them, and a promotion its pictures", async (t) => {
  const page = await visit(t, await served("amazons"), PHONE);
  await page.cells("d1", "d7");
  assert.deepEqual([await page.text("parts"), await count(page, ".foreshadowed")], ["move d1 to d7 shoot …", 1]);
  await page.choose("chess");
  await page.enter('fen("8/P6k/8/8/8/8/8/K7 w - -")');
  await page.cells("a7", "a8");
  const boxes = await Promise.all((await page.locator("#choices svg").all()).map((picture) => picture.boundingBox()));
  assert.deepEqual(boxes.map(({ y, height }) => y >= 0 && y + height <= 700), [true, true, true, true]);
});

test("buttons keep their places, and a lost 2048 is announced", async (t) => {
  const page = await visit(t, await served("twenty48", "--set", "size=2"));
  const places = new Map();
  while (await count(page, "#choices [aria-disabled=false]")) {
    for (const [n, text] of (await page.locator("#choices button").allTextContents()).entries()) {
      assert.equal(places.get(text) ?? n, n);
      places.set(text, n);
    }
    await page.button(await page.textContent("#choices [aria-disabled=false]"));
  }
  assert.match(await page.text("caption"), /^no move is left; \d+ points/);
});

test("after the menu the arrows are the game's, and zoom does not carry over", async (t) => {
  const page = await visit(t, await served());
  await page.button("Zoom in");
  await page.focus("#games");
  await page.choose("king");
  await page.key("ArrowDown");
  assert.deepEqual([await page.inputValue("#games"), (await page.moves()).at(-1), await count(page, ".zoomed")], ["king.grid", "king move B", 0]);
});

test("a quick second click is not played for the computer", async (t) => {
  const page = await visit(t, await served("gomoku"));
  await page.selectOption("#strength", "5");
  await page.selectOption("#seats [name=W]", "computer");
  await page.idle();
  await page.evaluate(() => {
    for (const name of ["h8", "a1"]) document.querySelector(`[aria-label^="${name},"]`).dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
  await page.idle();
  assert.deepEqual([(await page.moves()).length, await count(page, "#moves .unasked")], [2, 1]);
});

test("an option says that it overrides the source, and why it does not work", async (t) => {
  const page = await visit(t, await served());
  await page.fill("#options [name=size]", "1");
  await page.key("Tab");
  assert.match(await page.text("message"), /^These options do not work: `size` must be 2 or more/);
  assert.match(await page.text("options"), /overrides the source/);
});

test("undo with the server away changes nothing", async (t) => {
  const server = await serve();
  const page = await visit(t, server.url);
  await page.cells("d3");
  await server.stop();
  await page.button("Undo");
  assert.deepEqual([await page.moves(), await count(page, "#board .cells > g")], [["place B at d3"], 5]);
});

test("a solution plays itself", async (t) => {
  const page = await visit(t, await served("fifteen"));
  await page.button("Solve");
  await page.button("Play it all");
  await page.getByText("solved", { exact: true }).waitFor();
  assert.equal((await page.moves()).length, 9);
});

test("a turned board is clicked and steered as it is seen", async (t) => {
  const page = await visit(t, await served("king"));
  const top = async (name) => (await page.cell(name).boundingBox()).y;
  await page.button("Turn the board round");
  assert.ok((await top("a1")) < (await top("a8")));
  await page.key("ArrowUp");
  await page.cells("b2");
  assert.deepEqual((await page.moves()).slice(1), ["king move B", "king move L"]);
});

test("moves are animated, unless the user prefers not", async (t) => {
  for (const [reducedMotion, animations] of [["no-preference", 1], ["reduce", 0]]) {
    const page = await visit(t, await served("chess"), { reducedMotion });
    await page.evaluate(() => {
      const { animate } = Element.prototype;
      window.animations = 0;
      Element.prototype.animate = function (...args) {
        window.animations++;
        return animate.apply(this, args);
      };
    });
    await page.cells("g1", "f3");
    assert.equal(await page.evaluate(() => window.animations), animations);
  }
});

test("the static build's Stop ends an endless entry, and the game goes on", async (t) => {
  const page = await visit(t, await hosted());
  await page.fill("#entry", "while true { }");
  await page.press("#entry", "Enter");
  await page.button("Stop");
  assert.equal(await page.text("message"), "Stopped.");
  await page.cells("d3");
  assert.deepEqual(await page.moves(), ["place B at d3"]);
});
