// The page: it keeps the game, asks the engine about it one request at a time, and shows the replies.
import { byId, enable, showTable } from "./board.js";
import { askAboutConflicts, dropConflicts } from "./conflicts.js";
import { download, make, tell } from "./dom.js";
import { Drafts } from "./drafts.js";
import { Engine, isServed } from "./engine.js";
import { ServedFile, agreed } from "./file.js";
import { Game } from "./game.js";
import { Levels } from "./levels.js";
import { pack, unpack } from "./link.js";
import { Picker } from "./picker.js";
import { Screen } from "./screen.js";
import { MOST_COLOURED, Source } from "./source.js";
import { Tab } from "./tab.js";

/**
 * @typedef {import("./engine.js").Reply} Reply
 * @typedef {import("./engine.js").Diagnostic} Diagnostic
 * @typedef {import("./game.js").Saved} Saved
 */

const engine = new Engine();
const drafts = new Drafts();
const tab = new Tab();
const file = new ServedFile();
const picker = new Picker((command) => move({ ask: "enter", text: command }), refuse);
const source = new Source(edited);
const screen = new Screen(() => later(look));
const levels = new Levels((level) => later(travel(() => game.startLevel(level))));
const [menu, strength] = ["games", "strength"].map((id) => /** @type {HTMLSelectElement} */ (byId(id)));

/** By the names of their files. @type {Map<string, {summary: string, source: string}>} */
const library = new Map();
let game = new Game({ name: "", set: {}, entries: [], computer: [] }, "");
/** @type {import("./engine.js").View | null} */
let view = null;
/** The moves that are left of a solution, or the one that is hinted at. @type {string[]} */
let advised = [];
/** The computer has been stopped, and waits to be told to go on. */
let isPaused = false;
let isThinking = false;
let queue = Promise.resolve();
let waiting = 0;
let typing = 0;

/**
 * Does a job after those before it. The user's wishes come before the computer's thinking.
 * @param {() => Promise<void>} job
 * @returns {Promise<void>} It never fails.
 */
function later(job) {
  if (isThinking) engine.stop();
  document.body.ariaBusy = String(++waiting > 0);
  queue = queue.then(async () => {
    const slow = setTimeout(() => (byId("stop").hidden = false), 300);
    await job().catch((error) => tell(error.message, "refused"));
    clearTimeout(slow);
    byId("stop").hidden = true;
    if (--waiting === 0 && isComputersTurn() && !isPaused) later(think);
    await showState();
    document.body.ariaBusy = String(waiting > 0);
  });
  return queue;
}

/** @returns {boolean} */
function isComputersTurn() {
  return Boolean(view?.canMove && game.script && game.computer.includes(view.players[view.mover]));
}

/**
 * @param {object} request
 * @param {import("./engine.js").Script | null} [script]
 * @returns {Promise<Reply>}
 */
function ask(request, script = game.script) {
  if (!script) throw new Error("Mend the script first.");
  const luck = Math.floor(Math.random() * 2 ** 32);
  const entries = game.entries.map((entry) => entry.code);
  return engine.ask({ ...request, script, level: game.level, entries, luck, computer: game.computer, viewer: screen.viewer });
}

async function look() {
  take(await ask({ ask: "look" }));
}

/** @param {Reply} reply @returns {Diagnostic[]} */
function diagnostics(reply) {
  return reply.said.filter((said) => typeof said !== "string");
}

/**
 * Shows a reply.
 * @param {Reply} reply
 * @param {{isAsked?: boolean, keepsPicks?: boolean}} [how]
 */
