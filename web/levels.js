// The menu of a puzzle's levels, and the way on to the next.
import { byId } from "./board.js";

export class Levels {
  #menu = /** @type {HTMLSelectElement} */ (byId("levels"));
  #shown = "";

  /** @param {(level: number) => void} open They count from 1. */
  constructor(open) {
    this.#menu.onchange = () => open(Number(this.#menu.value));
    byId("next-level").onclick = () => open(Number(this.#menu.value) + 1);
  }

  /** @param {import("./types.js").View | null} view */
  show(view) {
    const titles = (view?.levels ?? []).map(({ name, par }, n) => `${n + 1}. ${name}${par === null ? "" : ` (par ${par})`}`);
    if (titles.join("\n") !== this.#shown) {
      const none = Object.assign(new Option("Choose a level", ""), { disabled: true, hidden: true });
      this.#menu.replaceChildren(none, ...titles.map((title, n) => new Option(title, String(n + 1))));
    }
    this.#shown = titles.join("\n");
    this.#menu.value = String(view?.level ?? "");
    this.#menu.hidden = !titles.length;
    byId("next-level").hidden = !(view?.isSolved && view.level && view.level < titles.length);
  }
}
