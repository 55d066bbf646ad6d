"""Plays random games in OpenSpiel, and has the library's games list the same moves and name the same winner.

Usage: python3 benches/agree.py [PATH TO LAGNO]. Needs `pip install open_spiel` and a release build.
"""

import importlib
import random
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from timing import lagno

GAMES_EACH = 300
MORRIS_POINTS = "a7 d7 g7 b6 d6 f6 c5 d5 e5 a4 b4 c4 e4 f4 g4 c3 d3 e3 b2 d2 f2 a1 d1 g1"

# It reads a line of the legal moves and a line with the one that is made, until a line has the result.
REFEREE = """
while not at_end() {
  var made = 0
  var line = read_line()
  while "=" not in line {
    let legal = join(sort([short(m) for m in moves() if short(m) != "swap"]), " ")
    expect legal == line else "after {made} moves, {legal} is not {line}"
    play read_line()
    made += 1
    line = read_line()
  }
  let result = if not over { "=open" } else if winner == none { "=draw" } else if winner == opener { "=first" } else { "=second" }
  expect result == line else "after {made} moves, {result} is not {line}"
  undo made
}
"""


def cell(column: int, row: int) -> str:
    return f"{chr(ord('a') + column - 1)}{row}"


def place_of(name: str) -> tuple[int, int]:
    return ord(name[0]) - ord("a") + 1, int(name[1:].rstrip("hv"))


def havannah(action: str) -> str:
    """OpenSpiel's lines lean the other way."""
    column, row = place_of(action)
    return cell(16 - column, row)


def quoridor(action: str) -> str:
    """OpenSpiel counts rows from the second player's side."""
    column, row = place_of(action)
    side = {"h": "T", "v": "R"}.get(action[-1])
    return cell(column, 9 - row) + side if side else cell(column, 10 - row)


def dots_and_boxes(action: str) -> str:
    kind, *numbers = action[3:-1].split(",")
    row, column = (int(number) + 1 for number in numbers)
    if kind == "h":
        return cell(column, min(row, 3)) + ("T" if row <= 3 else "B")
    return cell(min(column, 3), row) + ("L" if column <= 3 else "R")


def morris(action: str) -> str:
    return "".join(MORRIS_POINTS.split()[int(number)] for number in re.findall(r"\d+", action))


def kalah(action: str) -> str:
    return str(int(action) % 7)


@dataclass
class Pair:
    ours: str
    theirs: str
    short_form: Callable[[str], str] = str
    # OpenSpiel calls a game drawn when it gets too long, which is no rule of ours.
    has_move_limit: bool = False


PAIRS = [
    Pair("havannah", "havannah", havannah),
    Pair("y", "y(board_size=11)"),
    Pair("hex", "hex"),
    Pair("quoridor", "quoridor", quoridor, has_move_limit=True),
    Pair("dots_and_boxes", "dots_and_boxes(num_rows=3,num_cols=3)", dots_and_boxes),
    Pair("morris with draw_after = 0", "nine_mens_morris", morris, has_move_limit=True),
    Pair("kalah", "mancala", kalah),
]


def transcript(pair: Pair, state: Any, chance: random.Random) -> list[str]:
    lines = []
    while not state.is_terminal():
        forms = {action: pair.short_form(state.action_to_string(action)) for action in state.legal_actions()}
        action = chance.choice(list(forms))
        lines += [" ".join(sorted(forms.values())), forms[action]]
        state.apply_action(action)
    lead = state.returns()[0]
    undecided = "=open" if pair.has_move_limit else "=draw"
    return [*lines, "=first" if lead > 0 else "=second" if lead < 0 else undecided]


def main() -> None:
    failures = 0
    for pair in PAIRS:
        chance = random.Random(1)
        rules = importlib.import_module("pyspiel").load_game(pair.theirs)
        lines = [line for _ in range(GAMES_EACH) for line in transcript(pair, rules.new_initial_state(), chance)]
        script = f"use {pair.ours}\nlet opener = me\n{REFEREE}"
        done = subprocess.run([lagno(), "-e", script], input="\n".join(lines), text=True, capture_output=True, check=False)
        failures += done.returncode != 0
        verdict = done.stderr if done.returncode else f"{GAMES_EACH} games and {(len(lines) - GAMES_EACH) // 2:,} moves agree"
        print(f"{pair.ours.split()[0]:15} {verdict}", flush=True)
    sys.exit(failures)


if __name__ == "__main__":
    main()