function take(reply, { isAsked = false, keepsPicks = false } = {}) {
  const problem = diagnostics(reply).at(-1);
  if (!reply.view) return tell(problem?.message ?? "", "refused");
  const lost = game.entries[reply.kept];
  const added = game.update(reply, isAsked);
  const known = view?.seen?.viewer === reply.view.seen?.viewer ? (view?.seen?.record.length ?? 0) : Infinity;
  view = reply.view;
  screen.show(view, game.computer);
  // The computer's move would hide what has gone wrong.
  isPaused ||= Boolean(lost);
  if (added.length) advised = added[0].code === advised[0] ? advised.slice(1) : [];
  const news = view.seen?.record.slice(known + Number(isAsked)).filter((move, n, all) => move !== all[n - 1]);
  const drawn = news ?? added.filter((entry) => entry.unasked).map((entry) => entry.code);
  const legal = advised[0] ?? "";
  if (lost && view.seen) tell(`A move is no longer legal: ${problem?.message}`, "skipped");
  else if (lost) tell(`Move ${reply.kept + 1}, “${lost.code}”, is no longer legal: ${problem?.message}`, "skipped");
  else if (problem) tell(problem.code === "interrupted" ? "Stopped." : problem.message, "refused");
  else if (legal) showSolution();
  else if (view.unmet) tell(view.unmet.message, "dim");
  else tell(drawn.length ? `Played for you: ${drawn.slice(0, 8).join(", ")}` : "", "dim");
  const lastEntry = game.entries.findLast((entry) => !entry.unasked || game.computer.length);
  const last = (view.seen ? view.seen.record.at(-1) : lastEntry?.code)?.split(" ") ?? [];
  const target = last.filter((word) => view?.changed.some((index) => view?.names[index] === word)).slice(-1);
  const unmet = problem || legal || !game.entries.length ? [] : (view.unmet?.cells ?? []);
  picker.show(view, keepsPicks && !added.length, { own: view.own ?? [], unmet, target, blamed: problem?.cells ?? [] }, legal);
  if (reply.file) {
    download(reply.file.name, reply.file.text);
    tell(`${reply.file.name} is in your browser's downloads.`, "dim");
  }
}

/** @param {object} request */
function move(request) {
  if (isThinking) return tell("The computer is thinking. Stop it to move for it.", "dim");
  later(async () => {
    isPaused = false;
    const reply = await ask(request);
    take(reply, { isAsked: true, keepsPicks: true });
    if (!reply.said.length && "picks" in request && reply.entries.length === reply.kept) {
      tell(view?.isOver ? "The game is over." : "No move starts so. Use the buttons, or type the move.", "dim");
    }
  });
}

/** @param {import("./engine.js").Pick[]} picks */
function refuse(picks) {
  move({ ask: "pick", picks: picks.map((pick) => pick.value), kind: picks[picks.length - 1].kind });
}

async function think() {
  if (waiting > 1 || !isComputersTurn()) return;
  const made = game.entries.length;
  isThinking = true;
  byId("caption").append(" (thinking…)");
  try {
    take(await ask({ ask: "think", milliseconds: Number(strength.value) }));
  } finally {
    isThinking = false;
    // It is tried again only if it gave way to something else.
    isPaused ||= game.entries.length === made && waiting === 1;
  }
}

/** Loads the script as it is now written. If that fails, the last good one is still played. */
async function load() {
  const [script, loading] = [{ name: game.name, source: game.source, set: game.set, stamp: file.stamp }, game];
  if (game.isWaiting) isPaused = false;
  game.retry();
  const reply = await ask({ ask: "look" }, script);
  if (loading !== game) return;
  source.blame(reply.view ? [] : diagnostics(reply));
  log(reply.said.filter((said) => typeof said === "string" && !said.startsWith("chance: ")));
  advised = [];
  if (reply.view) {
    game.script = script;
    take(reply);
  } else {
    if (game.script) await look();
    tell(game.script ? "The script has an error, so this is the last game that worked." : "The script has an error.", "skipped");
  }
  showSettings();
  if (script.source.length <= MOST_COLOURED) source.colour(script.source, await engine.ask({ ask: "colours", script }));
}

/** @param {string} text */
function edited(text) {
  game.source = text;
  keepEdits();
  clearTimeout(typing);
  typing = setTimeout(() => later(load), 300);
}

function keepEdits() {
  drafts.keep(game);
  tab.keep(game.saved);
  drafts.sync().then(showEdits);
}

/**
 * @param {string} text
 * @param {string | null} original What it is an edit of.
 */
function rewrite(text, original) {
  game.source = text;
  game.original = original;
  source.show(text);
  keepEdits();
}

/** @param {string} name @returns {string | undefined} The file of the game with that name. */
function pathOf(name) {
  return name === file.name ? file.path : undefined;
}

/** @param {string} name @returns {string} Its text as the file or the library has it. */
function originalOf(name) {
  return pathOf(name) ? file.source : (library.get(name)?.source ?? "");
}

/** @param {Saved} saved */
async function open(saved) {
  const known = library.get(saved.name);
  dropConflicts();
  game = new Game(saved, originalOf(saved.name), pathOf(saved.name));
  game.draft = drafts.of(game.name).find(({ text, base }) => text === game.source && (!game.path || base === game.original)) ?? null;
  // Where the computer is to move in place of undone moves, it waits, as it did when the game was left.
  [view, isPaused] = [null, game.future.length > 0 && !game.standIns];
  picker.clear();
  screen.clear();
  addToMenu(saved.name);
  menu.value = saved.name;
  document.title = `${saved.name.replace(/\.grid$/, "")} · lagno`;
  byId("summary").textContent = known?.summary ?? "";
  byId("output").replaceChildren();
  source.show(game.source);
  source.area.readOnly = false;
  await catchUp();
  await load();
}

