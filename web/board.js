// Draws a board, for the page and for the replay. Its markup comes from the engine, which has escaped the script's text.

/** @typedef {import("./types.js").Ground} Ground */

/** The least height of a coordinate, in pixels. */
const LEGIBLE = 11;
/** How long a piece takes to move, in milliseconds. */
const MOTION = 180;
/** A greater change than this many cells is shown at once. */
const MOST_ANIMATED = 64;

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A button that cannot be used keeps its place and the focus.
 * @param {string} id
 * @param {boolean} can
 */
export function enable(id, can) {
  byId(id).setAttribute("aria-disabled", String(!can));
}

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @returns {SVGElement}
 */
export function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

/**
 * Shows the states that have a value for each player.
 * @param {string[][]} rows The first names the players.
 */
export function showTable(rows) {
  const table = /** @type {HTMLTableElement} */ (byId("table"));
  table.replaceChildren();
  rows.forEach((entries, line) => {
    const row = table.insertRow();
    entries.forEach((entry, column) => {
      row.appendChild(document.createElement(line && column ? "td" : "th")).textContent = entry;
    });
  });
}

export class Board {
  /** @type {Ground | null} */
  ground = null;
  /** The markup of the glyph in each cell. @type {string[]} */
  #shown = [];
  /** @type {SVGElement[]} */
  #cells = [];
  #size = { width: 1, height: 1 };
  #zoom = 1;
  /** It is seen from the other side. */
  isTurned = false;

