// The file that `lagno play` serves.
import { call } from "./engine.js";

/** @typedef {string | {ours: string, theirs: string}} Part Lines that are agreed, or a conflict. */

export class ServedFile {
  name = "";
  /** There is none if a game of the library is served. @type {string | undefined} */
  path;
  /** As it was last read. */
  source = "";
  /** @type {Record<string, string>} */
  set = {};
  /** @type {number | undefined} */
  level;
  /** Changes when a file that it uses does. */
  stamp = "";
  /** It does not exist until it is saved. */
  isNew = false;

  async read() {
    const { name, path, source, set, level, stamp, isNew } = await call("file");
    this.name = source === null ? `${name}.grid` : name;
    this.path = source === null ? undefined : (path ?? name);
    this.source = source ?? "";
    this.set = set;
    this.level = level ?? undefined;
    this.stamp = stamp;
    this.isNew = isNew;
  }

  /** @returns {Promise<boolean>} Whether it, or a file that it uses, has changed since it was read. */
  async hasChanged() {
    const { source, stamp } = await call("file");
    return (source ?? "") !== this.source || stamp !== this.stamp;
  }

  /**
   * @param {string | null} base The text that the edits started from.
   * @param {string} text
   * @returns {Promise<Part[]>} The edits, merged with whatever has been done to the file since.
   */
  async merge(base, text) {
    return base === this.source || text === this.source ? [text] : call("merge", [base, text, this.source]);
  }

  /**
   * @param {string | null} base
   * @param {string} text
   * @returns {Promise<boolean>} Whether it already has every one of these edits.
   */
  async holds(base, text) {
    const merged = agreed(await this.merge(base, text));
    return merged === this.source || (base !== this.source && merged === `${this.source}\n`);
  }

  /**
   * @param {string} text
   * @returns {Promise<boolean>} False if the file has changed since it was read, and so is left alone.
   */
  async write(text) {
    try {
      await call("file", [this.source, text]);
    } catch (error) {
      const old = this.source;
      await this.read();
      if (this.source === old) throw error;
      return false;
    }
    [this.source, this.isNew] = [text, false];
    return true;
  }
}

/** @param {Part[]} parts @returns {string | null} Their text, if there is no conflict. */
export function agreed(parts) {
  return parts.every((part) => typeof part === "string") ? parts.join("") : null;
}