/** @param {string} name */
function addToMenu(name) {
  if (![...menu.options].some((option) => option.value === name)) menu.prepend(new Option(name, name));
}

/** @param {string} name @returns {Saved} The game as this tab left it, or else a new one with its latest edits. */
function resumed(name) {
  const [draft] = drafts.of(name);
  const { set, level } = name === file.name ? file : { set: {}, level: undefined };
  return tab.games.get(name) ?? { name, source: draft?.text, base: draft?.base, set, level, entries: [], computer: [] };
}

/**
 * A link's game takes another name if it would take the place of the user's own, or be saved over another file.
 * @param {Saved} linked
 * @returns {Saved}
 */
function besideOwn(linked) {
  const text = linked.source ?? originalOf(linked.name);
  const moves = (/** @type {Saved} */ { entries, future = [] }) => [...entries, ...future].map((entry) => entry.code).join("\n");
  const isFree = (/** @type {string} */ name) => {
    if (pathOf(name)) return name === linked.name && (linked.path ?? file.path) === file.path;
    const own = resumed(name);
    const hasOtherText = own.source !== undefined && own.source !== text;
    const hasOtherMoves = [...own.entries, ...(own.future ?? [])].some((entry) => !entry.unasked) && moves(own) !== moves(linked);
    return !hasOtherMoves && (!hasOtherText || (!tab.games.has(name) && drafts.of(name).some((draft) => draft.text === text)));
  };
  let name = linked.name;
  for (let n = 2; !isFree(name); n++) name = linked.name.replace(/(\.grid)?$/, `-${n}.grid`);
  return name === linked.name ? linked : { ...linked, name, source: text };
}

/** Takes the file's text, unless there are edits here that it lacks. */
async function catchUp() {
  if (!game.path || game.original === file.source) return;
  const text = game.source;
  if (game.isEdited && !(await file.holds(game.original, text))) return;
  if (game.source === text) rewrite(file.source, file.source);
}

/** Looks for changes to the file and the drafts, which an editor or another tab may make at any time. */
async function follow() {
  await drafts.sync();
  // Another tab has edited or discarded what this one still shows.
  if (game.draft && !drafts.all.some((draft) => draft.id === game.draft?.id)) keepEdits();
  showEdits();
  const complain = (/** @type {Error} */ error) => void (byId("message").textContent === error.message || tell(error.message, "skipped"));
  if (isServed && (await file.hasChanged().catch(complain))) {
    await later(async () => {
      await file.read();
      await catchUp();
      await load();
    });
  }
  setTimeout(follow, 500);
}

/**
 * Brings the file's changes into the edits, and asks about any conflicts.
 * @param {{saves: boolean}} how Whether the result is then written.
 */
async function merge({ saves }) {
  // Another game may have been opened while this waited for its turn.
  if (!game.path) return;
  await file.read();
  for (;;) {
    const [merging, ours, theirs] = [game, game.source, file.source];
    const parts = await file.merge(game.original, ours);
    if (game.source !== ours) continue;
    const text = agreed(parts);
    if (text === null) {
      return askAboutConflicts(parts, saves ? "Save these" : "Merge these", (chosen) => {
        if (game === merging && game.source === ours) rewrite(chosen, theirs);
        later(() => merge({ saves }));
      });
    }
    const isMerged = text !== ours;
    rewrite(text, theirs);
    if (saves && !(await file.write(text))) continue;
    // More may have been typed meanwhile.
    if (saves) rewrite(game.source, text);
    await drafts.sync();
    if (game.source !== game.script?.source) await load();
    if (saves) tell(`Saved ${game.name}${isMerged ? ", merged with the changes made to the file" : ""}.`, "dim");
    return;
  }
}

/** What the list of other drafts was last drawn from. */
let shownOthers = "";

function showEdits() {
  const hasOriginal = Boolean(game.path) || library.has(game.name);
  byId("name").textContent = `${game.name}${game.isEdited && hasOriginal ? " (edited)" : ""}`;
  byId("revert").hidden = !game.isEdited || !(hasOriginal || game.draft);
  byId("save").hidden = !game.path;
  enable("save", game.isEdited);
  byId("behind").hidden = !game.path || !game.isEdited || game.original === file.source;
  const danger = drafts.danger && `Your latest edits may not outlast this page, so download them: ${drafts.danger}`;
  if (byId("danger").textContent !== danger) byId("danger").textContent = danger;
  byId("danger").hidden = !danger;

  const others = drafts.of(game.name).filter((draft) => draft.text !== game.source);
  const ids = others.map((draft) => draft.id).join();
  if (ids === shownOthers) return;
  shownOthers = ids;
  const button = (/** @type {import("./drafts.js").Draft} */ draft) => {
    const onclick = () => later(() => switchTo(draft));
    return make("button", { onclick }, `Open those of ${new Date(draft.time).toLocaleString()}`);
  };
  byId("others").replaceChildren(make("span", { className: "skipped" }, "This script has other unsaved edits."), ...others.map(button));
  byId("others").hidden = !others.length;
}

