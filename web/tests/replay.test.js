import assert from "node:assert";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { LAGNO, folder, visit } from "./harness.js";

async function replay(t, script) {
  spawnSync(LAGNO, ["-e", script, "--html", `${folder}/a.html`]);
  const page = await visit(t, `file://${folder}/a.html`, { viewport: { width: 360, height: 700 } });
  const count = (selector) => page.locator(`#board ${selector}`).count();
  const look = async () => [await page.inputValue("#number"), await count(".cells > g"), (await page.text("detail")).split(":")[0], await page.text("output")].join("|");
  return Object.assign(page, { count, look });
}

test("it steps by buttons, keys, slider and number", async (t) => {
  const page = await replay(t, 'use lagno\nplace B at d3\ntry place B at a1\nprint "<b>"\nplay "c3"\nundo\nprint [1][5]');
  assert.equal(await page.look(), "5|5|failed|<b>\n");
  await page.click("#first");
  assert.deepEqual([await page.title(), await page.look()], ["lagno -e", "0|4||"]);
  const place = await page.locator("#next").boundingBox();
  await page.click("#next");
  assert.deepEqual([await page.look(), await page.count(".target"), await page.count(".changed")], ["1|5|d3|", 1, 2]);
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.look(), "2|5|skipped|");
  await page.fill("#slider", "3");
  assert.equal(await page.look(), "3|6|c3|<b>\n");
  await page.fill("#number", "4");
  await page.press("#number", "Enter");
  assert.equal(await page.count(".changed"), 2);
  await page.click("#next");
  assert.equal(await page.look(), "5|5|failed|<b>\n");
  assert.deepEqual([await page.locator("#next").boundingBox(), await page.evaluate(() => document.activeElement.id)], [place, "next"]);
  await page.selectOption("#speed", "100");
  await page.click("#first");
  await page.click("#play");
  await page.locator("#detail.failed").waitFor();
  assert.deepEqual([await page.evaluate(() => document.documentElement.scrollWidth), await page.locator("b").count()], [360, 0]);
});

test("a refusal is shown on the board that it met", async (t) => {
  const page = await replay(t, "use connect_four; drop 1 x7");
  assert.equal(await page.look(), "7|6|refused|");
});

test("a large board has legible coordinates, and zooms", async (t) => {
  const page = await replay(t, "board 40x40; piece X; put X at all");
  const height = async (selector) => (await page.locator(selector).first().boundingBox()).height;
  await page.click("#last");
  assert.ok((await height(".coordinates text")) >= 10);
  const small = await height("#board svg");
  await page.click("#zoom-in");
  assert.ok((await height("#board svg")) > 1.4 * small);
});

test("a `play` that fails part way names the player who is to move on the board shown", async (t) => {
  const page = await replay(t, 'use tic_tac_toe; play "b2 zz"');
  assert.deepEqual([await page.count(".cells > g"), await page.text("caption")], [1, "O to move"]);
});

test("a zoomed board follows the step", async (t) => {
  const page = await replay(t, "board 40x40; piece X; put X at a40; put X at an1");
  for (let n = 0; n < 4; n++) await page.click("#zoom-in");
  for (const button of ["#last", "#back"]) {
    await page.click(button);
    const [cell, room] = [await page.locator(".changed").boundingBox(), await page.locator("#board").boundingBox()];
    assert.ok(cell.x >= room.x && cell.x < room.x + room.width && cell.y >= room.y && cell.y < room.y + room.height, button);
  }
});
