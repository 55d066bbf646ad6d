// The editor of the script, with its mistakes in place and in a list.
import { byId } from "./board.js";
import * as cm from "./codemirror.js";
import { make, tell } from "./dom.js";
import { Engine } from "./engine.js";
import { lagno, setColours } from "./language.js";

/**
 * @import { Diagnostic, Mistake } from "./types.js"
 * @import { Command } from "@codemirror/view"
 */

/** A longer script has no colours. */
const MOST_COLOURED = 300_000;
/** How long after the last key the text is analysed, in milliseconds. */
const PAUSE = 150;

/** Takes an offer, or else indents. @type {Command} */
function tab(view) {
  if (cm.selectedCompletionIndex(view.state) === null) cm.moveCompletionSelection(true)(view);
  if (cm.acceptCompletion(view)) return true;
  if (!view.state.selection.main.empty) return cm.indentMore(view);
  view.dispatch(view.state.replaceSelection("  "), { scrollIntoView: true, userEvent: "input.type" });
  return true;
}

export class Source {
  #analyst = new Engine("analyse");
  /** Under the page's policy, CodeMirror can add its styles only to a shadow root. */
  #view = new cm.EditorView({ parent: byId("editor").attachShadow({ mode: "open" }), extensions: cm.EditorView.editable.of(false) });
  /** Those of checking the text. @type {Mistake[]} */
  #mistakes = [];
  /** Those of running it. @type {Mistake[]} */
  #failures = [];
  #timer = 0;
  #isShowing = false;
  #page;

