// The page: it keeps the game, asks the engine about it one request at a time, and shows the replies.
import { Advice } from "./advice.js";
import { byId, enable, showTable } from "./board.js";
import { dropConflicts } from "./conflicts.js";
import { download, leaveMenusOnceChosen, tell } from "./dom.js";
import { Edits } from "./edits.js";
import { Engine, isServed } from "./engine.js";
import { Game } from "./game.js";
import { Jobs } from "./jobs.js";
import { Levels } from "./levels.js";
import { pack, unpack } from "./link.js";
import { Picker } from "./picker.js";
import { log, showMoves } from "./record.js";
import { Screen } from "./screen.js";
import { showSettings } from "./settings.js";
import { Source } from "./source.js";

/**
 * @import { Entry, Saved } from "./game.js"
 * @import { Ask, Diagnostic, Reply, Script, View } from "./types.js"
 * @typedef {Extract<Ask, {ask: "look" | "enter" | "pick" | "think" | "hint" | "test"}>} GameAsk
 */

/** How long after the last key an edit is loaded, in milliseconds. */
const PAUSE = 300;

const engine = new Engine("ask");
const jobs = new Jobs(afterJob);
const play = (/** @type {string} */ text) => move({ ask: "enter", text });
const picker = new Picker(play, (picks) => move({ ask: "pick", picks: picks.map((pick) => pick.value), kind: picks[picks.length - 1].kind }));
const advice = new Advice(play);
const source = new Source({ name: () => game.name, edited, save: () => byId(game.path ? "save" : "download").click() });
const edits = new Edits({ game: () => game, showSource: (text) => source.show(text), later, load, abandonLoad, open });
const screen = new Screen(() => later(look));
const levels = new Levels((level) => later(travel(() => game.startLevel(level))));
const [menu, strength] = ["games", "strength"].map((id) => /** @type {HTMLSelectElement} */ (byId(id)));

let game = new Game({ name: "", set: {}, entries: [], computer: [] }, "");
/** @type {View | null} */
let view = null;
/** The computer has been stopped, and waits to be told to go on. */
let isPaused = false;
let isThinking = false;
/** The script that is being loaded, while anyone still wants it. @type {Script | null} */
let loading = null;
/** The timer of an edit that has yet to be loaded. */
let typing = 0;

/**
 * The user's wishes come before the computer's thinking.
 * @param {() => Promise<void>} job
 * @returns {Promise<void>}
 */
function later(job) {
  if (isThinking) engine.stop();
  return jobs.add(job);
}

async function afterJob() {
  if (!jobs.waiting && isComputersTurn() && !isPaused) later(think);
  showState();
  // Browsers limit how often the address may change, so it waits for the computer to finish.
  if (game.name && !jobs.waiting) await showAddress();
}

/** @returns {boolean} */
function isComputersTurn() {
  return Boolean(view?.canMove && game.script && game.computer.includes(view.players[view.mover]));
}

/**
 * @param {GameAsk} request
 * @param {Script | null} [script]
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
  if (game.script?.source === game.source) source.blame([...view.faults, ...diagnostics(reply).filter((said) => said.place && !said.isRefusal)]);
  // The computer's move would hide what has gone wrong.
  isPaused ||= Boolean(lost);
  if (added.length) advice.follow(added[0].code);

  if (lost && view.seen) tell(`A move is no longer legal: ${problem?.message}`, "skipped");
  else if (lost) tell(`Move ${reply.kept + 1}, “${lost.code}”, is no longer legal: ${problem?.message}`, "skipped");
  else if (problem) tell(problem.code === "interrupted" ? "Stopped." : problem.message, "refused");
  else if (view.faults.length) tell(`The rules fail here: ${view.faults[0].message}`, "refused");
  else if (advice.next) advice.show(view.fills);
  else if (view.unmet) tell(view.unmet.message, "dim");
  else tell(news(view, added, known + Number(isAsked)), "dim");

  const unmet = problem || advice.next || !game.entries.length ? [] : (view.unmet?.cells ?? []);
  const marks = { own: view.own, unmet, target: lastTarget(view), blamed: problem?.cells ?? [] };
  picker.show(view, keepsPicks && !added.length, marks, advice.next);
  if (reply.file) {
    download(reply.file.name, reply.file.text);
    tell([`${reply.file.name} is in your browser's downloads.`, ...reply.file.notes].join(" "), "dim");
  }
}

/**
 * @param {View} now
 * @param {Entry[]} added
 * @param {number} known How many of the moves in the viewer's record are no news.
 * @returns {string} What chance and the computer have done since the user's last move, and what that came to.
 */
function news(now, added, known) {
  const first = game.computer.length < now.players.length || !now.players.length ? game.entries.findLastIndex((entry) => !entry.unasked) + 1 : -added.length;
  const unasked = added.length ? game.entries.slice(first).map((entry) => entry.code) : [];
  const moves = now.seen?.record.slice(known).filter((one, n, all) => one !== all[n - 1]) ?? unasked;
  const lead = game.computer.length ? "The computer played" : "Played for you";
  return `${moves.length ? `${lead}: ${moves.length > 8 ? "…, " : ""}${moves.slice(-8).join(", ")}. ` : ""}${now.news}`.trim();
}

