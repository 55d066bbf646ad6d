"""A game as an environment of PettingZoo, Gymnasium or OpenSpiel. Each function needs only its own package."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

from .._game import MAX_MOVES, Game

if TYPE_CHECKING:
    from ._gymnasium import SingleEnv
    from ._pettingzoo import TurnsEnv

__all__ = ["aec", "register", "single"]


def aec(game: Game, *, max_moves: int = MAX_MOVES, render_mode: str | None = None) -> TurnsEnv:
    """A PettingZoo environment, whose agents are the players, or `solver` in a puzzle.

    An observation is a dict of `observation` and `action_mask`. Chance is drawn inside, and the rewards are the payoffs.
    An illegal action raises `Refused`, and changes nothing.
    """
    _need("pettingzoo", "pettingzoo")
    from ._pettingzoo import TurnsEnv

    return TurnsEnv(game, max_moves, render_mode)


def single(
    game: Game, opponent: int = 0, *, player: str | int = 0, max_moves: int = MAX_MOVES, render_mode: str | None = None
) -> SingleEnv:
    """A Gymnasium environment for a puzzle, or for one player: by default the first.

    The others use `think(opponent)`, and with 0 play at random. `action_masks()` gives the legal actions. Gymnasium's
    tools try any action, so an illegal one of the action space changes nothing but the count of moves, and `info["refused"]` says why.
    """
    _need("gymnasium", "gymnasium")
    from ._gymnasium import SingleEnv

    return SingleEnv(game, opponent, player, max_moves, render_mode)


def register(
    game: Game, name: str, *, max_moves: int = MAX_MOVES, payoffs: tuple[int, int] | None = None, zero_sum: bool = False
) -> None:
    """Lets `pyspiel.load_game(name)` load the game.

    It is a draw after `max_moves` moves. If it declares a `payoff`, give the least and the greatest as `payoffs`, and say
    whether they are `zero_sum`: OpenSpiel's algorithms go by those. A result that breaks either is a `ValueError`.
    """
    _need("pyspiel", "openspiel")
    from ._openspiel import register_game

    register_game(game, name, max_moves, payoffs, zero_sum)


def _need(module: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise ModuleNotFoundError(f"this needs {module}: install lagno with its `{extra}` extra", name=module)
