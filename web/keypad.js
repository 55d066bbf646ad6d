// Fills a cell of a puzzle from the keyboard.

/** @typedef {import("./types.js").Move} Move */

/** How long a digit waits, in milliseconds, where a longer number starts with it. */
const PAUSE = 700;

export class Keypad {
  #typed = "";
  #cell = "";
  #timer = 0;

  /** @param {(command: string) => void} play */
  constructor(play) {
    this.play = play;
  }

  /**
   * @param {string} key
   * @param {string} cell
   * @param {Move[]} moves
   * @returns {boolean} Whether it is a key for this.
   */
  press(key, cell, moves) {
    const isErasure = key === "Backspace" || key === "Delete";
    if (!isErasure && !/^[-0-9]$/.test(key)) return false;
    const own = moves.filter(({ picks }) => picks[0].value === cell && picks[1]?.kind === "other");
    const starting = (/** @type {string} */ typed) => own.filter(({ picks }) => picks[1].value.startsWith(typed));
    const longer = this.#cell === cell ? this.#typed + key : key;
    if (this.#cell === cell) clearTimeout(this.#timer);
    const typed = isErasure ? "Erase" : starting(longer).length ? longer : key;
    const exact = own.find(({ picks }) => picks[1].value === typed);
    const finish = () => {
      if (this.#cell === cell) this.#typed = "";
      if (exact) this.play(exact.command);
    };
    [this.#typed, this.#cell] = [typed, cell];
    if (starting(typed).some((move) => move !== exact)) this.#timer = setTimeout(finish, PAUSE);
    else finish();
    return true;
  }
}
