// Makes a move out of clicks, keys, swipes and buttons, a slot at a time.
import { Board, byId, shape } from "./board.js";

/**
 * @typedef {import("./engine.js").Pick} Pick
 * @typedef {import("./engine.js").Move} Move
 */

/** @type {Record<string, string>} */
const KEYS = { ArrowLeft: "L", ArrowRight: "R", ArrowUp: "T", ArrowDown: "B" };
/** @type {Record<string, string>} */
const ARROWS = { R: "→", RB: "↘", B: "↓", LB: "↙", L: "←", LT: "↖", T: "↑", RT: "↗" };
/** How far a finger goes, in pixels, before it is a swipe. */
const SWIPE = 24;
const MOST_BUTTONS = 200;

/**
 * Buttons that read alike are one choice, and so is a cell or a direction, whichever rule it is for.
 * @param {Pick} a
 * @param {Pick | undefined} b
 * @returns {boolean}
 */
function isSame(a, b) {
  return a.kind === b?.kind && (a.label && b.label ? a.label === b.label : a.value === b.value);
}

export class Picker {
  board = new Board(byId("board"));
  /** @type {import("./engine.js").View | null} */
  #view = null;
  /** @type {Pick[]} */
  #picks = [];
  /** @type {SVGElement[]} */
  #targets = [];
  /** The cell that the keyboard is on. */
  #cursor = 0;
  /** The names of the cells to mark, by CSS class. @type {Record<string, string[]>} */
  #marks = {};
  #hinted = "";

  /**
   * @param {(command: string) => void} play
   * @param {(picks: Pick[]) => void} refuse
   */
  constructor(play, refuse) {
    this.play = play;
    this.refuse = refuse;
    const { host } = this.board;
    let start = { x: 0, y: 0, hasSwiped: false };
    host.onpointerdown = (event) => (start = { x: event.clientX, y: event.clientY, hasSwiped: false });
    host.onpointerup = (event) => {
      const [dx, dy] = [event.clientX - start.x, event.clientY - start.y];
      start.hasSwiped = Math.hypot(dx, dy) > SWIPE && this.#takes("dir");
      if (start.hasSwiped) this.#swipe(Math.atan2(dy, dx) / (Math.PI / 4));
    };
    host.onclick = ({ target }) => {
      const index = this.#targets.indexOf(/** @type {SVGElement} */ (target));
      if (index >= 0 && !start.hasSwiped) this.#click(index);
    };
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  /**
   * @param {import("./engine.js").View} view
   * @param {boolean} keepsPicks
   * @param {Record<string, string[]>} marks
   * @param {string} hinted A command.
   */
  show(view, keepsPicks, marks, hinted) {
    [this.#view, this.#picks, this.#marks, this.#hinted] = [view, keepsPicks ? this.#picks : [], marks, hinted];
    if (this.board.draw(view.ground, view.cells, view.glyphs)) this.#makeGrid(view.ground);
    this.#draw();
  }

  clear() {
    [this.#view, this.board.ground] = [null, null];
    for (const id of ["board", "choices"]) byId(id).replaceChildren();
  }

  /** @param {import("./board.js").Ground} ground */
  #makeGrid({ width, height }) {
    const grid = shape("g", { role: "grid", "aria-label": "The board" });
    this.#targets = [];
    for (let line = 0; line < height; line++) {
      const row = grid.appendChild(shape("g", { role: "row" }));
      for (let index = line * width; index < (line + 1) * width; index++) {
        this.#targets.push(row.appendChild(shape("rect", { role: "gridcell", tabindex: -1, ...this.board.place(index) })));
      }
    }
    this.board.layer("over").after(grid);
    this.board.host.firstElementChild?.setAttribute("role", "group");
    this.#targets[(this.#cursor = 0)].setAttribute("tabindex", "0");
  }

  /**
   * @param {Pick[]} picks
   * @returns {Move[]}
   */
  #movesWith(picks) {
    return (this.#view?.moves ?? []).filter((move) => picks.every((pick, n) => isSame(pick, move.picks[n])));
  }

  /** @returns {Pick[]} */
  #next() {
    return this.#movesWith(this.#picks).flatMap((move) => move.picks[this.#picks.length] ?? []);
  }

  /**
   * @param {string} kind
   * @returns {boolean} Whether a value of that kind could be meant now, legal or not.
   */
  #takes(kind) {
    return this.#picks.length ? this.#next().some((pick) => pick.kind === kind) : Boolean(this.#view?.firstSlots.includes(kind));
  }