/** @param {View} now @returns {string[]} The cell where the last move went, if it names one. */
function lastTarget({ seen, changed, names }) {
  const last = seen ? seen.record.at(-1) : game.entries.findLast((entry) => !entry.unasked || game.computer.length)?.code;
  return (last?.split(" ") ?? []).filter((word) => changed.some((index) => names[index] === word)).slice(-1);
}

/** @param {GameAsk} request */
function move(request) {
  const wait = () => tell("The computer is thinking. Stop it to move for it.", "dim");
  if (isThinking) return wait();
  later(async () => {
    // A move before this one may have handed it the turn.
    if (isComputersTurn() && !isPaused) return wait();
    isPaused = false;
    const reply = await ask(request);
    take(reply, { isAsked: true, keepsPicks: true });
    if (!reply.said.length && request.ask === "pick" && reply.entries.length === reply.kept) {
      tell(view?.canMove ? "No move is made there." : "No move is legal here.", "dim");
    }
  });
}

async function think() {
  if (jobs.waiting > 1 || !isComputersTurn()) return;
  const made = game.entries.length;
  isThinking = true;
  byId("caption").append(" (thinking…)");
  try {
    take(await ask({ ask: "think", milliseconds: Number(strength.value) }));
  } finally {
    isThinking = false;
    // It is tried again only if it gave way to something else.
    isPaused ||= game.entries.length === made && jobs.waiting === 1;
  }
}

/** Loads the script as it is now written. If that fails, the last good one is still played. */
async function load() {
  const script = { name: game.name, source: game.source, set: game.set, stamp: edits.file.stamp };
  if (game.isWaiting) isPaused = false;
  game.retry();
  advice.give([]);
  source.analyse();
  loading = script;
  const reply = await ask({ ask: "look" }, script).catch((/** @type {Error} */ error) => error);
  const isWanted = loading === script;
  loading = null;
  if (!isWanted) return;
  if (reply instanceof Error) throw reply;

  log(reply.said.filter((said) => typeof said === "string" && !said.startsWith("chance: ")));
  if (reply.view) {
    game.script = script;
    take(reply);
  } else {
    await fallBack(script, diagnostics(reply));
  }
  showAllSettings();
}

/**
 * @param {Script} script One that does not load.
 * @param {Diagnostic[]} errors
 */
async function fallBack(script, errors) {
  const isOption = Object.keys(script.set).length > 0 && game.script?.source === script.source && game.script.stamp === script.stamp;
  if (game.script) await look();
  source.blame(isOption ? [] : errors);
  const why = isOption ? `These options do not work: ${errors[0]?.message}.` : "The script has an error.";
  tell(game.script ? `${why} This is the last game that worked.` : why, "skipped");
}

/** Stops the loading of a script that may never end. */
function abandonLoad() {
  if (loading) engine.stop();
  loading = null;
}

/** @param {string} text */
function edited(text) {
  game.source = text;
  edits.keep();
  clearTimeout(typing);
  typing = setTimeout(() => {
    abandonLoad();
    later(load);
  }, PAUSE);
}

/** @param {Saved} saved */
async function open(saved) {
  dropConflicts();
  game = new Game(saved, edits.originalOf(saved.name), edits.pathOf(saved.name));
  game.draft = edits.drafts.of(game.name).find(({ text, base }) => text === game.source && (!game.path || base === game.original)) ?? null;
  // Where the computer is to move in place of undone moves, it waits, as it did when the game was left.
  [view, isPaused] = [null, game.future.length > 0 && !game.standIns];
  picker.clear();
  screen.clear();
  addToMenu(saved.name);
  menu.value = saved.name;
  document.title = `${saved.name.replace(/\.grid$/, "")} · lagno`;
  byId("summary").textContent = edits.library.get(saved.name)?.summary ?? "";
  byId("output").replaceChildren();
  source.open(game.source);
  await edits.catchUp();
  await load();
}

/** @param {() => Promise<void>} job One that must not wait for a script that may never load. */
function leave(job) {
  abandonLoad();
  later(job);
}

/** @param {string} name */
function addToMenu(name) {
  if (![...menu.options].some((option) => option.value === name)) menu.prepend(new Option(name, name));
}

function showState() {
  if (game.name) edits.tab.keep(game.saved);
  edits.show();
  byId("caption").textContent = view ? view.caption || (view.moves.length || !view.hasAllMoves ? "Your move" : "No move is legal here") : "";
  showTable(view?.table ?? []);
  levels.show(view);
  byId("resume").hidden = !isPaused || !isComputersTurn();
  byId("hint").textContent = view?.canBeSolved ? "Solve" : "Hint";
  enable("undo", game.canUndo);
  enable("redo", game.future.length > 0);
  enable("restart", game.entries.length > 0 || game.isWaiting);
  if (view?.seen) showMoves(view.seen.record.map((code) => ({ code })), []);
  else showMoves(view ? game.entries : [], view ? game.future : []);
}

