import assert from "node:assert";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import zlib from "node:zlib";
import { LAGNO, folder, hosted, served, visit } from "./harness.js";

const SMALL = `option size = 3
board size by size
piece X, O
players X, O
rule place (c in empty) { put me at c }
win when line(me, 3)
`;

const site = await hosted();
const link = (game, url = site) =>
  `${url}#1${zlib.deflateSync(JSON.stringify({ name: "a.grid", set: {}, entries: [], computer: [], ...game })).toString("base64url")}`;

async function slide(page, times) {
  for (let n = 0; n < times; n++) await page.button(await page.textContent("#choices [aria-disabled=false]"));
}

test("a game with no board shows none", async (t) => {
  const source = "piece X, O\nplayers X, O\nstate pile = 5\nrule take (n in 1..2) { pile -= n }\nwin when pile <= 0\n";
  const page = await visit(t, link({ source }));
  await page.button("take 2");
  assert.deepEqual(await page.moves(), ["take 2"]);
  assert.ok(await page.locator("#board svg").isHidden());
});

for (const [engine, address] of Object.entries({ served, wasm: () => site })) {
  test(`${engine}: cells are clicked in slot order, and a refusal says why`, async (t) => {
    const page = await visit(t, await address());
    assert.equal(await page.locator("#board .legal").count(), 4);
    await page.cells("c3");
    assert.match(await page.text("message"), /flips nothing/);
    assert.ok(await page.locator("#board .blamed").count());
    await page.cells("d3");
    assert.deepEqual([await page.moves(), await page.text("caption")], [["place B at d3"], "W to move; B 4, W 1"]);
    await page.choose("amazons");
    await page.cells("a4", "d1", "d7", "d1");
    assert.deepEqual(await page.moves(), ["move d1 to d7 shoot d1"]);
    await page.choose("chess");
    await page.cells("e2", "e5");
    assert.match(await page.text("message"), /e5/);
    await page.enter('fen("8/P6k/8/8/8/8/8/K7 w - -")');
    await page.cells("a7", "a8");
    await page.button("promote a7 to a8 as white_queen");
    assert.match((await page.moves())[1], /^promote a7 to a8 .*queen/);
  });

  test(`${engine}: other slots take buttons, keys and swipes, and chance is drawn`, async (t) => {
    const page = await visit(t, await address());
    await page.choose("connect_four");
    await page.cells("d6");
    assert.deepEqual(await page.moves(), ["drop 4"]);
    await page.choose("go");
    await page.button("pass");
    await page.button("pass");
    assert.match(await page.text("caption"), /has won/);
    await page.choose("peg_solitaire");
    await page.cells("d2");
    await page.key("ArrowUp");
    assert.deepEqual(await page.moves(), ["jump d2 T"]);
    await page.cells("b3", "d3");
    assert.equal((await page.moves())[1], "jump b3 R");
    await page.choose("twenty48");
    assert.equal((await page.moves()).length, 2);
    const [, label] = (await page.textContent("#choices [aria-disabled=false]")).split(" slide ");
    const [dx, dy] = { L: [-80, 0], R: [80, 0], T: [0, -80], B: [0, 80] }[label];
    await page.mouse.move(300, 300);
    await page.mouse.down();
    await page.mouse.move(300 + dx, 300 + dy);
    await page.mouse.up();
    await page.idle();
    assert.match((await page.moves()).slice(2).join(), new RegExp(`^slide ${label},spawn`));
    await page.button("Undo");
    assert.equal((await page.moves()).length, 2);
  });

  test(`${engine}: the keyboard alone plays, and the computer answers and can be stopped`, async (t) => {
    const page = await visit(t, await address());
    await page.choose("tic_tac_toe");
    await page.selectOption("#strength", "5");
    await page.selectOption("#seats [name=O]", "computer");
    await page.cell("a3").focus();
    for (const key of ["ArrowDown", "ArrowRight", "Enter"]) await page.key(key);
    const moves = await page.moves();
    assert.deepEqual([moves[0], moves.length], ["place X at b2", 2]);
    await page.button("Undo");
    assert.deepEqual(await page.moves(), []);
    await page.button("Redo");
    assert.deepEqual(await page.moves(), moves);
    await page.button("Hint");
    assert.equal(await page.locator("#board .hinted").count(), 1);
    await page.choose("go");
    await page.selectOption("#strength", "5000");
    await page.selectOption("#seats [name=B]", "computer");
    await page.button("Stop");
    assert.deepEqual([await page.moves(), await page.isVisible("#resume")], [[], true]);
  });

  test(`${engine}: a puzzle's solution can be followed`, async (t) => {
    const page = await visit(t, await address());
    await page.choose("sokoban");
    await page.button("Solve");
    while (await page.isVisible("#advised")) await page.button(await page.text("advised"));
    assert.equal(await page.text("caption"), "solved");
  });

  test(`${engine}: an edit replays the moves, survives a reload, and stays text`, async (t) => {
    const page = await visit(t, await address());
    await page.edit(SMALL);
    await page.cells("a1", "c3");
    await page.edit(SMALL.replace("put me", 'require c != c3 else "<img src=x>"; put me'));
    assert.match(await page.text("message"), /no longer legal: <img src=x>/);
    assert.deepEqual(await page.moves(), ["place a1"]);
    await page.reload();
    await page.idle();
    await page.edit(SMALL);
    assert.equal((await page.moves()).length, 2);
    await page.edit(SMALL.replace("line", "lime"));
    assert.deepEqual(await page.locator(".cm-lintRange-error").allTextContents(), ["lime"]);
    await page.reload();
    await page.idle();
    await page.cells("b1");
    await page.edit(`${SMALL}style X "<"\n`);
    await page.fill("#options [name=size]", "4");
    await page.key("Tab");
    await page.reload();
    await page.idle();
    assert.deepEqual([(await page.moves()).length, await page.locator("[role=gridcell]").count()], [3, 16]);
    await page.enter('"<b>{count(X)}"');
    assert.match(await page.text("output"), /<b>2/);
    assert.equal(await page.locator("img, b").count(), 0);

    const [download] = await Promise.all([page.waitForEvent("download"), page.button("Save as a test")]);
    await download.saveAs(`${folder}/${engine}.grid`);
    assert.match(String(execFileSync(LAGNO, ["test", `${folder}/${engine}.grid`])), /a saved play\n\n1 passed/);
  });

  test(`${engine}: moves that an edit makes illegal outlast the computer, chance and questions`, async (t) => {
    const page = await visit(t, await address());
    await page.edit(SMALL);
    await page.cells("a1", "c3", "b1", "c2");
    await page.selectOption("#strength", "5");
    await page.selectOption("#seats [name=O]", "computer");
    const moves = await page.moves();
    await page.edit(SMALL.replace("put me", "require c != c3; put me"));
    assert.match(await page.text("message"), /no longer legal/);
    await page.button("Let the computer move");
    await page.enter("let n = count(moves())");
    await page.enter("why place c3");
    await page.refresh();
    await page.edit(SMALL);
    assert.deepEqual(await page.moves(), moves);

    await page.choose("twenty48");
    await slide(page, 3);
    const [rules, slides] = [await page.source(), await page.moves()];
    await page.edit(rules.replaceAll("spawn", "spaw"));
    assert.match((await page.moves())[0], /^spaw /);
    await page.edit(rules);
    assert.deepEqual(await page.moves(), slides);
  });

  test(`${engine}: a restart can be redone until the user moves, and a game that is left is kept`, async (t) => {
    const page = await visit(t, await address());
    await page.choose("twenty48");
    await slide(page, 2);
    const moves = await page.moves();
    await page.button("Restart");
    await page.button("Restart");
    assert.equal((await page.moves()).length, 2);
    await page.choose("chess");
    await page.cells("e2", "e4");
    await page.refresh();
    await page.choose("twenty48");
    await page.button("Redo");
    await page.button("Redo");
    assert.deepEqual(await page.moves(), moves);
    await page.button("Restart");
    await slide(page, 1);
    assert.equal(await page.locator("#moves .undone").count(), 0);
    await page.choose("chess");
    assert.equal((await page.moves()).length, 1);
  });

  test(`${engine}: a linked game can be left, and takes the place of no other`, async (t) => {
    const url = await address();
    const page = await visit(t, link({ source: SMALL, entries: [{ code: "place b2" }] }, url));
    await page.cells("a1");
    await page.choose("lagno");
    await page.cells("d3");
    await page.goto(link({ name: "lagno.grid", entries: [{ code: "place B at c4" }] }, url));
    await page.getByText("place B at c4").waitFor();
    await page.idle();
    await page.refresh();
    await page.choose("a");
    assert.deepEqual([await page.source(), await page.moves()], [SMALL, ["place b2", "place a1"]]);
    await page.choose("lagno");
    assert.deepEqual(await page.moves(), ["place B at d3"]);
  });

  test(`${engine}: every game of the library opens, and fits a phone`, async (t) => {
    const page = await visit(t, await address(), { viewport: { width: 360, height: 700 }, hasTouch: true });
    for (const game of await page.locator("#games option").allTextContents()) {
      await page.choose(game);
      assert.ok((await page.locator("#board .can, #choices button").count()), game);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, game);
    }
  });
}

