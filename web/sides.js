// The sides of the cells, which are picked to put up a fence.
import { shape } from "./board.js";

/**
 * @typedef {import("./types.js").Move} Move
 * @typedef {import("./picker.js").Pick} Pick
 * @typedef {import("./types.js").Side} Side
 * @typedef {import("./types.js").View} View
 */

/**
 * @param {Move} move
 * @param {[string, string]} name A cell and a direction.
 * @returns {boolean}
 */
function names({ picks }, [cell, direction]) {
  return picks.some((pick) => pick.value === cell) && picks.some((pick) => pick.value === direction);
}

/**
 * A long wall covers several sides, and is named by one of them.
 * @param {View} view
 * @param {Side} side
 * @returns {Move[]} Those that are meant by it.
 */
export function movesAt(view, side) {
  const covering = side.moves.map((n) => view.moves[n]);
  const named = covering.filter((move) => side.names.some((name) => names(move, name)));
  return named.length ? named : covering;
}

/**
 * @param {View} view
 * @param {Side} side
 * @returns {Pick[]} The side as this game's moves would name it.
 */
export function picksFor(view, side) {
  const builders = view.sides.flatMap((other) => other.moves).map((n) => view.moves[n]);
  const uses = (/** @type {[string, string]} */ [, direction]) =>
    builders.filter((move) => move.picks.some((pick) => pick.value === direction)).length;
  const [[cell, direction]] = side.names.toSorted((a, b) => uses(b) - uses(a));
  return [{ kind: "cell", value: cell }, { kind: "dir", value: direction }];
}

/**
 * A handle on each side. Under the pointer, it shows all that its move would build.
 * @param {View} view
 * @param {(side: Side) => void} pick
 * @returns {SVGElement[]}
 */
export function handles(view, pick) {
  const all = view.sides.map((side) => {
    const handle = shape("path", { d: side.line, class: side.moves.length ? "can" : "", "data-side": side.names.flat().join(" ") });
    const show = (/** @type {boolean} */ isOver) => {
      const meant = movesAt(view, side);
      const isBuilt = (/** @type {Side} */ other) => meant.length === 1 && other.moves.some((n) => view.moves[n] === meant[0]);
      view.sides.forEach((other, n) => all[n].classList.toggle("meant", isOver && (isBuilt(other) || (other === side && meant.length > 0))));
    };
    handle.onpointerenter = () => show(true);
    handle.onpointerleave = () => show(false);
    handle.onclick = () => pick(side);
    return handle;
  });
  return all;
}