  /** @param {{name: () => string, edited: (text: string) => void, save: () => void}} page */
  constructor(page) {
    this.#page = page;
    byId("format").onclick = () => this.#format();
    document.addEventListener("keydown", (event) => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
      event.preventDefault();
      page.save();
    });
  }

  /** @param {string} doc Another game's, which undo does not go back from. */
  open(doc) {
    const keys = [
      { key: "Tab", run: tab, shift: cm.indentLess },
      { key: "Shift-Alt-f", run: () => Boolean(this.#format()) },
    ];
    const extensions = [
      lagno({ complete: (at) => this.#ask({ ask: "complete", at }), hover: (at) => this.#ask({ ask: "hover", at }) }),
      cm.keymap.of([...keys, ...cm.closeBracketsKeymap, ...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap]),
      [cm.history(), cm.lineNumbers(), cm.lintGutter(), cm.search({ top: true }), cm.highlightSelectionMatches()],
      [cm.bracketMatching(), cm.closeBrackets(), cm.EditorView.lineWrapping, cm.EditorState.tabSize.of(2)],
      cm.EditorView.contentAttributes.of({ "aria-label": "The script. Escape and then Tab leaves it." }),
      cm.EditorView.updateListener.of((update) => update.docChanged && this.#changed(update.changes)),
    ];
    this.#view.setState(cm.EditorState.create({ doc, extensions }));
    [this.#mistakes, this.#failures] = [[], []];
    this.#list();
  }

  /** @param {string} text Only the part that differs is replaced, so that the cursor stays. */
  show(text) {
    const old = this.#view.state.doc.toString();
    let [from, rest] = [0, 0];
    while (from < old.length && old[from] === text[from]) from++;
    while (from + rest < Math.min(old.length, text.length) && old.at(-rest - 1) === text.at(-rest - 1)) rest++;
    this.#isShowing = true;
    if (old !== text) this.#view.dispatch({ changes: { from, to: old.length - rest, insert: text.slice(from, text.length - rest) } });
    this.#isShowing = false;
  }

  async analyse() {
    clearTimeout(this.#timer);
    const analysis = await this.#ask({ ask: "analyse" });
    if (!analysis) return;
    if (this.#view.state.doc.length <= MOST_COLOURED) this.#view.dispatch({ effects: setColours.of(analysis.colours) });
    this.#mistakes = analysis.mistakes;
    this.#list();
  }

  /** @param {Diagnostic[]} failures Those that running the script has met. */
  blame(failures) {
    const { doc } = this.#view.state;
    this.#failures = failures.map(({ code, isError, place, origin, message, help }) => {
      const [number, column, length] = place ?? [1, 1, 0];
      const line = doc.line(Math.min(number, doc.lines));
      const offset = (/** @type {number} */ count) => line.from + [...line.text].slice(0, count).join("").length;
      // The help for these names flags, and the page has none.
      const advice = ["interrupted", "out_of_budget"].includes(code) ? "" : `\nhelp: ${help}`;
      const words = `${origin ? `${origin}: ` : ""}${message}${advice}`;
      return { from: offset(column - 1), to: offset(column - 1 + length), isError, message: words, fix: null };
    });
    this.#list();
  }

  /** @param {import("@codemirror/state").ChangeSet} changes */
  #changed(changes) {
    const moved = (/** @type {Mistake} */ one) => {
      const from = changes.mapPos(one.from);
      return { ...one, from, to: Math.max(from, changes.mapPos(one.to)) };
    };
    [this.#mistakes, this.#failures] = [this.#mistakes.map(moved), []];
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.analyse(), PAUSE);
    if (!this.#isShowing) this.#page.edited(this.#view.state.doc.toString());
  }

  /**
   * @template {Extract<import("./types.js").Ask, {ask: "analyse" | "complete" | "hover" | "format"}>} Asked
   * @param {Asked} request
   * @returns {Promise<import("./engine.js").Answers[Asked["ask"]] | null>} Null if the text has changed meanwhile, or there is no answer.
   */
  async #ask(request) {
    const { doc } = this.#view.state;
    const script = { name: this.#page.name(), source: doc.toString(), set: {}, stamp: "" };
    const answer = await this.#analyst.ask(/** @type {any} */ ({ ...request, script })).catch(() => null);
    return doc === this.#view.state.doc ? /** @type {any} */ (answer) : null;
  }

  async #format() {
    const changes = await this.#ask({ ask: "format" });
    if (changes) this.#view.dispatch({ changes, userEvent: "format" });
    else tell("The script cannot be formatted until it parses.", "skipped");
  }

  #list() {
    // A script that does not check fails to run for the same reasons.
    const failures = this.#mistakes.some((one) => one.isError) ? [] : this.#failures;
    const isNew = (/** @type {Mistake} */ one, /** @type {number} */ n, /** @type {Mistake[]} */ all) =>
      all.findIndex((other) => other.from === one.from && other.message.split("\n")[0] === one.message.split("\n")[0]) === n;
    const all = [...this.#mistakes, ...failures].filter(isNew);
    this.#view.dispatch(cm.setDiagnostics(this.#view.state, all.map(marked)));
    byId("errors").replaceChildren(...all.map((one) => this.#listed(one)));
  }

  /** @param {Mistake} mistake @returns {HTMLElement} A button that goes to it. */
  #listed({ from, to, isError, message }) {
    const onclick = () => {
      const within = (/** @type {number} */ at) => Math.min(at, this.#view.state.doc.length);
      this.#view.dispatch({ selection: { anchor: within(from), head: within(to) }, scrollIntoView: true });
      this.#view.focus();
    };
    const text = `Line ${this.#view.state.doc.lineAt(from).number}: ${message}`;
    return make("button", { onclick, className: isError ? "" : "warning" }, text);
  }
}

/** @param {Mistake} mistake @returns {import("@codemirror/lint").Diagnostic} */
function marked({ from, to, isError, message, fix }) {
  /** @type {import("@codemirror/lint").Action[]} */
  const actions = fix ? [{ name: `Change to ${fix}`, apply: (view, start, end) => view.dispatch({ changes: { from: start, to: end, insert: fix } }) }] : [];
  return { from, to, severity: isError ? "error" : "warning", message, actions };
}
