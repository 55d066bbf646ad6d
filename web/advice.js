// A hint, or a solution that can be followed or left to play itself.
import { byId } from "./board.js";
import { make } from "./dom.js";

/** Between two moves of a solution that plays itself, in milliseconds. */
const PACE = 280;

export class Advice {
  /** The moves that are left of a solution, or the one that is hinted at. @type {string[]} */
  #moves = [];
  #isPlaying = false;
  #timer = 0;

  /** @param {(command: string) => void} play */
  constructor(play) {
    this.play = play;
  }

  /** @returns {string} The next move, if there is one. */
  get next() {
    return this.#moves[0] ?? "";
  }

  /** @param {string[]} moves */
  give(moves) {
    this.#pause();
    this.#moves = moves;
  }

  /** @param {string} command That which has been made. Any but the next ends the advice. */
  follow(command) {
    if (command === this.next && this.#moves.length > 1) this.#moves.shift();
    else this.give([]);
  }

  /** @param {boolean} isForced It is one entry that every solution has. */
  show(isForced) {
    const button = (/** @type {string} */ id, /** @type {string} */ text, /** @type {() => void} */ onclick) => make("button", { id, onclick }, text);
    const toggle = () => {
      if (this.#isPlaying) this.#pause();
      else this.#isPlaying = true;
      this.show(isForced);
    };
    const next = button("advised", this.next, () => this.play(this.next));
    const all = this.#moves.length > 1 ? button("autoplay", this.#isPlaying ? "Pause" : "Play it all", toggle) : "";
    const rest = this.#moves.slice(1, 4).join(", ") + (this.#moves.length > 4 ? "…" : "");
    const focused = byId("message").contains(document.activeElement) ? document.activeElement?.id : "";
    const lead = isForced ? "Every solution has: " : `${this.#moves.length} to go: `;
    byId("message").replaceChildren(make("p", {}, all, " ", lead, next, rest ? ` then ${rest}` : ""));
    if (focused) (document.getElementById(focused) ?? next).focus();

    clearTimeout(this.#timer);
    if (this.#isPlaying) this.#timer = setTimeout(() => this.play(this.next), PACE);
  }

  /** @param {[string, [string, string][]]} advice A heading, and the best moves with their prospects. */
  showBest([heading, moves]) {
    const rows = moves.slice(0, 3).map(([command, prospects]) => make("p", {}, `${command}: ${prospects.trim()}`));
    byId("message").replaceChildren(make("p", { className: "dim" }, heading), ...rows);
  }

  #pause() {
    clearTimeout(this.#timer);
    this.#isPlaying = false;
  }
}