test("a link carries the script and the moves to another browser", async (t) => {
  const page = await visit(t, site);
  await page.edit(SMALL);
  await page.cells("b2");
  await page.button("Copy link");
  const friend = await visit(t, page.url());
  assert.deepEqual([await friend.source(), await friend.moves()], [SMALL, ["place b2"]]);

  await page.edit("use go\n");
  await page.goto(friend.url());
  await page.cell("b2").and(page.locator("[aria-label*=X]")).waitFor();
  await page.edit(`${SMALL}# more\n`);
  await page.choose("lagno");
  assert.equal(await page.source(), "use go\n");
});

test("an endless, huge or damaged link is stopped with a message", async (t) => {
  for (const [url, message] of [
    [link({ source: "while true { }" }), /more than 10 s/],
    [link({ source: "var xs = [1]; while true { xs += xs }" }), /memory/],
    [link({ source: "board 4294967297 by 1" }), /board size/],
    [link({ source: "print [1][4294967296]" }), /4294967296/],
    [link({ source: " ".repeat(5 << 20) }), /too large/],
    [link({ source: SMALL }).slice(0, -9), /damaged/],
  ]) {
    const page = await visit(t, url);
    assert.match((await page.text("errors")) + (await page.text("message")), message);
    await page.choose("king");
    assert.equal(await page.locator("[role=gridcell]").count(), 64);
  }
});

test("the served file is followed, and written only when asked", async (t) => {
  fs.mkdirSync(`${folder}/own`);
  const [file, text] = [`${folder}/own/a.grid`, 'use "b.grid"\r\n'];
  fs.writeFileSync(file, text);
  fs.writeFileSync(`${folder}/own/b.grid`, SMALL);
  const page = await visit(t, await served("own/a.grid"));
  await page.cells("a1");
  fs.writeFileSync(`${folder}/own/b.grid`, SMALL.replace("= 3", "= 5"));
  await page.cell("e5").waitFor();
  fs.writeFileSync(file, 'use "b.grid" with size = 6\r\n');
  await page.cell("f6").waitFor();
  await page.edit("use king\n");
  assert.match(fs.readFileSync(file, "utf8"), /size = 6/);
  fs.writeFileSync(file, 'use "b.grid" with size = 6\r\n# more\r\n');
  await page.getByText("The file has changed").waitFor();
  await page.button("Save");
  assert.equal(fs.readFileSync(file, "utf8"), "use king\r\n# more\r\n");
});