  /**
   * @param {Pick} pick
   * @param {number} steps
   * @returns {number} The cell that lies so far from the last one picked, if the pick is a direction; or else -1.
   */
  #aim({ step }, steps) {
    const from = this.#view?.names.indexOf(this.#picks.findLast((pick) => pick.kind === "cell")?.value ?? "") ?? -1;
    if (!step || from < 0 || !this.#view) return -1;
    const { width, height } = this.#view.ground;
    const [column, line] = [(from % width) + steps * step[0], Math.floor(from / width) - steps * step[1]];
    return column >= 0 && column < width && line >= 0 && line < height ? line * width + column : -1;
  }

  #draw() {
    const view = this.#view;
    if (!view) return;
    const [next, indexes] = [this.#next(), new Map(view.names.map((name, index) => [name, index]))];
    const cells = (/** @type {Pick[]} */ picks) => picks.filter((pick) => pick.kind === "cell").map((pick) => pick.value);
    const aimed = next.flatMap((pick) => view.names[this.#aim(pick, 1)] ?? []);
    const [legal, picked] = [new Set([...cells(next), ...aimed]), cells(this.#picks)];
    const hint = view.moves.find((move) => move.command === this.#hinted);
    // A dot would hide a piece, and says nothing where every free cell is legal.
    const isFree = (/** @type {string} */ name) => !view.cells[indexes.get(name) ?? -1];
    const free = [...legal].filter(isFree);
    const named = {
      ...this.#marks,
      legal: free.length > 60 && free.length === view.cells.filter((glyph) => !glyph).length ? [] : free,
      movable: [...legal].filter((name) => !isFree(name)),
      picked,
      hinted: cells(hint?.picks ?? []),
    };
    const marks = Object.entries(named).map(([kind, names]) => [kind, names.map((name) => indexes.get(name))]);
    this.board.mark({ changed: view.changed, ...Object.fromEntries(marks) });
    this.#targets.forEach((target, index) => {
      const name = view.names[index];
      const label = `${name}, ${view.contents[index]}${picked.includes(name) ? ", picked" : ""}${legal.has(name) ? ", legal" : ""}`;
      if (target.ariaLabel !== label) target.ariaLabel = label;
      target.classList.toggle("can", legal.has(name));
    });
    this.board.host.classList.toggle("swipes", this.#takes("dir"));
    this.#drawButtons(next, hint?.picks[this.#picks.length]?.label ?? this.#hinted);
  }

  /**
   * @param {Pick[]} next
   * @param {string} hinted
   */
  #drawButtons(next, hinted) {
    /** @type {Map<string, {text: string, act: () => void}>} */
    const choices = new Map();
    for (const pick of next) {
      const text = `${pick.kind === "dir" && ARROWS[pick.value] ? `${ARROWS[pick.value]} ` : ""}${pick.label}`;
      if (pick.label) choices.set(pick.label, { text, act: () => this.#pick(pick) });
    }
    for (const { command, picks } of this.#movesWith(this.#picks)) {
      if (picks.length === this.#picks.length) choices.set(command, { text: command, act: () => this.play(command) });
    }
    if (this.#picks.length) choices.set("", { text: "Cancel", act: () => this.#back(0) });
    const host = byId("choices");
    const focused = host.contains(document.activeElement) ? document.activeElement?.textContent : null;
    const buttons = [...choices].slice(0, MOST_BUTTONS).map(([label, { text, act }]) => {
      const className = label && label === hinted ? "hinted" : "";
      return Object.assign(document.createElement("button"), { textContent: text, onclick: act, className });
    });
    host.replaceChildren(...buttons);
    if (choices.size > MOST_BUTTONS) host.append(`and ${choices.size - MOST_BUTTONS} more, which can be typed`);
    if (focused) (buttons.find((button) => button.textContent === focused) ?? buttons[0] ?? this.#targets[this.#cursor]).focus();
  }

  /** @param {number} kept */
  #back(kept) {
    [this.#picks, this.#marks] = [this.#picks.slice(0, kept), { ...this.#marks, blamed: [] }];
    byId("message").replaceChildren();
    this.#draw();
  }

  /** @param {Pick} pick */
  #pick(pick) {
    const picks = [...this.#picks, pick];
    const moves = this.#movesWith(picks);
    this.#marks = { ...this.#marks, blamed: [] };
    if (moves.length === 1 && moves[0].picks.length === picks.length) return this.play(moves[0].command);
    if (moves.length) {
      this.#picks = picks;
      byId("message").replaceChildren(this.#takes("cell") ? "Now pick a cell." : "");
      return this.#draw();
    }
    const again = this.#picks.findLastIndex((earlier) => earlier.kind === "cell" && isSame(earlier, pick));
    if (again >= 0) return this.#back(again);
    // Another piece of one's own starts the move afresh.
    if (this.#picks.length && pick.kind === "cell" && this.#movesWith([pick]).some((move) => move.picks.length > 1)) {
      this.#picks = [pick];
      return this.#draw();
    }
    this.refuse(picks);
  }

  /** @param {number} index */
  #click(index) {
    this.#moveCursor(index);
    if (!this.#view) return;
    /** @type {Pick} */
    const cell = { kind: "cell", value: this.#view.names[index] };
    const next = this.#next();
    // A direction can be picked by the cell that it leads to, or by the next one, where a jump lands.
    const aimed = (/** @type {number} */ steps) => next.find((pick) => this.#aim(pick, steps) === index);
    const isFree = !this.#view.cells[index];
    this.#pick(next.find((pick) => isSame(pick, cell)) ?? aimed(1) ?? (isFree ? aimed(2) : null) ?? cell);
  }

  /** @param {number} index */
  #moveCursor(index) {
    this.#targets[this.#cursor].setAttribute("tabindex", "-1");
    this.#targets[(this.#cursor = index)].setAttribute("tabindex", "0");
  }

  /** @param {number} eighths Of a turn, clockwise from the right. */
  #swipe(eighths) {
    const named = (/** @type {number} */ turn) => Object.keys(ARROWS)[(turn + 8) % 8];
    const [near, straight] = [named(Math.round(eighths)), named(2 * Math.round(eighths / 2))];
    this.#pick({ kind: "dir", value: this.#next().some((pick) => pick.kind === "dir" && pick.value === near) ? near : straight });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, target } = event;
    if (event.altKey || event.ctrlKey || event.metaKey || !this.#view) return;
    if (target instanceof Element && target.matches("input, textarea, select, pre, ol, dialog, dialog *")) return;
    const isOnBoard = target === this.#targets[this.#cursor];
    // Where both could be meant, the arrows go from cell to cell, and with Shift they make a move.
    const isMove = event.shiftKey || !(isOnBoard && this.#takes("cell"));
    if (key === "Escape") this.#back(0);
    else if (KEYS[key] && isMove && this.#takes("dir")) this.#pick({ kind: "dir", value: KEYS[key] });
    else if (KEYS[key] && isOnBoard) this.#step(KEYS[key], this.#view.ground);
    else if ((key === "Enter" || key === " ") && isOnBoard) this.#click(this.#cursor);
    else return;
    event.preventDefault();
  }

  /**
   * @param {string} direction
   * @param {import("./board.js").Ground} ground
   */
  #step(direction, { width, height }) {
    const column = (this.#cursor % width) + Number(direction === "R") - Number(direction === "L");
    const line = Math.floor(this.#cursor / width) + Number(direction === "B") - Number(direction === "T");
    if (column >= 0 && column < width && line >= 0 && line < height) this.#moveCursor(line * width + column);
    this.#targets[this.#cursor].focus();
  }
}