/** @param {import("./drafts.js").Draft} draft The edits that it replaces stay a draft too. */
async function switchTo(draft) {
  if (draft.name !== game.name) return;
  if (game.isEdited && !game.draft) keepEdits();
  await open({ ...game.saved, source: draft.text, base: draft.base, working: undefined });
}

async function showState() {
  if (game.name) tab.keep(game.saved);
  showEdits();
  byId("caption").textContent = view ? view.caption || (view.moves.length || !view.hasAllMoves ? "Your move" : "No move is legal here") : "";
  showTable(view?.table ?? []);
  levels.show(view);
  byId("resume").hidden = !isPaused || !isComputersTurn();
  byId("hint").textContent = view?.canBeSolved ? "Solve" : "Hint";
  for (const [id, can] of Object.entries({ undo: game.canUndo, redo: game.future.length, restart: game.entries.length || game.isWaiting })) {
    enable(id, Boolean(can));
  }
  const item = (/** @type {import("./game.js").Entry} */ entry, /** @type {string} */ className) => make("li", { className }, entry.code);
  /** @type {import("./game.js").Entry[][]} */
  const [past, future] = view?.seen ? [view.seen.record.map((code) => ({ code })), []] : view ? [game.entries, game.future] : [[], []];
  const [list, first] = [/** @type {HTMLOListElement} */ (byId("moves")), Math.max(0, past.length - 1000)];
  const made = past.slice(first).map((entry) => item(entry, entry.unasked ? "unasked" : ""));
  list.start = first + 1;
  list.replaceChildren(...made, ...future.slice(0, 1000).map((entry) => item(entry, "undone")));
  list.scrollTop = (made.at(-1)?.offsetTop ?? 0) - list.clientHeight / 2;
  // Browsers limit how often the address may change, so it waits for the computer to finish.
  if (game.name && waiting === 0) await showAddress();
}

async function showAddress() {
  const [saved, hash] = [game.saved, location.hash];
  const fragment = await pack(saved);
  // A link may have been followed meanwhile.
  if (location.hash === hash) tab.setAddress(saved.name, fragment);
}

/**
 * Replaces some controls, and gives the focus back to the one with the same name.
 * @param {string} id
 * @param {HTMLElement[]} labels
 */
function refill(id, labels) {
  const focused = byId(id).contains(document.activeElement) ? document.activeElement?.getAttribute("name") : null;
  byId(id).replaceChildren(...labels);
  for (const control of byId(id).querySelectorAll("input, select")) {
    if (control instanceof HTMLElement && control.getAttribute("name") === focused) control.focus();
  }
}

function showSettings() {
  const seats = (view?.players ?? []).map((name) => {
    const seat = make("select", { name }, new Option("you"), new Option("computer", "computer", false, game.computer.includes(name)));
    seat.onchange = () => {
      game.computer = [...game.computer.filter((other) => other !== name), ...(seat.value === "computer" ? [name] : [])];
      later(async () => {
        isPaused = false;
        await look();
      });
    };
    return make("label", {}, name, seat);
  });
  refill("seats", seats);
  byId("strength-part").hidden = !seats.length;
  const options = (view?.options ?? []).map(({ name, kind, value: usual }) => {
    const [type, value] = [{ int: "number", bool: "checkbox" }[kind] ?? "text", Object.hasOwn(game.set, name) ? game.set[name] : usual];
    const input = make("input", { name, type, value, checked: value === "true" });
    input.onchange = () => {
      game.set = { ...game.set, [name]: kind === "bool" ? String(input.checked) : input.value };
      if (!input.value && kind === "int") delete game.set[name];
      later(load);
    };
    return make("label", {}, name, input);
  });
  const reset = make("button", {}, "Reset the options");
  reset.onclick = () => {
    game.set = {};
    later(load);
  };
  refill("options", Object.keys(game.set).length ? [...options, reset] : options);
}

/** @param {(string | Diagnostic)[]} said */
function log(said) {
  const output = byId("output");
  output.textContent = (output.textContent + said.map((one) => (typeof one === "string" ? one : one.report)).join("")).slice(-200_000);
  output.hidden = !output.textContent;
  output.scrollTop = output.scrollHeight;
}

