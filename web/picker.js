// Makes a move out of clicks, keys, swipes and buttons, a slot at a time.
import { Board, byId, shape } from "./board.js";
import { Keypad } from "./keypad.js";
import { handles, movesAt, picksFor } from "./sides.js";

/**
 * @typedef {import("./engine.js").Pick} Pick
 * @typedef {import("./engine.js").Move} Move
 */

/** @type {Record<string, string>} */
const KEYS = { ArrowLeft: "L", ArrowRight: "R", ArrowUp: "T", ArrowDown: "B" };
/** @type {Record<string, string>} */
const ARROWS = { R: "→", RB: "↘", B: "↓", LB: "↙", L: "←", LT: "↖", T: "↑", RT: "↗" };
/** The same among hexagons. @type {Record<string, string>} */
const SLANTED_ARROWS = { R: "→", B: "↘", LB: "↙", L: "←", T: "↖", RT: "↗" };
/** How far a finger goes, in pixels, before it is a swipe. */
const SWIPE = 24;
const MOST_BUTTONS = 200;
/** With more sets than this to choose from, they are picked on the board alone. */
const MOST_SETS = 12;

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
  /** The cells of a set that have been picked so far. @type {string[]} */
  #gathered = [];
  /** The moves that a picked side could mean. @type {Move[] | null} */
  #builders = null;
  #sides = shape("g", { class: "sides", "aria-hidden": "true" });
  /** @type {SVGElement[]} */
  #targets = [];
  /** The cell that the keyboard is on. */
  #cursor = 0;
  /** The names of the cells to mark, by CSS class. @type {Record<string, string[]>} */
  #marks = {};
  #hinted = "";
  #keypad = new Keypad((command) => this.play(command));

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
      if (start.hasSwiped) this.#swipe(Math.atan2(dy, dx) / (2 * Math.PI));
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
    this.#builders = null;
    this.#gathered = keepsPicks ? this.#gathered : [];
    if (this.board.draw(view.ground, view.cells, view.glyphs)) this.#makeGrid(view);
    this.#sides.replaceChildren(...handles(view, (side) => this.#pickSide(view, side)));
    this.#draw();
  }

  clear() {
    [this.#view, this.board.ground] = [null, null];
    for (const id of ["board", "choices"]) byId(id).replaceChildren();
  }

  /** @param {import("./engine.js").View} view */
  #makeGrid({ ground: { width, height }, names }) {
    const grid = shape("g", { role: "grid", "aria-label": "The board" });
    this.#targets = [];
    for (let line = 0; line < height; line++) {
      const row = grid.appendChild(shape("g", { role: "row" }));
      for (let index = line * width; index < (line + 1) * width; index++) {
        const target = shape("rect", { role: "gridcell", tabindex: -1, ...this.board.place(index) });
        this.#targets.push(target);
        if (names[index]) row.append(target);
      }
    }
    this.board.layer("over").after(grid, this.#sides);
    this.board.host.firstElementChild?.setAttribute("role", "group");
    this.#targets[(this.#cursor = names.findIndex(Boolean))].setAttribute("tabindex", "0");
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
    const next = this.#movesWith(this.#picks).flatMap((move) => move.picks[this.#picks.length] ?? []);
    return next.filter((pick) => this.#gathered.every((name) => pick.kind === "cells" && pick.cells?.includes(name)));
  }

  /**
   * @param {string} kind
   * @returns {boolean} Whether a value of that kind could be meant now, legal or not.
   */
  #takes(kind) {
    return this.#picks.length ? this.#next().some((pick) => pick.kind === kind) : Boolean(this.#view?.firstSlots.includes(kind));
  }

  #draw() {
    const view = this.#view;
    if (!view) return;
    const [next, indexes] = [this.#next(), new Map(view.names.map((name, index) => [name, index]))];
    const cells = (/** @type {Pick[]} */ picks) =>
      picks.flatMap((pick) => (pick.kind === "cell" ? [pick.value] : pick.kind === "cells" ? (pick.cells ?? []) : []));
    const aimed = next.flatMap((pick) => (pick.kind === "dir" ? (pick.cells?.[0] ?? []) : []));
    const picked = [...cells(this.#picks), ...this.#gathered];
    // A move that builds is made on a side, so its cell gets no dot.
    const builders = new Set(view.sides.flatMap((side) => side.moves).map((n) => view.moves[n].picks[0]));
    const offered = [...cells(next.filter((pick) => !builders.has(pick))), ...aimed];
    const legal = new Set(offered.filter((name) => !this.#gathered.includes(name)));
    const hint = view.moves.find((move) => move.command === this.#hinted);
    // A dot would hide a piece, and says nothing where every free cell is legal.
    const isFree = (/** @type {string} */ name) => !view.cells[indexes.get(name) ?? -1];
    const free = [...legal].filter(isFree);
    const isEverywhere = view.fills || (free.length > 60 && free.length === view.names.filter((name) => name && isFree(name)).length);
    const named = {
      ...this.#marks,
      legal: isEverywhere ? [] : free,
      movable: view.fills ? [] : [...legal].filter((name) => !isFree(name)),
      picked,
      hinted: cells(hint?.picks ?? []),
    };
    const marks = Object.entries(named).map(([kind, names]) => [kind, names.map((name) => indexes.get(name))]);
    this.board.mark({ changed: view.changed, ...Object.fromEntries(marks) });
    this.#targets.forEach((target, index) => {
      const name = view.names[index];
      if (!name) return;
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
    const sets = new Set(next.filter((pick) => pick.kind === "cells").map((pick) => pick.label));
    for (const { command } of this.#builders ?? []) choices.set(command, { text: command, act: () => this.play(command) });
    for (const pick of this.#builders ? [] : next) {
      const arrow = pick.kind === "dir" && this.#arrows[pick.value];
      const text = arrow ? `${arrow} ${pick.label}` : `${pick.label}`;
      const isOffered = pick.kind !== "cells" || sets.size <= MOST_SETS || pick.cells?.length === this.#gathered.length;
      if (pick.label && isOffered) choices.set(pick.label, { text, act: () => this.#pick(pick) });
    }
    for (const { command, picks } of this.#movesWith(this.#picks)) {
      if (picks.length === this.#picks.length) choices.set(command, { text: command, act: () => this.play(command) });
    }
    if (this.#picks.length || this.#gathered.length || this.#builders) choices.set("", { text: "Cancel", act: () => this.#back(0) });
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

  /** Clockwise from the right. */
  get #arrows() {
    return this.#view?.ground.slant ? SLANTED_ARROWS : ARROWS;
  }

  /** @param {number} kept */
  #back(kept) {
    [this.#gathered, this.#builders] = [[], null];
    [this.#picks, this.#marks] = [this.#picks.slice(0, kept), { ...this.#marks, blamed: [] }];
    byId("message").replaceChildren();
    this.#draw();
  }

  /**
   * @param {Pick} pick
   * @returns {void}
   */
  #pick(pick) {
    [this.#gathered, this.#builders] = [[], null];
    const picks = [...this.#picks, pick];
    const moves = this.#movesWith(picks);
    this.#marks = { ...this.#marks, blamed: [] };
    if (moves.length === 1 && moves[0].picks.length === picks.length) return this.play(moves[0].command);
    if (moves.length) {
      this.#picks = picks;
      // A slot with one value is filled in, unless that would make the move.
      const [only] = this.#next();
      const isForced = (/** @type {Move} */ move) => isSame(only, move.picks[picks.length]) && move.picks.length > picks.length + 1;
      if (only?.kind === "other" && moves.every(isForced)) return this.#pick(only);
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

  /**
   * @param {import("./engine.js").View} view
   * @param {import("./engine.js").Side} side
   */
  #pickSide(view, side) {
    const meant = movesAt(view, side);
    const begun = meant.filter((move) => this.#movesWith(this.#picks).includes(move));
    const moves = begun.length ? begun : meant;
    if (moves.length === 1) return this.play(moves[0].command);
    this.#back(0);
    if (!moves.length) return this.refuse(picksFor(view, side));
    this.#builders = moves;
    this.#draw();
  }

  /**
   * Adds a cell to a set, or takes it out. The set is picked once no larger one could be meant.
   * @param {string} name
   */
  #gather(name) {
    const before = this.#gathered;
    this.#gathered = before.includes(name) ? before.filter((other) => other !== name) : [...before, name];
    const sets = this.#next().filter((pick) => pick.kind === "cells");
    if (!sets.length) {
      byId("message").replaceChildren(`No legal move covers ${this.#gathered.join(", ")}.`);
      this.#gathered = before;
      return;
    }
    if (sets.every((pick) => pick.cells?.length === this.#gathered.length)) return this.#pick(sets[0]);
    byId("message").replaceChildren("Pick its other cells, in any order.");
    this.#draw();
  }

  /** @param {number} index */
  #click(index) {
    this.#moveCursor(index);
    const name = this.#view?.names[index];
    if (!this.#view || !name) return;
    /** @type {Pick} */
    const cell = { kind: "cell", value: name };
    const next = this.#next();
    if (next.some((pick) => pick.kind === "cells") && !next.some((pick) => isSame(pick, cell))) return this.#gather(name);
    // With the sides to build on, a click inside a cell means the move that has no more to it.
    const whole = this.#movesWith([...this.#picks, cell]).filter((move) => move.picks.length === this.#picks.length + 1);
    const isOnly = this.#movesWith([...this.#picks, cell]).every((move) => whole.includes(move) || this.#builds(move));
    if (whole.length === 1 && isOnly) return this.play(whole[0].command);
    // A direction can be picked by the cell that it leads to, or by the one where its piece lands.
    const aimed = (/** @type {number} */ steps) => next.find((pick) => pick.kind === "dir" && pick.cells?.[steps - 1] === name);
    const isFree = !this.#view.cells[index];
    this.#pick(next.find((pick) => isSame(pick, cell)) ?? aimed(1) ?? this.#landingOn(name) ?? (isFree ? aimed(2) : null) ?? cell);
  }

  /**
   * @param {string} name
   * @returns {Pick | undefined} The next direction, if just one puts a piece on that cell.
   */
  #landingOn(name) {
    const begun = new Set(this.#picks.length ? this.#movesWith(this.#picks) : []);
    const landing = this.#view?.moves.filter((move, n) => begun.has(move) && this.#view?.landings[n]?.includes(name)) ?? [];
    const picks = landing.map((move) => move.picks[this.#picks.length]);
    return picks.every((pick) => pick?.kind === "dir" && isSame(pick, picks[0])) ? picks[0] : undefined;
  }

  /**
   * @param {Move} move
   * @returns {boolean}
   */
  #builds(move) {
    return this.#view?.sides.some((side) => side.moves.some((n) => this.#view?.moves[n] === move)) ?? false;
  }

  /** @param {number} index */
  #moveCursor(index) {
    this.#targets[this.#cursor].setAttribute("tabindex", "-1");
    this.#targets[(this.#cursor = index)].setAttribute("tabindex", "0");
  }

  /** @param {number} turns Clockwise from the right. */
  #swipe(turns) {
    const nearest = (/** @type {string[]} */ names) => names[Math.round((turns + 1) * names.length) % names.length];
    const near = nearest(Object.keys(this.#arrows));
    const isMeant = this.#arrows === SLANTED_ARROWS || this.#next().some((pick) => pick.kind === "dir" && pick.value === near);
    this.#pick({ kind: "dir", value: isMeant ? near : nearest(["R", "B", "L", "T"]) });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, target } = event;
    if (event.altKey || event.ctrlKey || event.metaKey || !this.#view) return;
    if (target instanceof Element && target.matches("input, textarea, select, pre, ol, dialog, dialog *")) return;
    const isOnBoard = target === this.#targets[this.#cursor];
    // Where both could be meant, the arrows go from cell to cell, and with Shift they make a move.
    const isMove = event.shiftKey || !(isOnBoard && this.#takes("cell"));
    const cell = this.#view.names[this.#cursor];
    if (key === "Escape") this.#back(0);
    else if (this.#view.fills && cell && this.#keypad.press(key, cell, this.#view.moves)) this.#targets[this.#cursor].focus();
    else if (KEYS[key] && isMove && this.#takes("dir")) this.#pick({ kind: "dir", value: KEYS[key] });
    else if (KEYS[key] && isOnBoard) this.#step(KEYS[key], this.#view);
    else if ((key === "Enter" || key === " ") && isOnBoard) this.#click(this.#cursor);
    else return;
    event.preventDefault();
  }

  /**
   * Goes on over holes. Where none lies straight up or down, it takes one from the nearest column.
   * @param {string} direction
   * @param {import("./engine.js").View} view
   */
  #step(direction, { ground: { width }, names }) {
    const [across, down] = [Number(direction === "R") - Number(direction === "L"), Number(direction === "B") - Number(direction === "T")];
    const ahead = names.flatMap((name, index) => {
      const [dx, dy] = [(index % width) - (this.#cursor % width), Math.floor(index / width) - Math.floor(this.#cursor / width)];
      const [along, aside] = across ? [dx * across, Math.abs(dy)] : [dy * down, Math.abs(dx)];
      return name && along > 0 && !(across && aside) ? [{ index, cost: aside * names.length + along }] : [];
    });
    const [nearest] = ahead.sort((a, b) => a.cost - b.cost);
    if (nearest) this.#moveCursor(nearest.index);
    if (this.#view?.fills && this.#picks.length) this.#back(0);
    this.#targets[this.#cursor].focus();
  }
}
