// The way to an engine: the server of `lagno play`, or a worker. types.d.ts says what it is asked.

/** @import { Analysis, Ask, Completion, Edit, Hover, Library } from "./types.js" */
/** @typedef {{library: Library, analyse: Analysis, complete: Completion, hover: Hover | null, format: Edit[] | null}} Answers */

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
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  /** @param {"ask" | "analyse"} path Each has an engine of its own, so that a run holds up no editing. */
  constructor(path) {
    this.path = path;
  }

  /**
   * Requests are answered in turn.
   * @template {Ask} Asked
   * @param {Asked & Partial<import("./types.js").Request>} request
   * @returns {Promise<Asked["ask"] extends keyof Answers ? Answers[Asked["ask"]] : import("./types.js").Reply>}
   */
  async ask(request) {
    const send = () => (isServed ? call(this.path, request) : this.#askWorker(JSON.stringify(request)));
    const replied = this.#last.then(send, send);
    this.#last = replied;
    const reply = await replied;
    if (reply?.fault) throw new Error(reply.fault);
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
    // The next request waits for this one, which would otherwise stop it too.
    if (isServed) this.#last = Promise.allSettled([this.#last, call("stop", null)]);
    else this.#abandon("Stopped.");
  }
}
