// Making elements, and saying things. Whatever comes from a script or a link is set as text, never as markup.
import { byId } from "./board.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {string} [className]
 */
export function tell(text, className = "") {
  byId("message").replaceChildren(make("p", { className }, text));
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  make("a", { href, download: name.endsWith(".grid") ? name : `${name}.grid` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Once a menu has been chosen from, the arrow keys are the game's again. One that is being stepped through keeps them.
 * @param {HTMLElement} board
 */
export function leaveMenusOnceChosen(board) {
  let isStepping = false;
  document.addEventListener("keydown", ({ key }) => (isStepping = key !== "Enter" && key !== " "), true);
  for (const kind of ["keyup", "pointerdown"]) document.addEventListener(kind, () => (isStepping = false), true);
  document.addEventListener("change", ({ target }) => target instanceof HTMLSelectElement && !isStepping && board.focus({ preventScroll: true }));
}