function showSolution() {
  const next = make("button", { id: "advised", onclick: () => move({ ask: "enter", text: advised[0] }) }, advised[0]);
  const hadFocus = document.activeElement?.id === "advised";
  const rest = `${advised.slice(1, 6).join(", ")}${advised.length > 6 ? "…" : ""}`;
  byId("message").replaceChildren(make("p", {}, view?.fills ? "Every solution has: " : `${advised.length} to go: `, next, rest ? ` then ${rest}` : ""));
  if (hadFocus) next.focus();
}

async function hint() {
  const reply = await ask({ ask: "hint", milliseconds: Math.max(100, Number(strength.value)) });
  advised = reply.solution ?? (reply.advice ? [reply.advice[1][0][0]] : []);
  take(reply);
  if (reply.solution?.length === 0) tell("It is solved.");
  if (!reply.advice) return;
  const rows = reply.advice[1].slice(0, 3).map(([command, prospects]) => make("p", {}, `${command}: ${prospects.trim()}`));
  byId("message").replaceChildren(make("p", { className: "dim" }, reply.advice[0]), ...rows);
}

/**
 * @param {string} id
 * @param {() => Promise<void>} job
 */
function on(id, job) {
  byId(id).onclick = () => byId(id).ariaDisabled !== "true" && later(job);
}

/** @param {() => void} change @returns {() => Promise<void>} */
const travel = (change) => async () => {
  change();
  // Where the computer is now to move, it would only put back what was taken.
  [advised, isPaused] = [[], game.future.length > 0];
  await look();
};

on("undo", travel(() => game.canUndo && game.undo()));
on("redo", travel(() => game.redo()));
on("restart", async () => {
  await travel(() => game.restart())();
  isPaused = false;
});
on("hint", hint);
on("resume", async () => void (isPaused = false));
on("test", async () => take(await ask({ ask: "test" })));
on("revert", async () => {
  if (!confirm("Discard your edits?")) return;
  rewrite(originalOf(game.name), originalOf(game.name));
  await load();
});
on("save", () => merge({ saves: true }));
on("merge", () => merge({ saves: false }));
on("share", async () => {
  await showAddress();
  const address = location.href;
  const copying = navigator.clipboard?.writeText(address).then(() => true, () => false);
  tell((await copying) ? "The link is copied. It holds the script and the moves." : "Copy the address: it holds the script and the moves.", "dim");
});
byId("download").onclick = () => download(game.name, game.source);
byId("stop").onclick = () => {
  isPaused = true;
  engine.stop();
};
menu.onchange = () => {
  const name = menu.value;
  later(() => open(resumed(name)));
};
byId("command").onsubmit = (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (byId("entry"));
  const text = input.value;
  later(async () => {
    const meant = text.trim() === "undo" ? () => game.canUndo && game.undo() : text.trim() === ":redo" ? () => game.redo() : null;
    const reply = meant ? null : await ask({ ask: "enter", text });
    log([`> ${text}\n`, ...(reply?.said ?? [])]);
    if (meant) await travel(meant)();
    if (reply) take(reply, { isAsked: true });
    if (reply?.seats && text.trim().startsWith(":computer")) game.computer = reply.seats;
    if (!reply || !diagnostics(reply).some((said) => said.isError)) input.value = "";
    showSettings();
  });
};

/** @param {string} hash Of the address. */
async function openAddress(hash) {
  const linked = hash.length > 1 ? await unpack(hash.slice(1)).catch((/** @type {Error} */ error) => error) : null;
  await open(linked && !(linked instanceof Error) ? besideOwn(linked) : resumed(file.name || "lagno.grid"));
  if (linked instanceof Error) throw linked;
}

addEventListener("hashchange", () => {
  const hash = location.hash;
  later(() => openAddress(hash));
});
addEventListener("beforeunload", (event) => {
  if (drafts.danger) event.preventDefault();
});
byId("share").hidden = isServed;
// What is typed before there is a game would have nowhere to be kept.
source.area.readOnly = true;
later(async () => {
  for (const { name, summary, source: text } of await engine.ask({ ask: "games" })) {
    library.set(`${name}.grid`, { summary, source: text });
    menu.append(new Option(name, `${name}.grid`));
  }
  if (isServed) await file.read();
  await drafts.start(pathOf);
  for (const name of [...drafts.all.map((draft) => draft.name), ...tab.games.keys()]) addToMenu(name);
  if (isServed) addToMenu(file.name);
  setTimeout(follow, 500);
  await (tab.current ? open(tab.current) : openAddress(location.hash));
});
