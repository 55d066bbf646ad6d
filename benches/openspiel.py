"""Random games a second on one thread: lagno against OpenSpiel's rollouts, back to back.

Usage: python3 benches/openspiel.py [PATH TO LAGNO]. Needs `pip install open_spiel` and a release build.
"""

import importlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

# Ours, and OpenSpiel's name for the same game if it has it.
GAMES = {
    "lagno": "othello",
    "connect_four": "connect_four",
    "breakthrough": "breakthrough",
    "tic_tac_toe": "tic_tac_toe",
    "draughts": "checkers",
    "amazons": "amazons",
    "chess": "chess",
    "hex": "hex",
    "morris": "nine_mens_morris",
    "go": "go(board_size=9)",
    "kalah": "mancala",
    "havannah": "havannah",
    "y": "y(board_size=11)",
    "quoridor": "quoridor",
    "dots_and_boxes": "dots_and_boxes(num_rows=3,num_cols=3)",
    "tak": None,
    "twenty48": None,
    "ataxx": None,
}
ROUNDS = 3
LEAST_SECONDS = 0.5


def ours(program: str, game: str, games: int) -> None:
    """The whole process, so start-up and compiling count."""
    command = [program, "-e", f"use {game}; simulate {games}", "--threads", "1"]
    subprocess.run(command, check=True, capture_output=True)


def theirs(game: str, games: int) -> None:
    """A search of one simulation evaluates the start once, so the loop over games and moves stays in C++."""
    pyspiel = importlib.import_module("pyspiel")
    rules = pyspiel.load_game(game)
    rollouts = pyspiel.RandomRolloutEvaluator(games, 1)
    bot = pyspiel.MCTSBot(rules, rollouts, 2.0, 1, 100, False, 1, False)
    start = rules.new_initial_state()
    while start.is_chance_node():
        start.apply_action(start.chance_outcomes()[0][0])
    root = bot.mcts_search(start)
    assert root.explore_count == 1


def rate(play: Callable[[int], None]) -> float:
    """Games a second, from a run that is long enough to trust."""
    games = 100
    while True:
        start = time.perf_counter()
        play(games)
        seconds = time.perf_counter() - start
        if seconds >= LEAST_SECONDS:
            return games / seconds
        games *= 2 if seconds > LEAST_SECONDS / 8 else 8


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "target/release/lagno"
    print("| Game | lagno | OpenSpiel | Ratio |\n|---|--:|--:|--:|")
    for game, other in GAMES.items():
        mine, peer = [], []
        for _ in range(ROUNDS):
            mine.append(rate(partial(ours, program, game)))
            if other:
                peer.append(rate(partial(theirs, other)))
        row = " | "
        if peer:
            ratio = statistics.median(a / b for a, b in zip(mine, peer, strict=True))
            row = f"{statistics.median(peer):,.0f} | {ratio:.1f}"
        print(f"| {game} | {statistics.median(mine):,.0f} | {row} |", flush=True)


if __name__ == "__main__":
    main()
