import assert from "node:assert";
import fs from "node:fs";
import { test } from "node:test";
import { folder, hosted, served, visit } from "./harness.js";

const PACK = `board 3x1
layer digit = 0
unknown digit in 1..12
constraint {
  require digit[b1] == digit[a1] + 1 else "b1 is one more than a1"
  require digit[c1] == 2 * digit[b1] else "c1 is twice b1"
}
level "small" { digit[a1] = 1 }
level "large" { digit[a1] = 5 }
`;

test("numbers are entered by tap and key, changed, checked and hinted at", async (t) => {
  fs.writeFileSync(`${folder}/pack.grid`, PACK);
  const page = await visit(t, await served("pack.grid"));
  await page.cells("a1");
  assert.match(await page.text("message"), /a1 has its `digit` already/);
  await page.cells("b1");
  await page.button("2");

  await page.cells("c1");
  await page.key("5");
  assert.match(await page.text("message"), /c1 is twice b1/);
  await page.button("Hint");
  assert.match(await page.text("message"), /there is a mistake at c1/);
  await page.key("Backspace");
  await page.button("Hint");
  await page.button("set digit at c1 to 4");
  assert.equal(await page.text("caption"), "solved");

  await page.button("Next level");
  assert.deepEqual([await page.inputValue("#levels"), await page.moves()], ["2", []]);
  await page.cells("b1");
  await page.key("6");
  await page.cells("c1");
  await page.key("1");
  await page.key("2");
  assert.equal(await page.text("caption"), "solved");
  assert.ok(await page.isHidden("#next-level"));
});

test("a fence or a mark is put and taken back by the same tap", async (t) => {
  const page = await visit(t, await served("slitherlink", "--level", "2"));
  assert.equal(await page.inputValue("#levels"), "2");
  for (let n = 0; n < 2; n++) await page.side("b1 B");
  assert.deepEqual(await page.moves(), ["set loop at b1 toward B", "clear loop from b1 toward B"]);
  await page.choose("nonogram");
  await page.cells("d4", "d4");
  assert.deepEqual(await page.moves(), ["set ink at d4", "clear ink from d4"]);
});

test("a link carries the pack and the level, and the solver runs in the browser", async (t) => {
  const page = await visit(t, await hosted());
  await page.edit(PACK);
  await page.selectOption("#levels", "2");
  await page.idle();
  const other = await visit(t, page.url());
  await other.button("Hint");
  assert.match(await other.text("message"), /Every solution has: set digit at b1 to 6/);
});
