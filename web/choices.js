// The buttons for whatever is not picked on the board.
import { byId, shape } from "./board.js";
import { make } from "./dom.js";

/** @typedef {{text: string, act: () => void, picture?: string | null}} Choice */

const MOST_BUTTONS = 200;
/** So many first buttons keep their places from move to move. */
const MOST_KEPT = 10;

export class Choices {
  /** The text of each first button that this game has had. @type {Map<string, string>} */
  #kept = new Map();

  clear() {
    this.#kept.clear();
    byId("choices").replaceChildren();
  }

  /**
   * @param {Map<string, Choice>} choices By their labels.
   * @param {{hinted: string, isFirst: boolean, spare?: SVGElement}} how The focus goes to `spare` if no button is left.
   */
  show(choices, { hinted, isFirst, spare }) {
    if (isFirst) for (const [label, { text }] of choices) this.#kept.set(label, text);
    if (this.#kept.size > MOST_KEPT) this.#kept.clear();
    const labels = isFirst && this.#kept.size ? [...this.#kept.keys()] : [...choices.keys()];

    const host = byId("choices");
    const focused = host.contains(document.activeElement) ? document.activeElement?.getAttribute("aria-label") : null;
    const buttons = labels.slice(0, MOST_BUTTONS).map((label) => this.#button(label, choices.get(label), label !== "" && label === hinted));
    host.replaceChildren(...buttons);
    if (labels.length > MOST_BUTTONS) host.append(`and ${labels.length - MOST_BUTTONS} more, which can be typed`);
    if (focused) (buttons.find((button) => button.getAttribute("aria-label") === focused) ?? buttons[0] ?? spare)?.focus();
    if (!isFirst && choices.size > 1) host.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {string} label
   * @param {Choice | undefined} choice There is none while it is not legal.
   * @param {boolean} isHinted
   * @returns {HTMLButtonElement}
   */
  #button(label, choice, isHinted) {
    const text = choice?.text ?? this.#kept.get(label) ?? "";
    const button = make("button", { onclick: choice?.act ?? null, className: isHinted ? "hinted" : "" }, text);
    button.setAttribute("aria-label", text);
    button.setAttribute("aria-disabled", String(!choice));
    if (!choice?.picture) return button;
    // Its markup comes from the engine, which has escaped the script's text.
    button.replaceChildren(Object.assign(shape("svg", { viewBox: "0 0 48 48" }), { innerHTML: choice.picture }));
    button.title = text;
    return button;
  }
}
