// The board as a grid that can be clicked, and walked with the keyboard.
import { shape } from "./board.js";

/** @import { Board } from "./board.js" */

export class Cursor {
  /** The cell that the keyboard is on. */
  index = 0;
  /** One over each cell. @type {SVGElement[]} */
  targets = [];

  /** @returns {SVGElement | undefined} */
  get target() {
    return this.targets[this.index];
  }

  /**
   * @param {Board} board
   * @param {import("./types.js").View} view
   * @returns {SVGElement} The grid for a new board.
   */
  makeGrid(board, { ground: { width, height }, names }) {
    const grid = shape("g", { role: "grid", "aria-label": "The board" });
    this.targets = [];
    for (let line = 0; line < height; line++) {
      const row = grid.appendChild(shape("g", { role: "row" }));
      for (let index = line * width; index < (line + 1) * width; index++) {
        const target = shape("rect", { role: "gridcell", tabindex: -1, ...board.place(index) });
        this.targets.push(target);
        if (names[index]) row.append(target);
      }
    }
    this.index = names.findIndex(Boolean);
    this.target?.setAttribute("tabindex", "0");
    return grid;
  }

  /** @param {number} index */
  moveTo(index) {
    this.target?.setAttribute("tabindex", "-1");
    this.index = index;
    this.target?.setAttribute("tabindex", "0");
  }

  /**
   * Goes on over holes. Where none lies straight up or down, it takes one from the nearest column.
   * @param {string} direction
   * @param {import("./types.js").View} view
   */
  step(direction, { ground: { width }, names }) {
    const [across, down] = [Number(direction === "R") - Number(direction === "L"), Number(direction === "B") - Number(direction === "T")];
    const ahead = names.flatMap((name, index) => {
      const [dx, dy] = [(index % width) - (this.index % width), Math.floor(index / width) - Math.floor(this.index / width)];
      const [along, aside] = across ? [dx * across, Math.abs(dy)] : [dy * down, Math.abs(dx)];
      return name && along > 0 && !(across && aside) ? [{ index, cost: aside * names.length + along }] : [];
    });
    const [nearest] = ahead.sort((a, b) => a.cost - b.cost);
    if (nearest) this.moveTo(nearest.index);
    this.target?.focus();
  }
}
