// The way to the engine: the server of `lagno play`, or a worker. src/tools/page/mod.rs says what it is asked.

/**
 * @typedef {object} Pick
 * @property {"cell" | "cells" | "dir" | "other"} kind
 * @property {string} value
 * @property {string | null} [label]
 * @property {[number, number] | null} [step]
 * @property {string[]} [cells] Those of a set; or those that a direction leads to, in one step and in two.
 */

/**
 * @typedef {{line: string, names: [string, string][], moves: number[]}} Side
 * @typedef {{command: string, picks: Pick[]}} Move
 * @typedef {{name: string, kind: string, value: string}} Option
 * @typedef {{name: string, source: string, set: Record<string, string>, stamp?: string}} Script
 */

/**
 * @typedef {object} Diagnostic
 * @property {string} code
 * @property {boolean} isError
 * @property {string} message
 * @property {string} help
 * @property {string} report All of it, as a terminal shows it.
 * @property {string[]} cells
 * @property {[number, number, number] | null} place The line, column and length in the script.
 */

/**
 * @typedef {object} View
 * @property {import("./board.js").Ground} ground
 * @property {number[]} cells
 * @property {string[]} glyphs
 * @property {(string | null)[]} names There is none for a hole.
 * @property {Side[]} sides
 * @property {string[][]} landings For each move with a direction, the cells where it puts a piece.
 * @property {string[]} contents
 * @property {number[]} changed
 * @property {string} caption
 * @property {string[][]} table
 * @property {string[]} players
 * @property {number} mover
 * @property {boolean} canMove Some player has a move, though it may not be shown.
 * @property {{viewer: number, record: string[]} | null} seen Whose view this is, if not all is shown, and the moves as they saw them.
 * @property {boolean} isOver
 * @property {boolean} canBeSolved
 * @property {boolean} isSolved
 * @property {{name: string, par: number | null}[]} levels
 * @property {number | null} level The one that is being played, from 1.
 * @property {boolean} fills It is a puzzle of constraints, whose moves also change and erase the player's entries.
 * @property {string[]} [own] The cells whose numbers the player has entered.
 * @property {{message: string, cells: string[]} | null} [unmet] A constraint that does not hold.
 * @property {Move[]} moves
 * @property {boolean} hasAllMoves
 * @property {string[]} firstSlots
 * @property {Option[]} options
 */

/**
 * @typedef {object} Reply
 * @property {(string | Diagnostic)[]} said
 * @property {View | null} [view] There is none if the script does not load.
 * @property {string[]} entries
 * @property {number | null} level The one to ask for from now on.
 * @property {number} kept How many of the entries that were sent are legal.
 * @property {boolean} [hasMoved] Whether the entry was more than a question or a declaration.
 * @property {string[]} [seats] Those that `:computer` gave the computer.
 * @property {[string, [string, string][]] | null} [advice]
 * @property {string[] | null} [solution]
 * @property {{name: string, text: string} | null} [file]
 */

export const isServed = document.body.dataset.engine === "server";

/** The engine stops a run at 10 s, but a link can hold any number of runs. */
const PATIENCE = 15_000;

/**
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("`lagno play` does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export class Engine {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {(why: string) => void} */
  #abandon = () => {};

  /**
   * One request at a time.
   * @param {object} request
   * @returns {Promise<any>}
   */
  async ask(request) {
    const reply = await (isServed ? call("ask", request) : this.#askWorker(JSON.stringify(request)));
    if (reply.fault) throw new Error(reply.fault);
    return reply;
  }

  /**
   * @param {string} request
   * @returns {Promise<any>}
   */
  #askWorker(request) {
    const worker = (this.#worker ??= new Worker("worker.js", { type: "module" }));
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.#abandon("The script was stopped, since it ran for too long."), PATIENCE);
      const finish = () => {
        clearTimeout(timer);
        this.#abandon = () => {};
      };
      this.#abandon = (why) => {
        finish();
        worker.terminate();
        this.#worker = null;
        reject(new Error(why));
      };
      worker.onerror = () => this.#abandon("The engine could not be loaded.");
      worker.onmessage = ({ data }) => {
        if (data === null) return this.#abandon("The script was stopped, since it needs more memory or deeper calls than a browser gives.");
        finish();
        resolve(JSON.parse(data));
      };
      worker.postMessage(request);
    });
  }

  stop() {
    if (isServed) call("stop", null).catch(() => {});
    else this.#abandon("Stopped.");
  }
}
