"""OpenSpiel's MCTSBot as an engine of UGI, for `lagno match`. Usage: python3 benches/spiel_bot.py GAME."""

import importlib
import re
import sys
from collections.abc import Callable
from typing import Any


def breakthrough(move: str) -> str:
    """OpenSpiel's first player starts at the top, so its board is ours upside down."""
    return re.sub(r"\d", lambda row: str(9 - int(row[0])), move.rstrip("*"))


# By our name: OpenSpiel's game, and how one of its moves is written for ours.
GAMES: dict[str, tuple[str, Callable[[str], str]]] = {
    "lagno": ("othello", str),
    "connect_four": ("connect_four", lambda move: str(int(move[1:]) + 1)),
    "breakthrough": ("breakthrough", breakthrough),
    "go": ("go(board_size=7,komi=7.5,max_game_length=1000)", lambda move: move[2:].lower()),
}


def main() -> None:
    pyspiel = importlib.import_module("pyspiel")
    name, written = GAMES[sys.argv[1]]
    rules = pyspiel.load_game(name)
    state = rules.new_initial_state()

    def word(state: Any, action: int) -> str:
        return written(state.action_to_string(action))

    for seed, line in enumerate(sys.stdin):
        match line.split():
            case ["ugi"]:
                print("ugiok", flush=True)
            case ["isready"]:
                print("readyok", flush=True)
            case ["position", "startpos", *moves]:
                state = rules.new_initial_state()
                for move in (move.replace("0000", "pass") for move in moves[1:]):
                    state.apply_action(next(action for action in state.legal_actions() if word(state, action) == move))
            case ["go", "movetime", milliseconds]:
                # UCT with its solver, one rollout a leaf, and a limit on time in place of one on simulations.
                rollouts, policy = pyspiel.RandomRolloutEvaluator(1, seed), pyspiel.ChildSelectionPolicy.UCT
                bot = pyspiel.MCTSBot(rules, rollouts, 2.0, 10**9, 1000, True, seed, False, policy, int(milliseconds) / 1000)
                print("bestmove", word(state, bot.step(state)), flush=True)
            case ["quit"]:
                return


if __name__ == "__main__":
    main()
