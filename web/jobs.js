// The page does one thing at a time, in the order that it was asked for.
import { byId } from "./board.js";
import { tell } from "./dom.js";

/** After so many milliseconds a job can be stopped. */
const SLOW = 300;

export class Jobs {
  /** The one that is running counts too. */
  waiting = 0;
  #queue = Promise.resolve();

  /** @param {() => Promise<void>} after What is done after each. */
  constructor(after) {
    this.after = after;
  }

  /**
   * @param {() => Promise<void>} job
   * @returns {Promise<void>} It never fails.
   */
  add(job) {
    document.body.ariaBusy = String(++this.waiting > 0);
    this.#queue = this.#queue.then(async () => {
      const slow = setTimeout(() => (byId("stop").hidden = false), SLOW);
      await job().catch((error) => tell(error.message, "refused"));
      clearTimeout(slow);
      byId("stop").hidden = true;
      this.waiting--;
      await this.after();
      document.body.ariaBusy = String(this.waiting > 0);
    });
    return this.#queue;
  }
}
