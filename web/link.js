// A game in the fragment of an address, which no server is sent.

/** As the limit on a request to `lagno play`. A short link could unpack to gigabytes. */
const MOST_BYTES = 4 << 20;

/**
 * @param {import("./game.js").Saved} saved
 * @returns {Promise<string>}
 */
export async function pack(saved) {
  const stream = new Blob([JSON.stringify(saved)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const digits = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `1${digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/**
 * @param {string} fragment Its first character is the version of this format.
 * @returns {Promise<import("./game.js").Saved>}
 */
export async function unpack(fragment) {
  let size = 0;
  try {
    if (!fragment.startsWith("1")) throw new Error();
    const bytes = Uint8Array.from(atob(fragment.slice(1).replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    const bound = new TransformStream({
      transform: (chunk, out) => ((size += chunk.length) > MOST_BYTES ? out.error() : out.enqueue(chunk)),
    });
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bound);
    const { name, source, path, base, set, entries, computer, future = [], standIns, isWaiting, working, level } =
      await new Response(stream).json();
    /** @type {(set: object) => Record<string, string>} */
    const texts = (set) => Object.fromEntries(Object.entries(set).map(([key, value]) => [key, String(value)]));
    /** @type {(entry: any) => import("./game.js").Entry} */
    const entry = ({ code, unasked }) => ({ code: String(code), unasked: Boolean(unasked) });
    return {
      name: String(name),
      source: source === undefined ? undefined : String(source),
      path: typeof path === "string" ? path : undefined,
      base: typeof base === "string" ? base : undefined,
      set: texts(set),
      level: Number.isInteger(level) && level > 0 ? level : undefined,
      entries: [...entries].map(entry),
      future: [...future].map(entry),
      standIns: Number.isInteger(standIns) && standIns > 0 ? standIns : 0,
      isWaiting: Boolean(isWaiting),
      working: working ? { source: String(working.source), set: texts(working.set) } : undefined,
      computer: [...computer].map(String),
    };
  } catch {
    throw new Error(size > MOST_BYTES ? "The script in this link is too large to open." : "This link is damaged or cut short.");
  }
}
