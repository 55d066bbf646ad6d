// Where several people play a game with secrets at one page, a screen hides each one's view from the others.
import { byId } from "./board.js";

export class Screen {
  /** The person who has said that they are looking. @type {string | null} */
  viewer = null;

  /** @param {() => void} lookAgain Asks for the view of the person whose turn it is. */
  constructor(lookAgain) {
    byId("hand-over").onclick = () => {
      this.viewer = null;
      this.#cover("");
      lookAgain();
    };
  }

  clear() {
    this.viewer = null;
  }

  /**
   * @param {import("./types.js").View} view
   * @param {string[]} computer
   */
  show(view, computer) {
    const people = view.players.filter((name) => !computer.includes(name));
    const shown = view.seen && people.length > 1 ? view.players[view.seen.viewer] : null;
    const mover = view.players[view.mover];
    byId("hand-over").textContent = `Hand over to ${mover}`;
    byId("hand-over").hidden = !shown || !view.canMove || shown === mover || !people.includes(mover);
    if (!shown) this.viewer = null;
    if (shown === this.viewer) return this.#uncover();
    this.#cover(shown ?? "");
    byId("uncover").onclick = () => {
      this.viewer = shown;
      this.show(view, computer);
    };
  }

  /** @param {string} name Of the person whose view lies under the screen, if one does yet. */
  #cover(name) {
    document.body.classList.add("covered");
    byId("screen").hidden = false;
    byId("hand-over").hidden = true;
    byId("screen-words").textContent = name && `Only ${name} may look now. To play alone, give the other seats to the computer.`;
    byId("uncover").textContent = `I am ${name}`;
    byId("uncover").hidden = !name;
  }

  #uncover() {
    document.body.classList.remove("covered");
    byId("screen").hidden = true;
  }
}