function showAllSettings() {
  const seated = () =>
    later(async () => {
      isPaused = false;
      await look();
    });
  showSettings(game, view, { seated, set: () => leave(load) });
}

async function showAddress() {
  const [saved, hash] = [game.saved, location.hash];
  const fragment = await pack(saved);
  // A link may have been followed meanwhile.
  if (location.hash === hash) edits.tab.setAddress(saved.name, fragment);
}

async function hint() {
  const reply = await ask({ ask: "hint", milliseconds: Math.max(100, Number(strength.value)) });
  advice.give(reply.solution ?? (reply.advice ? [reply.advice[1][0][0]] : []));
  take(reply);
  if (reply.solution?.length === 0) tell("It is solved.");
  if (reply.advice) advice.showBest(reply.advice);
}

async function saveTest() {
  const isLoaded = () => game.script?.source === game.source && JSON.stringify(game.script.set) === JSON.stringify(game.set);
  if (!isLoaded()) await load();
  if (!isLoaded()) throw new Error("No test is saved, since it would lack your latest changes. Mend the script or its options first.");
  take(await ask({ ask: "test" }));
}

/**
 * @param {() => void} change It is taken back if the engine does not answer.
 * @returns {() => Promise<void>}
 */
function travel(change) {
  return async () => {
    const restore = game.checkpoint();
    change();
    const reply = await (async () => ask({ ask: "look" }))().catch((error) => {
      restore();
      throw error;
    });
    advice.give([]);
    // Where the computer is now to move, it would only put back what was taken.
    isPaused = game.future.length > 0;
    take(reply);
  };
}

const undo = travel(() => game.canUndo && game.undo());
const redo = travel(() => game.redo());

async function restart() {
  const opening = edits.library.get(game.name)?.opening;
  const hasOpening = game.entries[0]?.unasked && game.entries[0].code === opening;
  await travel(() => game.restart(hasOpening ? 1 : 0))();
  isPaused = false;
}

/**
 * @param {HTMLInputElement} input The command line.
 * @param {string} text What it held.
 */
async function enter(input, text) {
  const meant = text.trim() === "undo" ? undo : text.trim() === ":redo" ? redo : null;
  const reply = meant ? null : await ask({ ask: "enter", text });
  log([`> ${text}\n`, ...(reply?.said ?? [])]);
  if (meant) await meant();
  if (reply) take(reply, { isAsked: true });
  if (reply?.view && text.trim().startsWith(":computer")) game.computer = reply.seats;
  if (!reply || !diagnostics(reply).some((said) => said.isError)) input.value = "";
  showAllSettings();
}

/** @param {string} hash Of the address. */
async function openAddress(hash) {
  const linked = hash.length > 1 ? await unpack(hash.slice(1)).catch((/** @type {Error} */ error) => error) : null;
  await open(linked && !(linked instanceof Error) ? edits.besideOwn(linked) : edits.resumed(edits.file.name || "lagno.grid"));
  if (linked instanceof Error) throw linked;
}

/**
 * @param {string} id
 * @param {() => Promise<void>} job
 * @param {(job: () => Promise<void>) => void} [when]
 */
function on(id, job, when = later) {
  byId(id).onclick = () => byId(id).getAttribute("aria-disabled") !== "true" && when(job);
}

on("undo", undo);
on("redo", redo);
on("restart", restart);
on("hint", hint);
on("resume", async () => void (isPaused = false));
on("test", saveTest);
on("save", () => edits.merge({ saves: true }), leave);
on("merge", () => edits.merge({ saves: false }), leave);
on("new", () => open(edits.newGame()), leave);
byId("revert").onclick = () => {
  if (!confirm("Discard your edits?")) return;
  edits.rewrite(edits.originalOf(game.name), edits.originalOf(game.name));
  leave(load);
};
byId("share").onclick = async () => {
  await showAddress();
  const isCopied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  tell(isCopied ? "The link is copied. It holds the script and the moves." : "Copy the address: it holds the script and the moves.", "dim");
};
byId("download").onclick = () => download(game.name, game.source);
byId("stop").onclick = () => {
  isPaused = true;
  engine.stop();
};
menu.onchange = () => {
  const name = menu.value;
  leave(() => open(edits.resumed(name)));
};
byId("command").onsubmit = (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (byId("entry"));
  const text = input.value;
  later(() => enter(input, text));
};
addEventListener("hashchange", () => {
  const hash = location.hash;
  leave(() => openAddress(hash));
});
addEventListener("beforeunload", (event) => {
  if (edits.drafts.danger) event.preventDefault();
});
leaveMenusOnceChosen(byId("board"));
byId("share").hidden = isServed;

later(async () => {
  const { games, template } = await engine.ask({ ask: "library" });
  edits.template = template;
  for (const known of games) {
    edits.library.set(`${known.name}.grid`, known);
    menu.append(new Option(known.name, `${known.name}.grid`));
  }
  await edits.start();
  for (const name of [...edits.drafts.all.map((draft) => draft.name), ...edits.tab.games.keys()]) addToMenu(name);
  if (isServed) addToMenu(edits.file.name);
  await (edits.tab.current ? open(edits.tab.current) : openAddress(location.hash));
});