  /** @param {HTMLElement} host It scrolls, and its size does not depend on the board's. */
  constructor(host) {
    this.host = host;
    new ResizeObserver(() => this.#fit()).observe(host);
    byId("zoom-in").onclick = () => this.#zoomBy(1.5);
    byId("zoom-out").onclick = () => this.#zoomBy(1 / 1.5);
  }

  /**
   * @param {string} name
   * @returns {SVGElement}
   */
  layer(name) {
    return /** @type {SVGElement} */ (this.host.querySelector(`.${name}`));
  }

  /** For another game. */
  clear() {
    [this.ground, this.#zoom, this.isTurned] = [null, 1, false];
    this.host.replaceChildren();
  }

  /** It must then be drawn again. */
  turn() {
    [this.ground, this.isTurned] = [null, !this.isTurned];
  }

  /**
   * Touches only the cells that have changed.
   * @param {Ground} ground
   * @param {ArrayLike<number>} cells Each a number of a glyph from 1, or 0.
   * @param {string[]} glyphs
   * @returns {boolean} Whether the board is a new one.
   */
  draw(ground, cells, glyphs) {
    const isNew = ground.svg !== this.ground?.svg;
    if (isNew) {
      this.host.innerHTML = ground.svg;
      const { width, height } = /** @type {SVGSVGElement} */ (this.host.firstElementChild).viewBox.baseVal;
      [this.ground, this.#size, this.#shown, this.#cells] = [ground, { width, height }, [], []];
      this.layer("cells").setAttribute("aria-hidden", "true");
      this.layer("coordinates").setAttribute("aria-hidden", "true");
      this.host.classList.toggle("turned", this.isTurned);
      this.#fit();
    }
    this.host.style.visibility = ground.isDrawn ? "" : "hidden";
    /** @type {Map<string, SVGElement>} */
    const parsed = new Map();
    /** @type {{index: number, was: string, old?: SVGElement}[]} */
    const changes = [];
    const layer = this.layer("cells");
    for (let index = 0; index < cells.length; index++) {
      const [was, markup] = [this.#shown[index] ?? "", glyphs[cells[index] - 1] ?? ""];
      if (markup === was) continue;
      const glyph = parsed.get(markup) ?? this.#parse(markup);
      parsed.set(markup, glyph);
      changes.push({ index, was, old: this.#cells[index] });
      this.#cells[index]?.remove();
      [this.#cells[index], this.#shown[index]] = [this.#copy(glyph, index), markup];
      if (markup) layer.append(this.#cells[index]);
    }
    if (!isNew && changes.length <= MOST_ANIMATED && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.#animate(changes);
    return isNew;
  }

  /**
   * On a board that is turned, all stays upright but what joins a cell to its neighbours.
   * @param {string} markup
   * @returns {SVGElement}
   */
  #parse(markup) {
    const glyph = Object.assign(shape("g", {}), { innerHTML: markup });
    const middle = /** @type {Ground} */ (this.ground).cell / 2;
    for (const part of this.isTurned ? glyph.querySelectorAll(":scope > :not(title, .fence, [stroke-linecap=square])") : []) {
      part.setAttribute("transform", `rotate(180 ${middle} ${middle}) ${part.getAttribute("transform") ?? ""}`);
    }
    return glyph;
  }

  /**
   * @param {SVGElement} glyph
   * @param {number} index
   * @returns {SVGElement}
   */
  #copy(glyph, index) {
    const [copy, { x, y }] = [/** @type {SVGElement} */ (glyph.cloneNode(true)), this.place(index)];
    copy.setAttribute("transform", `translate(${x} ${y})`);
    return copy;
  }

  /**
   * A glyph slides from the nearest cell that has lost its like. Any other fades in, or out.
   * @param {{index: number, was: string, old?: SVGElement}[]} changes
   */
  #animate(changes) {
    const left = new Set(changes.filter(({ was }) => was));
    const at = (/** @type {number} */ index) => ({ transform: `translate(${this.place(index).x}px, ${this.place(index).y}px)` });
    for (const { index } of changes.filter((change) => this.#shown[change.index])) {
      const { x, y } = this.place(index);
      const distance = (/** @type {{index: number}} */ other) => Math.hypot(this.place(other.index).x - x, this.place(other.index).y - y);
      const [from] = [...left].filter(({ was }) => was === this.#shown[index]).sort((a, b) => distance(a) - distance(b));
      left.delete(from);
      this.#cells[index].animate(from ? [at(from.index), at(index)] : [{ opacity: 0 }, { opacity: 1 }], { duration: MOTION, easing: "ease-out" });
    }
    for (const { old } of left) {
      if (!old) continue;
      this.layer("cells").before(old);
      old.animate([{ opacity: 1 }, { opacity: 1 }, { opacity: 0 }], MOTION).onfinish = () => old.remove();
    }
  }

  /**
   * Shows the piece of one cell faintly on another, until the next marks.
   * @param {number} from
   * @param {number} to
   */
  foreshadow(from, to) {
    if (!this.#shown[from]) return;
    const copy = this.#copy(this.#cells[from], to);
    copy.classList.add("foreshadowed");
    this.layer("marks").append(copy);
  }

  /** @param {number} index Scrolls a zoomed board as little as brings that cell into view. */
  reveal(index) {
    const probe = this.layer("over").appendChild(shape("rect", this.place(index)));
    const [cell, room] = [probe.getBoundingClientRect(), this.host.getBoundingClientRect()];
    probe.remove();
    const beyond = (/** @type {number} */ start, /** @type {number} */ end) => Math.min(0, start - cell.width) + Math.max(0, end + cell.width);
    this.host.scrollBy(beyond(cell.left - room.left, cell.right - room.right), beyond(cell.top - room.top, cell.bottom - room.bottom));
  }

  /**
   * The attributes of a rectangle over a cell.
   * @param {number} index
   * @returns {{x: number, y: number, width: number, height: number, rx: number}}
   */
  place(index) {
    const { width, cell, left, slant, pitch, rounding } = /** @type {Ground} */ (this.ground);
    const line = Math.floor(index / width);
    return { x: left + (index % width) * cell + line * slant, y: line * pitch, width: cell, height: cell, rx: rounding };
  }

  /**
   * Cells that have `changed` are tinted under their pieces; any other kind is drawn over them.
   * @param {Record<string, (number | null | undefined)[]>} kinds The cells of each CSS class.
   */
  mark(kinds) {
    const [under, over] = [this.layer("marks"), this.layer("over")];
    under.replaceChildren();
    over.replaceChildren();
    for (const [kind, cells] of Object.entries(kinds)) {
      for (const index of cells) {
        if (index === null || index === undefined) continue;
        const { x, y, width, rx } = this.place(index);
        const dot = { class: kind, cx: x + width / 2, cy: y + width / 2, r: 6 };
        const box = { class: kind, x: x + 2, y: y + 2, width: width - 4, height: width - 4, rx: rx || 5 };
        if (kind === "changed") under.append(shape("rect", { class: kind, ...this.place(index) }));
        else if (kind === "taken") under.append(shape("path", { class: kind, d: `M${dot.cx - 7} ${dot.cy - 7}l14 14m0 -14l-14 14` }));
        else over.append(kind === "legal" ? shape("circle", dot) : shape("rect", box));
      }
    }
  }

  /** @param {number} factor */
  #zoomBy(factor) {
    const { host } = this;
    const middle = [
      (host.scrollLeft + host.clientWidth / 2) / host.scrollWidth,
      (host.scrollTop + host.clientHeight / 2) / host.scrollHeight,
    ];
    this.#zoom = Math.max(1, Math.min(12, this.#zoom * factor));
    this.#fit();
    host.scrollTo(middle[0] * host.scrollWidth - host.clientWidth / 2, middle[1] * host.scrollHeight - host.clientHeight / 2);
  }

  /** Scales the board. Where its coordinates would be too small, they grow and only some are shown. */
  #fit() {
    const [svg, { width, height }, { host, ground }] = [this.host.firstElementChild, this.#size, this];
    if (!svg || !ground || !host.offsetWidth) return;
    const room = (/** @type {number} */ border) =>
      Math.min((host.offsetWidth - border) / width, (host.offsetHeight - border) / height, 2.2) * this.#zoom;
    const font = Math.max(14, LEGIBLE / room(0));
    const border = (font - 14) * 1.4;
    const scale = room(2 * border * room(0));
    svg.setAttribute("viewBox", `${-border} ${-border} ${width + 2 * border} ${height + 2 * border}`);
    svg.setAttribute("width", String(Math.floor((width + 2 * border) * scale)));
    svg.setAttribute("height", String(Math.floor((height + 2 * border) * scale)));
    const [labels, every] = [this.layer("coordinates"), Math.ceil((font * 1.5) / ground.cell)];
    labels.setAttribute("font-size", String(font));
    [...labels.children].forEach((label, n) => {
      const isRow = n >= ground.width;
      label.setAttribute("display", (isRow ? n - ground.width : n) % every ? "none" : "inline");
      const upright = this.isTurned ? `rotate(180 ${label.getAttribute("x")} ${Number(label.getAttribute("y")) - font / 3})` : "";
      label.setAttribute("transform", `translate(${isRow ? -border / 2 : 0} ${isRow ? (font - 14) / 3 : 0}) ${upright}`);
    });
    enable("zoom-out", this.#zoom > 1.01);
    host.classList.toggle("zoomed", this.#zoom > 1.01);
  }
}
