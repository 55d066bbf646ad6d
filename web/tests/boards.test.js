import assert from "node:assert";
import { test } from "node:test";
import { served, visit } from "./harness.js";

test("a fence is placed by picking the side, and a state is a table", async (t) => {
  const page = await visit(t, await served("quoridor"));
  await page.side("e1 T");
  assert.deepEqual(await page.moves(), ["build e1 T"]);
  assert.deepEqual(await page.locator("#table tr:last-child > *").allTextContents(), ["stock", "9", "10"]);
  await page.side("f1 T");
  assert.match(await page.text("message"), /a wall lies between f1 and f2/);
  await page.cells("e8");
  await page.side("a9 R");
  assert.deepEqual((await page.moves()).slice(1), ["step e8", "build a8 R"]);
  await page.choose("dots_and_boxes");
  await page.side("b1 B");
  assert.deepEqual(await page.moves(), ["draw b2 T"]);
});

test("holes take no clicks, and the arrows pass over them", async (t) => {
  const page = await visit(t, await served("morris"));
  assert.equal(await page.locator("[role=gridcell]").count(), 24);
  await page.cell("a7").focus();
  for (const key of ["ArrowRight", "ArrowDown", "Enter"]) await page.key(key);
  assert.deepEqual(await page.moves(), ["place d6"]);
});

test("among hexagons, a direction is picked by the cell that it leads to", async (t) => {
  const page = await visit(t, await served("abalone"));
  assert.equal(await page.locator("[role=gridcell]").count(), 61);
  await page.cells("c7", "d6");
  assert.deepEqual(await page.moves(), ["move c7 RT"]);
});

test("a set is picked in any order, and a direction follows a path", async (t) => {
  const page = await visit(t, await served());
  await page.edit('board 3x2\npiece X\nrule lay (area in placements("##/#", empty)) { put X at area }\n');
  await page.cells("b2", "c1", "c1", "a1", "c2");
  assert.match(await page.text("message"), /No legal move covers b2, a1, c2/);
  await page.cells("a2");
  assert.deepEqual(await page.moves(), ["lay [a2, b2, a1]"]);
  await page.button("Restart");
  await page.edit("board 5x1 paths [[a1, d1, e1]]\npiece X\nput X at a1\nrule go (a in X) (d in around) { shift a by d }\n");
  await page.cells("a1", "d1");
  assert.deepEqual(await page.moves(), ["go a1 R"]);
});

test("a slot with one value is filled in, and a slide is picked by where it ends", async (t) => {
  const page = await visit(t, await served());
  await page.edit("board 5x2\npiece X\nput X at a1\nrule go (a in X) (n in 1..1) (d in [R, T]) { shift a along d }\n");
  await page.cells("a1", "e1");
  assert.deepEqual(await page.moves(), ["go a1 1 R"]);
});
