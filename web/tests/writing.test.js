// The editor, and the ways from it to a file.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { LAGNO, folder, hosted, served, visit } from "./harness.js";

const site = await hosted();

test("it indents, pairs brackets, keeps Tab, and undoes more than a character", async (t) => {
  const page = await visit(t, await served());
  await page.edit("# a\n");
  await page.waitForTimeout(600);
  await page.keyboard.type("repeat 2 {\nprint 1");
  assert.equal(await page.source(), "# a\nrepeat 2 {\n  print 1\n}");
  await page.keyboard.press("Tab");
  assert.equal(await page.source(), "# a\nrepeat 2 {\n  print 1  \n}");
  await page.keyboard.press("Control+z");
  assert.ok(!(await page.source()).includes("print"));
  await page.edit("# a\n");
  await page.keyboard.type("repeat 2 {\nprint 1\n}\nprint 2");
  assert.equal(await page.source(), "# a\nrepeat 2 {\n  print 1\n}\nprint 2");
  await page.keyboard.press("Control+f");
  await page.locator(".cm-search").waitFor();
});

for (const [engine, address] of Object.entries({ served, wasm: () => site })) {
  test(`${engine}: it completes, explains and formats`, async (t) => {
    const page = await visit(t, await address());
    await page.edit("use lagno\nlet  total=1\nplace B at d3\nprint ");
    await page.keyboard.type("tot");
    await page.getByRole("option", { name: "total" }).waitFor();
    await page.waitForTimeout(150);
    await page.keyboard.press("Tab");
    await page.button("Format");
    await page.editor.getByText("let total = 1").waitFor();
    assert.equal(await page.source(), "use lagno\nlet total = 1\nplace B at d3\nprint total\n");
    await page.editor.getByText("place", { exact: true }).hover();
    assert.match(await page.textContent(".cm-tooltip-hover"), /\[B\]/);
  });

  test(`${engine}: an endless script holds up neither edits nor the link`, async (t) => {
    const page = await visit(t, await address());
    await page.replace("while true { }\n");
    await page.locator("#stop").waitFor();
    if (engine === "wasm") {
      await page.click("#share");
      await page.getByText("It holds the script", { exact: false }).waitFor({ timeout: 5000 });
    }
    await page.replace("use hex\n");
    await page.cell("k11").waitFor({ timeout: 8000 });
  });
}

test("every error and warning has its place", async (t) => {
  fs.writeFileSync(`${folder}/used.grid`, "board 2x2\nprint 1 / 0\n");
  const page = await visit(t, await served());
  const game = "board 2x2\npiece X\nrule place (c in empty) { put X at c }\n";
  for (const [script, words] of [
    [game.replace("put X", "require 1 / count(X) > 0; put X"), /^Line 3: 1 is divided by zero/],
    [`${game}win when 1 / count(X) > 0\n`, /^Line 4: 1 is divided by zero/],
    [game.replace("put X", "picked [a1][1]; put X"), /^Line 3: /],
    ['# a\nuse "used.grid"\n', /^Line 2: used.grid:2: 1 is divided by zero/],
    [`${game}print z9 in X\n`, /^Line 4: .*z9/],
  ]) {
    await page.edit(script);
    await page.locator("#errors button").filter({ hasText: words }).waitFor();
    assert.equal(await page.locator(".cm-lint-marker").count(), 1);
  }
});

test("a new game starts from the template, and Ctrl+S makes its file", async (t) => {
  const page = await visit(t, await served("fresh.grid"));
  await page.cells("b2");
  assert.deepEqual([await page.moves(), await page.isVisible("#unmade"), fs.existsSync(`${folder}/fresh.grid`)], [["place b2"], true, false]);
  await page.editor.click();
  await page.key("Control+s");
  assert.deepEqual([fs.readFileSync(`${folder}/fresh.grid`, "utf8"), await page.isVisible("#unmade")], [await page.source(), false]);
  await page.choose("go");
  await page.button("New game");
  assert.deepEqual([await page.inputValue("#games"), await page.locator("[role=gridcell]").count()], ["new.grid", 16]);
});

test("a saved test passes elsewhere, and is not saved without the latest edits", async (t) => {
  fs.mkdirSync(`${folder}/own`);
  fs.writeFileSync(`${folder}/own/rules.grid`, "use tic_tac_toe\n");
  fs.writeFileSync(`${folder}/own/a.grid`, 'use "rules.grid"\ntest "nine cells" { expect count(all) == 9 }\n');
  const page = await visit(t, await served("own/a.grid", "--set", "size=4"));
  await page.cells("d4");
  const [download] = await Promise.all([page.waitForEvent("download"), page.button("Save as a test")]);
  assert.match(await page.text("message"), /leaves out .*nine cells/);
  await download.saveAs(`${folder}/elsewhere.grid`);
  assert.match(String(execFileSync(LAGNO, ["test", `${folder}/elsewhere.grid`])), /a saved play\n\n1 passed/);
  await page.edit('use "rules.grid"\nprint nope\n');
  await page.button("Save as a test");
  assert.match(await page.text("message"), /No test is saved/);
});

test("a link of the last release opens", async (t) => {
  const fragment =
    "1eJw1i0EKgzAQRa8S_jqULlzlBj1BCyIyJKMM1UQyk02Ddy9Suns83uvItDMCTOJsFGcrfFurJHgoG0KHyucKBpwenK0KK8LYEUu6_LFRZPdyZC4N8GiZ9M0JYaFN-Zw8YtmPZlwRxsljadYq_1iNcnpkRbh7iD5JTPL6X7_Q4zQY";
  const page = await visit(t, `${site}#${fragment}`);
  assert.deepEqual([await page.inputValue("#games"), await page.moves()], ["tic_tac_toe.grid", ["place X at d4"]]);
});

test("drafts that wait to be sent go together", async (t) => {
  const page = await visit(t, await served());
  const exchanges = await page.evaluate(async () => {
    const drafts = new (await import("./drafts.js")).Drafts();
    return new Set(Array.from({ length: 100 }, () => drafts.sync())).size;
  });
  assert.equal(exchanges, 1);
});
