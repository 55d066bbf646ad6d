// The games that this tab has had open, one for each name. They outlast a reload.

/** @typedef {import("./game.js").Saved} Saved */

/** The path holds the secret of `lagno play`, so the next server on this port finds nothing. */
const KEY = `lagno tab ${location.pathname}`;

export class Tab {
  /** @type {Map<string, Saved>} */
  games = new Map();
  /** The address that this tab last gave itself, and the name of the game in it. */
  #own = { hash: "", name: "" };

  constructor() {
    try {
      const { games, own } = JSON.parse(sessionStorage.getItem(KEY) ?? "");
      [this.games, this.#own] = [new Map(games), own];
    } catch {
      // It is a new tab, or the browser forbids storage.
    }
  }

  /** @returns {Saved | undefined} The game that the address stands for, unless that is a link. It may be newer. */
  get current() {
    return location.hash === this.#own.hash ? this.games.get(this.#own.name) : undefined;
  }

  /** @param {Saved} saved */
  keep(saved) {
    this.games.set(saved.name, saved);
    this.#store();
  }

  /**
   * @param {string} name
   * @param {string} fragment
   */
  setAddress(name, fragment) {
    history.replaceState(null, "", `#${fragment}`);
    this.#own = { hash: location.hash, name };
    this.#store();
  }

  #store() {
    try {
      // If there is no room, a reload must go by the address, and not by older games.
      sessionStorage.removeItem(KEY);
      sessionStorage.setItem(KEY, JSON.stringify({ games: [...this.games], own: this.#own }));
    } catch {
      // The games are still kept until then.
    }
  }
}
