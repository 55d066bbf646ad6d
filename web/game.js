// The game as the page keeps it: a script, its options, and the entries made and undone.

/** @typedef {{code: string, unasked?: boolean}} Entry One that is unasked was made by chance or the computer. */

/**
 * @typedef {object} Saved What a link holds. Without a source, the game is the library's or the file's.
 * @property {string} name
 * @property {string} [source]
 * @property {string} [path] The file that the source is an edit of.
 * @property {string | null} [base] The text that it had when the edits began.
 * @property {Record<string, string>} set
 * @property {number} [level]
 * @property {Entry[]} entries
 * @property {string[]} computer
 * @property {Entry[]} [future]
 * @property {number} [standIns]
 * @property {boolean} [isWaiting]
 * @property {{source: string, set: Record<string, string>}} [working] What last loaded, if the script does not.
 */

export class Game {
  /** Undone, or no longer legal; the next one first. @type {Entry[]} */
  future = [];
  /**
   * How many of the last entries were made after the future was set aside. Only a move of the user's gives the future
   * up, so these are by chance or the computer, or are declarations. They give way when it comes back.
   */
  standIns = 0;
  /** An edit made the future illegal, so the next edit tries it again. */
  isWaiting = false;
  /** The last script that loaded. @type {import("./types.js").Script | null} */
  script = null;
  /** Where its edits are kept. A link's script has none until it is edited. @type {import("./drafts.js").Draft | null} */
  draft = null;

  /**
   * @param {Saved} saved
   * @param {string} original The text of the library's game or of the file, if it is either.
   * @param {string} [path] Of the file.
   */
  constructor(saved, original, path) {
    this.name = saved.name;
    this.path = path;
    /** What the edits started from, which the file may no longer hold. Null if that is not known. */
    this.original = path && saved.source !== undefined ? (saved.base ?? null) : original;
    this.source = saved.source ?? original;
    this.set = saved.set;
    this.level = saved.level;
    this.entries = [...saved.entries];
    this.computer = saved.computer;
    this.future = [...(saved.future ?? [])];
    this.standIns = Math.min(saved.standIns ?? 0, this.entries.length);
    this.isWaiting = saved.isWaiting ?? false;
    this.script = saved.working ? { name: saved.name, stamp: "", ...saved.working } : null;
  }

  /** @returns {boolean} */
  get isEdited() {
    return this.source !== this.original;
  }

  /** @returns {Saved} */
  get saved() {
    const { name, source, path, set, level, entries, computer, future, standIns, isWaiting, script } = this;
    const edits = this.isEdited ? { source, path, base: path ? this.original : undefined } : {};
    const working = script && (script.source !== source || script.set !== set) ? { source: script.source, set: script.set } : undefined;
    return { name, ...edits, set, level, entries, computer, future, standIns, isWaiting, working };
  }

  /** @returns {boolean} */
  get canUndo() {
    return this.entries.some((entry) => !entry.unasked || this.computer.length);
  }

  /** Goes back to before the user's last entry, or by one move if they have made none. */
  undo() {
    const last = this.#lastAsked();
    const firstStandIn = this.entries.length - this.standIns;
    if (last >= firstStandIn) {
      this.entries.length = last;
      this.standIns = last - firstStandIn;
      return;
    }
    this.#chooseLine();
    this.#setAside(this.#lastAsked());
    this.isWaiting = false;
  }

  /** @returns {() => void} Puts the moves back as they are now. */
  checkpoint() {
    const { level, entries, future, standIns, isWaiting } = this;
    const kept = { level, entries: [...entries], future: [...future], standIns, isWaiting };
    return () => void Object.assign(this, kept);
  }

  /** @param {number} kept How many entries set the board up. The moves after them can be redone. */
  restart(kept) {
    this.#chooseLine();
    this.#setAside(kept);
    this.isWaiting = false;
  }

  /** @param {number} level */
  startLevel(level) {
    [this.level, this.entries, this.future, this.standIns, this.isWaiting] = [level, [], [], 0, false];
  }

  /** Makes the user's next move again, with whatever answered it. */
  redo() {
    if (!this.future.length) return;
    // Stand-ins for the opening moves of chance would make those alone look like no step at all.
    const from = this.standIns ? this.future.findIndex((entry) => !entry.unasked) : 0;
    const next = this.future.findIndex((entry, n) => n > from && !entry.unasked);
    this.#bringBack(next < 0 ? this.future.length : next);
  }

  /** Puts back the moves that an edit made illegal, to see whether they still are. */
  retry() {
    if (this.isWaiting) this.#bringBack(this.future.length);
    this.isWaiting = false;
  }

  /**
   * Takes in the engine's entries.
   * @param {import("./types.js").Reply} reply
   * @param {boolean} isAsked The first new one is the user's.
   * @returns {Entry[]} The new ones.
   */
  update({ entries, kept, hasMoved, level }, isAsked) {
    this.level = level ?? undefined;
    // The engine does nothing that it is asked if an earlier entry fails.
    const isUsers = isAsked && kept === this.entries.length;
    if (kept < this.entries.length - this.standIns) {
      this.#dropStandIns();
      this.#setAside(kept);
      this.isWaiting = true;
    }
    const firstStandIn = this.entries.length - this.standIns;
    const differs = entries.findIndex((code, n) => code !== this.entries[n]?.code);
    const same = differs < 0 ? entries.length : differs;
    const added = entries.slice(same).map((code, n) => ({ code, unasked: !isUsers || n > 0 }));
    this.entries = [...this.entries.slice(0, same), ...added];
    if (isUsers && hasMoved && added.length) [this.future, this.isWaiting] = [[], false];
    this.standIns = this.future.length ? this.entries.length - Math.min(firstStandIn, same) : 0;
    return added;
  }

  /** @returns {number} */
  #lastAsked() {
    return this.entries.findLastIndex((entry) => !entry.unasked);
  }

  /** Keeps the future or its stand-ins. Those win only where the user has played in neither game. */
  #chooseLine() {
    const isWatched = this.computer.length && !this.isWaiting && this.future.every((entry) => entry.unasked);
    if (this.standIns && isWatched) [this.future, this.standIns] = [[], 0];
    else this.#dropStandIns();
  }

  #dropStandIns() {
    this.entries.length -= this.standIns;
    this.standIns = 0;
  }

  /** @param {number} first Of the entries that go to the future, or -1 for the last. */
  #setAside(first) {
    this.future = [...this.entries.splice(first), ...this.future];
  }

  /** @param {number} count */
  #bringBack(count) {
    this.#dropStandIns();
    this.entries = [...this.entries, ...this.future.splice(0, count)];
  }
}
