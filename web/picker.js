// Makes a move out of clicks, keys, swipes and buttons, a slot at a time.
import { Board, byId, shape } from "./board.js";
import { Choices } from "./choices.js";
import { Cursor } from "./cursor.js";
import { Keypad } from "./keypad.js";
import { handles, movesAt, picksFor } from "./sides.js";

/**
 * @import { Move, Side, View } from "./types.js"
 * @typedef {Partial<import("./types.js").Pick> & {kind: import("./types.js").Picker, value: string}} Pick
 */

/** @type {Record<string, string>} */
const KEYS = { ArrowLeft: "L", ArrowRight: "R", ArrowUp: "T", ArrowDown: "B" };
/** Clockwise from the right. @type {Record<string, string>} */
const ARROWS = { R: "→", RB: "↘", B: "↓", LB: "↙", L: "←", LT: "↖", T: "↑", RT: "↗" };
/** The same among hexagons. @type {Record<string, string>} */
const SLANTED_ARROWS = { R: "→", B: "↘", LB: "↙", L: "←", T: "↖", RT: "↗" };
/** @type {Record<string, string>} */
const OPPOSITES = { R: "L", RB: "LT", B: "T", LB: "RT", L: "R", LT: "RB", T: "B", RT: "LB" };
/** How far a finger goes, in pixels, before it is a swipe. */
const SWIPE = 24;
/** With more sets than this to choose from, they are picked on the board alone. */
const MOST_SETS = 12;

/**
 * Buttons that read alike are one choice, and so is a cell or a direction, whichever rule it is for.
 * @param {Pick} a
 * @param {Pick | undefined} b
 * @returns {boolean}
 */
function isSame(a, b) {
  return a.kind === b?.kind && (a.kind !== "cell" && a.words && b.words ? a.words === b.words : a.value === b.value);
}

/** @param {Pick[]} picks @returns {string[]} */
function cellsOf(picks) {
  return picks.flatMap((pick) => (pick.kind === "cell" ? [pick.value] : pick.kind === "cells" ? (pick.cells ?? []) : []));
}

