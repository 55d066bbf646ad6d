// Keeps the text of the open game in step with its drafts and its file, so that no edit is lost.
import { byId, enable } from "./board.js";
import { askAboutConflicts } from "./conflicts.js";
import { make, tell } from "./dom.js";
import { Drafts } from "./drafts.js";
import { isServed } from "./engine.js";
import { ServedFile, agreed } from "./file.js";
import { Tab } from "./tab.js";

/**
 * @import { Draft } from "./drafts.js"
 * @import { Game, Saved } from "./game.js"
 * @import { LibraryGame } from "./types.js"
 */

/**
 * @typedef {object} Page
 * @property {() => Game} game The one that is open.
 * @property {(text: string) => void} showSource
 * @property {(job: () => Promise<void>) => Promise<void>} later
 * @property {() => Promise<void>} load
 * @property {() => void} abandonLoad
 * @property {(saved: Saved) => Promise<void>} open
 */

/** How often the file and the drafts are looked at, in milliseconds. */
const PERIOD = 500;

export class Edits {
  drafts = new Drafts();
  file = new ServedFile();
  tab = new Tab();
  /** By the names of their files. @type {Map<string, LibraryGame>} */
  library = new Map();
  /** What a new game starts from. */
  template = "";
  /** What the list of other drafts was last drawn from. */
  #shownOthers = "";
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  async start() {
    if (isServed) await this.file.read();
    await this.drafts.start((name) => this.pathOf(name));
    setTimeout(() => this.#follow(), PERIOD);
  }

  /** @param {string} name @returns {string | undefined} The file of the game with that name. */
  pathOf(name) {
    return name === this.file.name ? this.file.path : undefined;
  }

  /** @param {string} name @returns {string} Its text as the file or the library has it. */
  originalOf(name) {
    return this.pathOf(name) ? this.file.source : (this.library.get(name)?.source ?? "");
  }

  /** @param {string} name @returns {Saved} The game as this tab left it, or else a new one with its latest edits. */
  resumed(name) {
    const [draft] = this.drafts.of(name);
    const { set, level } = name === this.file.name ? this.file : { set: {}, level: undefined };
    const opening = this.pathOf(name) || draft ? null : this.library.get(name)?.opening;
    const entries = opening ? [{ code: opening, unasked: true }] : [];
    const text = this.pathOf(name) && this.file.isNew && !draft ? { source: this.template, base: "" } : { source: draft?.text, base: draft?.base };
    return this.tab.games.get(name) ?? { name, ...text, set, level, entries, computer: [] };
  }

  /** @returns {Saved} The template, under a name that is free. */
  newGame() {
    const isTaken = (/** @type {string} */ name) => name === this.file.name || this.tab.games.has(name) || this.drafts.of(name).length;
    let name = "new.grid";
    for (let n = 2; isTaken(name); n++) name = `new-${n}.grid`;
    return { name, source: this.template, set: {}, entries: [], computer: [] };
  }

  /**
   * A link's game takes another name if it would take the place of the user's own, or be saved over another file.
   * @param {Saved} linked
   * @returns {Saved}
   */
  besideOwn(linked) {
    const text = linked.source ?? this.originalOf(linked.name);
    const moves = (/** @type {Saved} */ { entries, future = [] }) => [...entries, ...future].map((entry) => entry.code).join("\n");
    const isFree = (/** @type {string} */ name) => {
      if (this.pathOf(name)) return name === linked.name && (linked.path ?? this.file.path) === this.file.path;
      const own = this.resumed(name);
      const hasOtherText = own.source !== undefined && own.source !== text;
      const hasOtherMoves = [...own.entries, ...(own.future ?? [])].some((entry) => !entry.unasked) && moves(own) !== moves(linked);
      const isDraft = !this.tab.games.has(name) && this.drafts.of(name).some((draft) => draft.text === text);
      return !hasOtherMoves && (!hasOtherText || isDraft);
    };
    let name = linked.name;
    for (let n = 2; !isFree(name); n++) name = linked.name.replace(/(\.grid)?$/, `-${n}.grid`);
    return name === linked.name ? linked : { ...linked, name, source: text };
  }

  keep() {
    const game = this.#page.game();
    this.drafts.keep(game);
    this.tab.keep(game.saved);
    this.drafts.sync().then(() => this.show());
  }

  /**
   * @param {string} text
   * @param {string | null} original What it is an edit of.
   */
  rewrite(text, original) {
    Object.assign(this.#page.game(), { source: text, original });
    this.#page.showSource(text);
    this.keep();
  }

  /** Takes the file's text, unless there are edits here that it lacks. */
  async catchUp() {
    const [game, file] = [this.#page.game(), this.file];
    if (!game.path || game.original === file.source) return;
    const text = game.source;
    if (game.isEdited && !(await file.holds(game.original, text))) return;
    if (game.source === text) this.rewrite(file.source, file.source);
  }

  /** Looks for changes to the file and the drafts, which an editor or another tab may make at any time. */
  async #follow() {
    await this.drafts.sync();
    const { draft } = this.#page.game();
    // Another tab has edited or discarded what this one still shows.
    if (draft && !this.drafts.all.some((other) => other.id === draft.id)) this.keep();
    this.show();
    const complain = (/** @type {Error} */ error) => void (byId("message").textContent === error.message || tell(error.message, "skipped"));
    if (isServed && (await this.file.hasChanged().catch(complain))) {
      this.#page.abandonLoad();
      await this.#page.later(async () => {
        await this.file.read();
        await this.catchUp();
        await this.#page.load();
      });
    }
    setTimeout(() => this.#follow(), PERIOD);
  }

  /**
   * Brings the file's changes into the edits, and asks about any conflicts.
   * @param {{saves: boolean}} how Whether the result is then written.
   */
  async merge({ saves }) {
    const [game, file] = [this.#page.game(), this.file];
    // Another game may have been opened while this waited for its turn.
    if (!game.path) return;
    await file.read();
    for (;;) {
      const [ours, theirs] = [game.source, file.source];
      const parts = await file.merge(game.original, ours);
      if (game.source !== ours) continue;
      const text = agreed(parts);
      if (text === null) {
        return askAboutConflicts(parts, saves ? "Save these" : "Merge these", (chosen) => {
          if (this.#page.game() === game && game.source === ours) this.rewrite(chosen, theirs);
          this.#page.later(() => this.merge({ saves }));
        });
      }
      const isMerged = text !== ours;
      this.rewrite(text, theirs);
      if (saves && !(await file.write(text))) continue;
      // More may have been typed meanwhile.
      if (saves) this.rewrite(game.source, text);
      await this.drafts.sync();
      this.show();
      if (game.source !== game.script?.source) await this.#page.load();
      if (saves) tell(`Saved ${game.name}${isMerged ? ", merged with the changes made to the file" : ""}.`, "dim");
      return;
    }
  }

  show() {
    const game = this.#page.game();
    const isNew = Boolean(game.path) && this.file.isNew;
    const hasOriginal = !isNew && (Boolean(game.path) || this.library.has(game.name));
    byId("name").textContent = `${game.name}${game.isEdited && hasOriginal ? " (edited)" : ""}`;
    byId("revert").hidden = isNew || !game.isEdited || !(hasOriginal || game.draft);
    byId("save").hidden = !game.path;
    enable("save", game.isEdited || isNew);
    byId("unmade").hidden = !isNew;
    byId("behind").hidden = !game.path || !game.isEdited || game.original === this.file.source;
    const danger = this.drafts.danger && `Your latest edits may not outlast this page, so download them: ${this.drafts.danger}`;
    if (byId("danger").textContent !== danger) byId("danger").textContent = danger;
    byId("danger").hidden = !danger;
    this.#showOthers(this.drafts.of(game.name).filter((draft) => draft.text !== game.source));
  }

  /** @param {Draft[]} others */
  #showOthers(others) {
    const ids = others.map((draft) => draft.id).join();
    if (ids === this.#shownOthers) return;
    this.#shownOthers = ids;
    const button = (/** @type {Draft} */ draft) => {
      const onclick = () => this.#page.later(() => this.#switchTo(draft));
      return make("button", { onclick }, `Open those of ${new Date(draft.time).toLocaleString()}`);
    };
    byId("others").replaceChildren(make("span", { className: "skipped" }, "This script has other unsaved edits."), ...others.map(button));
    byId("others").hidden = !others.length;
  }

  /** @param {Draft} draft The edits that it replaces stay a draft too. */
  async #switchTo(draft) {
    const game = this.#page.game();
    if (draft.name !== game.name) return;
    if (game.isEdited && !game.draft) this.keep();
    await this.#page.open({ ...game.saved, source: draft.text, base: draft.base, working: undefined });
  }
}
