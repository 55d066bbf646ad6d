// The list of moves, and the output of the command line.
import { byId } from "./board.js";
import { make } from "./dom.js";

/**
 * @import { Entry } from "./game.js"
 * @import { Said } from "./types.js"
 */

const MOST_MOVES = 1000;
const MOST_OUTPUT = 200_000;

/**
 * @param {Entry[]} past
 * @param {Entry[]} future
 */
export function showMoves(past, future) {
  const list = /** @type {HTMLOListElement} */ (byId("moves"));
  const first = Math.max(0, past.length - MOST_MOVES);
  const made = past.slice(first).map(({ code, unasked }) => make("li", { className: unasked ? "unasked" : "" }, code));
  list.start = first + 1;
  list.replaceChildren(...made, ...future.slice(0, MOST_MOVES).map(({ code }) => make("li", { className: "undone" }, code)));
  list.scrollTop = (made.at(-1)?.offsetTop ?? 0) - list.clientHeight / 2;
}

/** @param {Said[]} said */
export function log(said) {
  const output = byId("output");
  const more = said.map((one) => (typeof one === "string" ? one : one.report)).join("");
  output.textContent = (output.textContent + more).slice(-MOST_OUTPUT);
  output.hidden = !output.textContent;
  output.scrollTop = output.scrollHeight;
}
