// What CodeMirror knows of lagno. All but indenting comes from the engine's analysis.
import { Decoration, EditorState, EditorView, StateEffect, StateField } from "./codemirror.js";
import { autocompletion, hoverTooltip, indentOnInput, indentService } from "./codemirror.js";
import { make } from "./dom.js";

/**
 * @import { Extension } from "@codemirror/state"
 * @import { DecorationSet } from "@codemirror/view"
 * @import { Completion, Hover } from "./types.js"
 */

const INDENT = 2;

/** Each token's start, end and class. @type {import("@codemirror/state").StateEffectType<[number, number, string][]>} */
export const setColours = StateEffect.define();

/** Until the engine has looked again, the colours move with their text. @type {StateField<DecorationSet>} */
const colours = StateField.define({
  create: () => Decoration.none,
  update(old, { effects, changes }) {
    const tokens = effects.find((effect) => effect.is(setColours))?.value;
    if (!tokens) return old.map(changes);
    const mark = (/** @type {[number, number, string]} */ [from, to, kind]) => (from < to ? Decoration.mark({ class: kind }).range(from, to) : []);
    return Decoration.set(tokens.flatMap(mark), true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** @param {string} source @returns {string} With its texts emptied, and no comments. */
function withoutTexts(source) {
  return source.replace(/"(?:\\.|[^"\\\n])*"|#.*/g, (found) => (found.startsWith("#") ? "" : '""'));
}

/** As the last line with code on it; deeper after an opening bracket, and shallower at a closing one. */
const indentation = indentService.of((context, at) => {
  const line = context.lineAt(at, 1);
  let above = context.simulatedBreak === at ? context.lineAt(at, -1) : line.from ? context.lineAt(line.from - 1) : { text: "", from: 0 };
  while (!above.text.trim() && above.from) above = context.lineAt(above.from - 1);
  const code = withoutTexts(above.text);
  const steps = Number(/[{[(]\s*$/.test(code)) - Number(/^\s*[}\])]/.test(context.textAfterPos(at)));
  return Math.max(0, context.countColumn(above.text, Math.max(0, above.text.search(/\S/))) + steps * INDENT);
});

/** A `}` that is typed on a new line, above the one that was added for its block, goes to that one. */
const closing = EditorView.inputHandler.of((view, from, to, text) => {
  const { doc } = view.state;
  const line = doc.lineAt(from);
  if (text !== "}" || from !== to || line.text.trim() || line.number === doc.lines) return false;
  const next = doc.line(line.number + 1);
  const code = withoutTexts(doc.toString());
  if (next.text.trim() !== "}" || code.split("{").length !== code.split("}").length) return false;
  const selection = { anchor: line.from + next.text.trimEnd().length };
  view.dispatch({ changes: { from: line.from, to: next.from }, selection, userEvent: "input.type" });
  return true;
});

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "14px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--fixed)", lineHeight: "1.45" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--ink)" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--dim)" },
  ".cm-tooltip, .cm-panels": { borderColor: "var(--line)", background: "var(--page)", color: "var(--ink)" },
  ".cm-tooltip-hover": { maxWidth: "min(90vw, 640px)", maxHeight: "50vh", overflow: "auto" },
  ".cm-tooltip pre": { margin: "6px 8px", font: "13px/1.35 var(--fixed)", whiteSpace: "pre-wrap" },
  ".cm-textfield, .cm-button": { border: "1px solid var(--line)", background: "var(--card)", color: "inherit", fontSize: "14px" },
  ".cm-panel.cm-search [name=close]": { color: "inherit" },
  ".keyword, .type": { color: "var(--word)" },
  ".comment": { color: "var(--dim)" },
  ".text": { color: "var(--text)" },
  ".number, .piece, .state": { color: "var(--value)" },
  ".rule, .function, .file": { color: "var(--accent)" },
});

/**
 * @param {{complete: (at: number) => Promise<Completion | null>, hover: (at: number) => Promise<Hover | null>}} analyst
 * @returns {Extension}
 */
export function lagno({ complete, hover }) {
  /** @type {import("@codemirror/autocomplete").CompletionSource} */
  const offers = async (context) => {
    const isAfterSpace = Boolean(context.matchBefore(/\S $/));
    if (!context.explicit && !isAfterSpace && !context.matchBefore(/\p{L}[\p{L}\d_]*$/u)) return null;
    const found = await complete(context.pos);
    if (!found) return null;
    // A space brings up only the legal moves, or a list would open after every word.
    const wanted = found.offers.filter(([, kind]) => kind === "legal" || context.explicit || !isAfterSpace);
    const options = wanted.map(([label, , detail]) => ({ label, detail }));
    return options.length ? { from: found.from, options, validFor: /^[\p{L}\d_]*$/u } : null;
  };
  const tooltip = hoverTooltip(async (_, at) => {
    const found = await hover(at);
    const create = () => ({ dom: make("div", {}, ...(found?.parts ?? []).map((part) => make("pre", {}, part))) });
    return found && { pos: found.from, end: found.to, create };
  });
  const facts = { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", "{"] }, indentOnInput: /^\s*[}\])]$/ };
  return [
    EditorState.languageData.of(() => [facts]),
    // Enter ends a line unless an offer has been chosen with the arrows. Tab takes the first.
    autocompletion({ override: [offers], icons: false, selectOnOpen: false }),
    closing,
    colours,
    indentation,
    indentOnInput(),
    theme,
    tooltip,
  ];
}
