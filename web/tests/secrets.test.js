import assert from "node:assert";
import { test } from "node:test";
import { served, visit } from "./harness.js";

test("two people get a screen between turns, and each sees only their own stones", async (t) => {
  const page = await visit(t, await served("dark_hex"));
  assert.equal(await page.locator("#board").isVisible(), false);
  await page.button("I am Red");
  await page.cells("c3");
  assert.deepEqual(await page.moves(), ["probe c3"]);
  await page.button("Hand over to Blue");
  assert.equal(await page.locator("#board").isVisible(), false);
  await page.button("I am Blue");
  assert.deepEqual(await page.moves(), ["Red moves in secret"]);
  assert.match(await page.cell("c3").getAttribute("aria-label"), /empty/);
  await page.cells("c3");
  assert.match(await page.cell("c3").getAttribute("aria-label"), /Red/);
});

test("against the computer there is no screen, and its moves are not listed", async (t) => {
  const page = await visit(t, await served("dark_hex"));
  await page.selectOption("#strength", "5");
  await page.selectOption("#seats [name=Blue]", "computer");
  await page.idle();
  await page.cells("c3");
  assert.deepEqual(await page.moves(), ["probe c3", "Blue moves in secret"]);
  assert.equal(await page.locator("[role=gridcell][aria-label*=Blue]").count(), 0);
  assert.equal(await page.text("message"), "The computer played: Blue moves in secret.");
});

test("the mines stay hidden until the game is over", async (t) => {
  const page = await visit(t, await served("minesweeper"));
  await page.cells("e5");
  assert.deepEqual(await page.moves(), ["dig e5", "chance moves in secret"]);
  const mines = page.locator("[role=gridcell][aria-label*=mine]");
  while (!/lost|solved/.test(await page.text("caption"))) {
    assert.equal(await mines.count(), 0);
    await page.locator("[role=gridcell].can").first().click();
    await page.idle();
  }
  assert.equal(await mines.count(), 10);
});
