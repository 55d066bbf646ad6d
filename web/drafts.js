// Unsaved edits. A draft is written once: an edit adds one and removes the one before, so no tab writes over another's.
// It goes into the browser's storage at once. With `lagno play` it waits there only until the server has it, since the
// next server may have another port.
import { call, isServed } from "./engine.js";

/**
 * @typedef {object} Draft
 * @property {number} id
 * @property {string} name Of its game.
 * @property {string | null} base The text that the edits started from, if that is known and there is a file.
 * @property {string} text
 * @property {number} time
 * @property {string} [path] Of its file. One port may serve many folders in turn.
 * @property {number[]} [replaces] The drafts that the server is to remove when it gets this.
 */

const PREFIX = "lagno draft ";

/** @returns {number} */
function newId() {
  return Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
}

/** @returns {[string, string][]} There are none if the browser forbids storage. */
function storedItems() {
  try {
    return Object.entries(localStorage);
  } catch {
    return [];
  }
}

/** @returns {Draft[]} */
function stored() {
  return storedItems().flatMap(([key, json]) => {
    try {
      const draft = key.startsWith(PREFIX) ? JSON.parse(json) : null;
      return typeof draft?.text === "string" ? [draft] : [];
    } catch {
      return [];
    }
  });
}

/** @param {Draft} draft @returns {boolean} Whether the browser took it. */
function store(draft) {
  try {
    localStorage.setItem(PREFIX + draft.id, JSON.stringify(draft));
    return true;
  } catch {
    return false;
  }
}

/** @param {number} id */
function unstore(id) {
  try {
    localStorage.removeItem(PREFIX + id);
  } catch {
    // Then it was never stored.
  }
}

export class Drafts {
  /** Those that were in their lasting place at the last look. @type {Draft[]} */
  #kept = [];
  /** Those that are not there yet. @type {Draft[]} */
  #added = [];
  /** @type {number[]} */
  #removed = [];
  #sending = Promise.resolve();
  /** An exchange has yet to start, and will take every change with it. */
  #isDue = false;
  /** Why the last change could not be kept. */
  #failure = "";

  /** @param {(name: string) => string | undefined} pathOf The file of a game, if it has one. */
  async start(pathOf) {
    if (isServed) {
      this.#added = stored().filter((draft) => draft.path === pathOf(draft.name));
      this.#removed = this.#added.flatMap((draft) => draft.replaces ?? []);
    } else {
      // Version 0.1.0 kept one text for each name.
      for (const [key, text] of storedItems().filter(([key]) => key.startsWith("draft "))) {
        if (store({ id: newId(), name: key.slice("draft ".length), base: null, text, time: Date.now() })) localStorage.removeItem(key);
      }
    }
    await this.sync();
  }

  /** @returns {Draft[]} The newest first. */
  get all() {
    const byId = new Map([...this.#kept, ...this.#added].map((draft) => [draft.id, draft]));
    return [...byId.values()].filter((draft) => !this.#removed.includes(draft.id)).sort((a, b) => b.time - a.time);
  }

  /** @param {string} name @returns {Draft[]} */
  of(name) {
    return this.all.filter((draft) => draft.name === name);
  }

  /** @returns {string} Why closing the page would lose edits, if it would. */
  get danger() {
    return this.#added.length ? this.#failure : "";
  }

  /**
   * Makes a game's draft hold its edits, or removes it if there are none. `sync` sends the change.
   * @param {import("./game.js").Game} game
   */
  keep(game) {
    const old = game.draft;
    if (old) this.#removed.push(old.id);
    this.#added = this.#added.filter((draft) => draft !== old);
    game.draft = null;
    if (game.isEdited) {
      const { name, path, source: text } = game;
      game.draft = { id: newId(), name, path, base: path ? game.original : null, text, time: Date.now() };
      this.#added.push(game.draft);
    }
    const isSafe = !game.draft || store({ ...game.draft, replaces: this.#removed });
    if (old && isSafe) unstore(old.id);
  }

  /** Sends this tab's changes, and learns of the others'. @returns {Promise<void>} */
  sync() {
    if (!this.#isDue) this.#sending = this.#sending.then(() => this.#exchange());
    this.#isDue = true;
    return this.#sending;
  }

  async #exchange() {
    this.#isDue = false;
    const change = { add: [...this.#added], remove: [...this.#removed] };
    try {
      this.#kept = await (isServed ? this.#updateServer(change) : this.#updateBrowser(change));
      this.#added = this.#added.filter((draft) => !change.add.includes(draft));
      this.#removed = this.#removed.slice(change.remove.length);
      this.#failure = "";
    } catch (error) {
      this.#failure = /** @type {Error} */ (error).message;
    }
  }

  /** @param {{add: Draft[], remove: number[]}} change @returns {Promise<Draft[]>} */
  async #updateServer(change) {
    const kept = await call("drafts", change);
    for (const id of [...change.add.map((draft) => draft.id), ...change.remove]) unstore(id);
    return kept;
  }

  /** @param {{add: Draft[], remove: number[]}} change @returns {Draft[]} */
  #updateBrowser({ add, remove }) {
    if (!add.every(store)) throw new Error("the browser's storage is full or forbidden");
    remove.forEach(unstore);
    return stored();
  }
}
