// Who has each seat, and the script's options.
import { byId } from "./board.js";
import { make } from "./dom.js";

/**
 * @import { Game } from "./game.js"
 * @import { Setting, View } from "./types.js"
 */

/**
 * Replaces some controls, and gives the focus back to the one with the same name.
 * @param {string} id
 * @param {HTMLElement[]} labels
 */
function refill(id, labels) {
  const focused = byId(id).contains(document.activeElement) ? document.activeElement?.getAttribute("name") : null;
  byId(id).replaceChildren(...labels);
  for (const control of byId(id).querySelectorAll("input, select")) {
    if (control instanceof HTMLElement && control.getAttribute("name") === focused) control.focus();
  }
}

/**
 * @param {Game} game
 * @param {string} name
 * @param {() => void} changed
 * @returns {HTMLElement}
 */
function seat(game, name, changed) {
  const menu = make("select", { name }, new Option("you"), new Option("computer", "computer", false, game.computer.includes(name)));
  menu.onchange = () => {
    game.computer = [...game.computer.filter((other) => other !== name), ...(menu.value === "computer" ? [name] : [])];
    changed();
  };
  return make("label", {}, name, menu);
}

/**
 * @param {Game} game
 * @param {Setting} setting
 * @param {() => void} changed
 * @returns {HTMLElement}
 */
function option(game, { name, kind, value: usual }, changed) {
  const isSet = Object.hasOwn(game.set, name);
  const value = isSet ? game.set[name] : usual;
  const input = make("input", { name, type: { int: "number", bool: "checkbox" }[kind] ?? "text", value, checked: value === "true" });
  input.onchange = () => {
    game.set = { ...game.set, [name]: kind === "bool" ? String(input.checked) : input.value };
    if (!input.value && kind === "int") delete game.set[name];
    changed();
  };
  return make("label", {}, name, input, isSet ? make("small", { className: "skipped" }, "overrides the source") : "");
}

/**
 * @param {Game} game
 * @param {View | null} view
 * @param {{seated: () => void, set: () => void}} told Of each change, once the game has it.
 */
export function showSettings(game, view, told) {
  const seats = (view?.players ?? []).map((name) => seat(game, name, told.seated));
  refill("seats", seats);
  byId("strength-part").hidden = !seats.length;

  const options = (view?.options ?? []).map((setting) => option(game, setting, told.set));
  const onclick = () => {
    game.set = {};
    told.set();
  };
  refill("options", Object.keys(game.set).length ? [...options, make("button", { onclick }, "Reset the options")] : options);
}