export class Picker {
  board = new Board(byId("board"));
  /** @type {View | null} */
  #view = null;
  /** @type {Pick[]} */
  #picks = [];
  /** The cells of a set that have been picked so far. @type {string[]} */
  #gathered = [];
  /** The moves that a picked side or cell could mean, if there are several. @type {Move[] | null} */
  #meant = null;
  #sides = shape("g", { class: "sides", "aria-hidden": "true" });
  #cursor = new Cursor();
  #choices = new Choices();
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
      const index = this.#cursor.targets.indexOf(/** @type {SVGElement} */ (target));
      if (index >= 0 && !start.hasSwiped) this.#click(index);
    };
    document.addEventListener("keydown", (event) => this.#press(event));
    byId("turn").onclick = () => {
      this.board.turn();
      this.#choices.clear();
      if (this.#view) this.show(this.#view, true, this.#marks, this.#hinted);
    };
  }

  /**
   * @param {View} view
   * @param {boolean} keepsPicks
   * @param {Record<string, string[]>} marks
   * @param {string} hinted A command.
   */
  show(view, keepsPicks, marks, hinted) {
    [this.#view, this.#marks, this.#hinted, this.#meant] = [view, marks, hinted, null];
    if (!keepsPicks) [this.#picks, this.#gathered] = [this.#carriedOn(view, marks.target?.[0]), []];
    if (this.board.draw(view.ground, view.cells, view.glyphs)) {
      this.board.layer("over").after(this.#cursor.makeGrid(this.board, view), this.#sides);
      this.board.host.firstElementChild?.setAttribute("role", "group");
      this.#choices.clear();
    }
    this.#sides.replaceChildren(...handles(view, (side) => this.#pickSide(view, side)));
    this.#draw();
  }

  clear() {
    this.#view = null;
    this.board.clear();
    this.#choices.clear();
    byId("parts").replaceChildren();
  }

  /**
   * @param {View} view
   * @param {string | undefined} target Where the last move went.
   * @returns {Pick[]} That cell, if every move now starts from it.
   */
  #carriedOn({ moves }, target) {
    const goesOn = (/** @type {Move} */ { picks }) => picks.length > 1 && picks[0].kind === "cell" && picks[0].value === target;
    return moves.length && moves.every(goesOn) ? [moves[0].picks[0]] : [];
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
    return next.filter((pick) => this.#gathered.every((name) => pick.kind === "cells" && pick.cells.includes(name)));
  }

  /** @returns {Map<string, Move[]>} The moves that each cell makes by their `picked`, unless it is a slot's next value. */
  #byPickedCell() {
    const values = new Set(cellsOf(this.#next()));
    const found = new Map();
    for (const move of this.#movesWith(this.#picks)) {
      for (const name of new Set(move.picked)) if (!values.has(name)) found.set(name, [...(found.get(name) ?? []), move]);
    }
    return found;
  }

  /**
   * @param {import("./types.js").Picker} kind
   * @returns {boolean} Whether a value of that kind could be meant now, legal or not.
   */
  #takes(kind) {
    return this.#picks.length ? this.#next().some((pick) => pick.kind === kind) : Boolean(this.#view?.firstPicks.includes(kind));
  }

  #draw() {
    const view = this.#view;
    if (!view) return;
    const [next, byCell] = [this.#next(), this.#byPickedCell()];
    const indexes = new Map(view.names.map((name, index) => [name, index]));
    const aimed = next.flatMap((pick) => (pick.kind === "dir" ? (pick.cells?.[0] ?? []) : []));
    const picked = [...cellsOf(this.#picks), ...this.#gathered];
    // A move that builds is made on a side, so its cell gets no dot.
    /** @type {Set<Pick>} */
    const builders = new Set(view.sides.flatMap((side) => side.moves).map((n) => view.moves[n].picks[0]));
    const offered = [...cellsOf(next.filter((pick) => !builders.has(pick))), ...aimed];
    const legal = new Set([...offered, ...byCell.keys()].filter((name) => !this.#gathered.includes(name)));
    // Where many cells make one move, marks on all of them would say nothing.
    const marked = [...legal].filter((name) => (byCell.get(name)?.[0].picked.length ?? 1) === 1);
    const hint = view.moves.find((move) => move.command === this.#hinted);
    // A dot would hide a piece, and says nothing where every free cell is legal.
    const isFree = (/** @type {string} */ name) => !view.cells[indexes.get(name) ?? -1];
    const free = marked.filter(isFree);
    const isEverywhere = view.fills || (free.length > 60 && free.length === view.names.filter((name) => name && isFree(name)).length);
    const named = {
      ...this.#marks,
      legal: isEverywhere ? [] : free,
      movable: view.fills ? [] : marked.filter((name) => !isFree(name)),
      picked,
      hinted: [...cellsOf(hint?.picks ?? []), ...(hint?.picked ?? [])],
    };
    const marks = Object.entries(named).map(([kind, names]) => [kind, names.map((name) => indexes.get(name))]);
    this.board.mark({ changed: view.changed, taken: view.taken, ...Object.fromEntries(marks) });
    const [from, to] = this.#picks.filter((pick) => pick.kind === "cell").map((pick) => indexes.get(pick.value));
    if (from !== undefined && to !== undefined) this.board.foreshadow(from, to);

    this.#cursor.targets.forEach((target, index) => {
      const name = view.names[index];
      if (!name) return;
      const label = `${name}, ${view.contents[index]}${picked.includes(name) ? ", picked" : ""}${legal.has(name) ? ", legal" : ""}`;
      if (target.getAttribute("aria-label") !== label) target.setAttribute("aria-label", label);
      target.classList.toggle("can", legal.has(name));
    });
    this.board.host.classList.toggle("swipes", this.#takes("dir"));
    byId("parts").textContent = this.#partsSoFar();
    this.#drawButtons(new Set([...byCell.values()].flat()), hint?.picks[this.#picks.length]?.words ?? this.#hinted);
  }

  /** @returns {string} The words that all the moves with these picks start with: "move d1 to d7 shoot …". */
  #partsSoFar() {
    const starts = new Set(this.#next().map((pick) => pick.words?.slice(0, -pick.value.length).trim()));
    if (!this.#picks.length || this.#view?.fills) return "";
    return `${starts.size === 1 ? [...starts][0] : this.#picks.map((pick) => pick.value).join(" ")} …`;
  }

  /**
   * @param {Set<Move>} onBoard Those that are made by picking a cell, and so need no button.
   * @param {string} hinted
   */
  #drawButtons(onBoard, hinted) {
    /** @type {Map<string, import("./choices.js").Choice>} */
    const choices = new Map();
    const offer = (/** @type {Move} */ { command }) => choices.set(command, { text: command, act: () => this.play(command) });
    const next = new Set(this.#next());
    const sets = new Set([...next].filter((pick) => pick.kind === "cells").map((pick) => pick.words));
    this.#meant?.forEach(offer);
    for (const move of this.#meant ? [] : this.#movesWith(this.#picks)) {
      const pick = move.picks[this.#picks.length];
      if (onBoard.has(move) && pick?.kind !== "dir") continue;
      if (!pick) offer(move);
      if (!next.has(pick) || pick.kind === "cell") continue;
      const arrow = pick.kind === "dir" && this.#arrows[this.#asSeen(pick.value)];
      const isOffered = pick.kind !== "cells" || sets.size <= MOST_SETS || pick.cells.length === this.#gathered.length;
      const text = arrow ? `${arrow} ${pick.words}` : pick.words;
      if (isOffered) choices.set(pick.words, { text, picture: pick.picture, act: () => this.#pick(pick) });
    }
    const isFirst = !this.#picks.length && !this.#gathered.length && !this.#meant;
    if (!isFirst) choices.set("", { text: "Cancel", act: () => this.#back(0) });
    this.#choices.show(choices, { hinted, isFirst, spare: this.#cursor.target });
  }

  get #arrows() {
    return this.#view?.ground.slant ? SLANTED_ARROWS : ARROWS;
  }

  /** @param {string} direction @returns {string} On the screen if it is on the board, and the other way round. */
  #asSeen(direction) {
    return this.board.isTurned ? OPPOSITES[direction] : direction;
  }

  /** @param {number} kept */
  #back(kept) {
    [this.#gathered, this.#meant] = [[], null];
    [this.#picks, this.#marks] = [this.#picks.slice(0, kept), { ...this.#marks, blamed: [] }];
    byId("message").replaceChildren(kept && (this.#takes("cell") || this.#byPickedCell().size) ? "Now pick a cell." : "");
    this.#draw();
  }

  /**
   * @param {Pick} pick
   * @returns {void}
   */
  #pick(pick) {
    [this.#gathered, this.#meant] = [[], null];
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
      return this.#back(picks.length);
    }
    const again = this.#picks.findLastIndex((earlier) => earlier.kind === "cell" && isSame(earlier, pick));
    if (again >= 0) return this.#back(again);
    // Another piece of one's own starts the move afresh.
    if (this.#picks.length && pick.kind === "cell" && this.#movesWith([pick]).some((move) => move.picks.length > 1)) {
      this.#picks = [pick];
      return this.#back(1);
    }
    this.refuse(picks);
  }

  /** @param {Move[]} moves Makes the one, or offers them. */
  #mean(moves) {
    if (moves.length === 1) return this.play(moves[0].command);
    this.#back(0);
    this.#meant = moves;
    this.#draw();
  }

  /**
   * @param {View} view
   * @param {Side} side
   */
  #pickSide(view, side) {
    const meant = movesAt(view, side);
    const begun = meant.filter((move) => this.#movesWith(this.#picks).includes(move));
    if (meant.length) return this.#mean(begun.length ? begun : meant);
    this.#back(0);
    this.refuse(picksFor(view, side));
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
    this.#cursor.moveTo(index);
    const name = this.#view?.names[index];
    if (!this.#view || !name) return;
    const named = this.#byPickedCell().get(name);
    if (named) return this.#mean(named);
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
    const landing = this.#movesWith(this.#picks).filter((move) => move.landings.includes(name));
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

  /** @param {number} turns Clockwise from the right of the screen. */
  #swipe(turns) {
    const nearest = (/** @type {string[]} */ names) => this.#asSeen(names[Math.round((turns + 1) * names.length) % names.length]);
    const near = nearest(Object.keys(this.#arrows));
    const isMeant = this.#arrows === SLANTED_ARROWS || this.#next().some((pick) => pick.kind === "dir" && pick.value === near);
    this.#pick({ kind: "dir", value: isMeant ? near : nearest(["R", "B", "L", "T"]) });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, target } = event;
    const view = this.#view;
    if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented || !view) return;
    if (target instanceof Element && target.matches("input, #editor, select, pre, ol, dialog, dialog *")) return;
    const isOnBoard = target === this.#cursor.target;
    const direction = KEYS[key] && this.#asSeen(KEYS[key]);
    // Where a slot could take either, the arrows go from cell to cell, and with Shift they make a move.
    const wantsCell = this.#next().some((pick) => pick.kind !== "dir") && this.#takes("cell");
    const isMove = event.shiftKey || !(isOnBoard && wantsCell);
    const cell = view.names[this.#cursor.index];

    if (key === "Escape") this.#back(0);
    else if (view.fills && cell && this.#keypad.press(key, cell, view.moves)) this.#cursor.target?.focus();
    else if (direction && isMove && this.#takes("dir")) this.#pick({ kind: "dir", value: direction });
    else if (direction && isOnBoard) this.#step(direction, view);
    else if (direction && target === this.board.host) this.#cursor.target?.focus();
    else if ((key === "Enter" || key === " ") && isOnBoard) this.#click(this.#cursor.index);
    else return;
    event.preventDefault();
  }

  /**
   * @param {string} direction
   * @param {View} view
   */
  #step(direction, view) {
    if (view.fills && this.#picks.length) this.#back(0);
    this.#cursor.step(direction, view);
  }
}
