// Steps through a recorded run. It is written into one page after board.js, without its import.
import { Board, byId, enable, showTable } from "./board.js";

/**
 * @typedef {object} Step
 * @property {number | null} line
 * @property {string} title
 * @property {string} kind Empty, `skipped`, `refused` or `failed`.
 * @property {string} detail
 * @property {string} caption
 * @property {string[][] | null} [table]
 * @property {number | null} [board] If there is a new one.
 * @property {[number, number][]} set Each cell that changes, and its glyph.
 * @property {number[]} marked
 * @property {number | null} [target]
 * @property {string} printed The output since the step before.
 */

/**
 * @type {{
 *   name: string, lines: string[], steps: Step[], glyphs: string[], boards: import("./board.js").Ground[], printed: string,
 *   error: {line: number | null, report: string} | null, notice: string
 * }}
 */
const run = JSON.parse(byId("run").textContent ?? "");
const steps = run.steps.length
  ? run.steps
  : [{ line: null, title: "", kind: "", detail: "", caption: "", set: [], marked: [], printed: "" }];
const end = steps.length - 1;
const board = new Board(byId("board"));
const [slider, number, speed] = ["slider", "number", "speed"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
let at = 0;
let timer = 0;

/** Steps hold only changes, so a position is built up from the last step that has a whole board. */
function drawBoard() {
  let start = at;
  while (start > 0 && typeof steps[start].board !== "number") start--;
  const ground = run.boards[steps[start].board ?? -1];
  if (!ground) return;
  const cells = new Uint32Array(ground.width * ground.height);
  for (const step of steps.slice(start, at + 1)) for (const [index, glyph] of step.set) cells[index] = glyph;
  board.draw(ground, cells, run.glyphs);
  board.mark({ [steps[at].kind ? "blamed" : "changed"]: steps[at].marked, target: [steps[at].target] });
  const place = steps[at].target ?? steps[at].marked[0];
  if (place !== undefined) board.reveal(place);
}

/** @param {number | null} line */
function markLine(line) {
  const script = byId("script");
  script.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const item = line && /** @type {HTMLElement} */ (script.children[line - 1]);
  if (!item) return;
  item.setAttribute("aria-current", "step");
  script.scrollTop = item.offsetTop - script.clientHeight / 2;
}

function showOutput() {
  const latest = document.createElement("mark");
  latest.textContent = steps[at].printed + (at === end ? run.printed : "");
  const output = byId("output");
  output.replaceChildren(steps.slice(0, at).reduce((all, past) => all + past.printed, ""), latest);
  byId("output-part").hidden = !output.textContent;
  output.scrollTop = output.scrollHeight;
}

/** @param {number} step */
function show(step) {
  at = Math.max(0, Math.min(end, Math.round(step)));
  const { title, kind, detail, caption, line } = steps[at];
  drawBoard();
  markLine(at === end && run.error?.line ? run.error.line : line);
  showOutput();
  byId("title").textContent = title;
  byId("detail").textContent = kind ? `${kind}: ${detail}` : detail;
  byId("detail").className = kind;
  byId("caption").textContent = caption;
  showTable(steps[at].table ?? []);
  slider.value = number.value = String(at);
  for (const id of ["first", "back"]) enable(id, at > 0);
  for (const id of ["next", "last"]) enable(id, at < end);
  if (at === end) pause();
}

function pause() {
  clearInterval(timer);
  timer = 0;
  byId("play").textContent = "Play";
}

function play() {
  pause();
  const rate = Number(speed.value);
  const stride = Math.ceil(rate / 20);
  timer = setInterval(() => show(at + stride), (1000 * stride) / rate);
  byId("play").textContent = "Pause";
}

/** @param {number} step */
function go(step) {
  pause();
  show(step);
}

document.title = byId("name").textContent = run.name;
for (const text of run.lines) byId("script").appendChild(document.createElement("li")).textContent = text;
slider.max = number.max = String(end);
byId("count").textContent = `of ${end}`;
byId("notice").textContent = run.notice;
byId("error").textContent = run.error?.report ?? "";
byId("error-part").hidden = !run.error;

byId("play").onclick = () => {
  if (timer) return pause();
  if (at === end) show(0);
  play();
};
speed.onchange = () => timer && play();
slider.oninput = () => go(Number(slider.value));
number.onchange = () => go(Number(number.value));
/** @type {[string, string, () => void][]} */
const moves = [
  ["first", "Home", () => go(0)],
  ["back", "ArrowLeft", () => go(at - 1)],
  ["next", "ArrowRight", () => go(at + 1)],
  ["last", "End", () => go(end)],
];
for (const [id, , move] of moves) byId(id).onclick = move;
document.onkeydown = (event) => {
  const move = moves.find(([, key]) => key === event.key)?.[2];
  // Whatever scrolls or takes text has its own use for these keys.
  const isTaken = event.target instanceof Element && event.target.matches("pre, ol, input, select, .zoomed");
  if (!move || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  move();
};
show(run.error ? end : 0);
