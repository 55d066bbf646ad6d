// Generated from src/tools/page/protocol.rs by `BLESS=1 cargo test`.

export type Ground = { svg: string, width: number, height: number,
/**
 * The side of a cell.
 */
cell: number,
/**
 * Where the first line starts.
 */
left: number,
/**
 * How far each line starts to the right of the one above.
 */
slant: number,
/**
 * How far below it.
 */
pitch: number, rounding: number,
/**
 * False in a game that uses no board.
 */
isDrawn: boolean, };

export type Request = { script: Script, entries: Array<string>,
/**
 * From 1. With none, the game starts as it does in the REPL.
 */
level: number | null,
/**
 * Seeds chance and the computer, if the game is loaded afresh.
 */
luck: number,
/**
 * The players for whom the computer moves.
 */
computer: Array<string>,
/**
 * In a game with secrets, the person who is looking. With none, it is the one whose turn is next.
 */
viewer: string | null, } & ({ "ask": "library" } | { "ask": "analyse" } | { "ask": "complete", at: number, } | { "ask": "hover", at: number, } | { "ask": "format" } | { "ask": "look" } | { "ask": "enter", text: string, } | { "ask": "pick", picks: Array<string>, kind: Picker, } | { "ask": "think", milliseconds: number, } | { "ask": "hint", milliseconds: number, } | { "ask": "test" });

export type Script = {
/**
 * Of its file.
 */
name: string, source: string, set: { [key in string]: string },
/**
 * Changes when a file that it uses does.
 */
stamp: string, };

export type Ask = { "ask": "library" } | { "ask": "analyse" } | { "ask": "complete", at: number, } | { "ask": "hover", at: number, } | { "ask": "format" } | { "ask": "look" } | { "ask": "enter", text: string, } | { "ask": "pick", picks: Array<string>, kind: Picker, } | { "ask": "think", milliseconds: number, } | { "ask": "hint", milliseconds: number, } | { "ask": "test" };

export type Library = { games: Array<LibraryGame>,
/**
 * What a new game starts from.
 */
template: string, };

export type LibraryGame = { name: string, summary: string, source: string,
/**
 * An entry that gives it a position, if it has none.
 */
opening: string | null, };

export type Analysis = {
/**
 * Each token's start, end and class.
 */
colours: Array<[number, number, string]>, mistakes: Array<Mistake>, };

export type Mistake = { from: number, to: number, isError: boolean, message: string,
/**
 * What was probably meant.
 */
fix: string | null, };

export type Completion = { from: number,
/**
 * Each word, with its class and what it is.
 */
offers: Array<[string, string, string]>, };

export type Hover = { from: number, to: number, parts: Array<string>, };

export type Edit = { from: number, to: number, insert: string, };

export type Reply = { said: Array<Said>,
/**
 * There is none if the script does not load.
 */
view: View | null, entries: Array<string>,
/**
 * The one to ask for from now on.
 */
level: number | null,
/**
 * How many of the entries that were sent are legal.
 */
kept: number,
/**
 * The entry was more than a question or a declaration.
 */
hasMoved: boolean,
/**
 * Those that `:computer` gave the computer.
 */
seats: Array<string>,
/**
 * A heading, and the best moves with their prospects.
 */
advice: [string, Array<[string, string]>] | null, solution: Array<string> | null, file: File | null, };

export type Said = string | Diagnostic;

export type Diagnostic = { code: string, isError: boolean,
/**
 * Of a move, so nothing is wrong with the script.
 */
isRefusal: boolean, message: string, help: string,
/**
 * All of it, as a terminal shows it.
 */
report: string, cells: Array<string>,
/**
 * The line, column and length in the script. For one in a used file, that is the `use`.
 */
place: [number, number, number] | null,
/**
 * The used file and the line there.
 */
origin: string | null, };

export type File = { name: string, text: string,
/**
 * What its reader should know.
 */
notes: Array<string>, };

export type View = { ground: Ground,
/**
 * Each a number of a glyph from 1, or 0.
 */
cells: Array<number>, glyphs: Array<string>,
/**
 * There is none for a hole.
 */
names: Array<string | null>, contents: Array<string>, sides: Array<Side>,
/**
 * By the whole of the last turn.
 */
changed: Array<number>,
/**
 * Where that took a piece.
 */
taken: Array<number>,
/**
 * What else there is to say of it.
 */
news: string, caption: string, table: Array<Array<string>>,
/**
 * The errors that the rules raise in this position.
 */
faults: Array<Diagnostic>, players: Array<string>, mover: number,
/**
 * Some player has a move, though it may not be shown.
 */
canMove: boolean, isOver: boolean, canBeSolved: boolean, isSolved: boolean,
/**
 * There is one unless everything is shown.
 */
seen: Seen | null, levels: Array<Level>,
/**
 * The one that is being played, from 1.
 */
level: number | null,
/**
 * It is a puzzle of constraints, whose moves also change and erase the player's entries.
 */
fills: boolean,
/**
 * The cells whose numbers the player has entered.
 */
own: Array<string>, unmet: Unmet | null, moves: Array<Move>, hasAllMoves: boolean,
/**
 * How the players' moves may start.
 */
firstPicks: Array<Picker>, options: Array<Setting>, };

export type Seen = { viewer: number,
/**
 * The moves, as the viewer saw them.
 */
record: Array<string>, };

export type Level = { name: string, par: number | null, };

export type Unmet = { message: string, cells: Array<string>, };

export type Setting = { name: string,
/**
 * `int`, `bool` or `text`.
 */
kind: string, value: string, };

export type Move = { command: string,
/**
 * One for each slot that has a choice.
 */
picks: Array<Pick>,
/**
 * The cells of its `picked`.
 */
picked: Array<string>,
/**
 * If it has a direction, the cells where it puts a piece. They are picked to mean it.
 */
landings: Array<string>, };

export type Pick = { kind: Picker, value: string,
/**
 * The command as far as this.
 */
words: string,
/**
 * Those of a set; or those that a direction leads to, in one step and in two.
 */
cells: Array<string>,
/**
 * The SVG of a piece.
 */
picture: string | null, };

export type Picker = "cell" | "cells" | "dir" | "other";

export type Side = {
/**
 * The `d` of a path.
 */
line: string,
/**
 * Each as a cell and a direction.
 */
names: Array<[string, string]>,
/**
 * The numbers of those that put a fence there.
 */
moves: Array<number>, };
