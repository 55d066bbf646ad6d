"use strict";

const assert = require("node:assert");
const fs = require("node:fs");
const test = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

test("the grammar colours a script as VS Code would", async () => {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({ onigLib: oniguruma, loadGrammar: async () => require("./lagno.tmLanguage.json") });
  const grammar = await registry.loadGrammar("source.lagno");
  const scopes = new Map();
  let state = textmate.INITIAL;
  for (const line of ['setup """', "#@$.#", '"""', 'print "a {f(d3)} # b', "rule go { put B at c } # why", "score = 1"]) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    tokens.forEach((token) => scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1)));
    state = ruleStack;
  }
  const wanted = {
    "#@$.#": "string",
    "# b": "string",
    d3: "constant.numeric",
    go: "entity.name.function",
    put: "support.function",
    "# why": "comment",
    score: "source",
  };
  for (const [text, scope] of Object.entries(wanted)) {
    assert.ok(scopes.get(text)?.startsWith(scope), `${text} is ${scopes.get(text)}`);
  }
  const parser = fs.readFileSync(`${__dirname}/../../grammar/lagno.pest`, "utf8");
  for (const [, word] of parser.match(/^keyword = [^}]*/m)[0].matchAll(/"(\w+)"/g)) {
    assert.match(grammar.tokenizeLine(word, textmate.INITIAL).tokens[0].scopes.at(-1), /^(keyword|storage)/, word);
  }
});
