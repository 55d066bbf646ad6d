"""What the environments of PettingZoo and Gymnasium share."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces

from .._arguments import whole
from .._errors import Error, Refused, refusal
from .._game import MAX_MOVES, Game
from .._move import Move

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human"], "render_fps": 2}


class Episode:
    """One game, in which chance is drawn as soon as it is due."""

    def __init__(self, game: Game, max_moves: int, random: np.random.Generator) -> None:
        self.state = game.start()
        self.moves_left = whole("max_moves", max_moves, 1)
        self._random = random
        self._draw_chance()

    @property
    def terminated(self) -> bool:
        """A puzzle with no move left has ended too."""
        return not self.state.moves()

    @property
    def truncated(self) -> bool:
        return self.moves_left <= 0 and not self.terminated

    def play(self, move: Move | int) -> None:
        try:
            self.state.play(move)
        except Refused:
            if not self.state.game.has_secrets:
                raise
            # The reason could tell what is hidden.
            raise refusal("not_allowed", "this move is not legal") from None
        self.moves_left -= 1
        self._draw_chance()

    def random_move(self) -> Move:
        moves = self.state.moves()
        weights = np.array([move.weight for move in moves], dtype=float)
        return moves[self._random.choice(len(moves), p=weights / weights.sum())]

    def render(self, mode: str | None, viewer: int) -> str | None:
        game = self.state.game
        text = self.state.eval(f"view({game.players[viewer] if game.players else ''})") if game.has_secrets else str(self.state)
        if mode == "human":
            print(text)
        return text if mode == "ansi" else None

    def _draw_chance(self) -> None:
        for _ in range(MAX_MOVES):
            if not self.state.is_chance:
                return
            self.state.play(self.random_move())
        message = "no player ever has a move to choose"
        raise Error(f"error[game_over]: {message}", "game_over", message)


def planes_space(game: Game) -> spaces.Box:
    dtype = game.observation_dtype
    ranges = np.array(game.plane_ranges, dtype=dtype)
    # Gymnasium warns of a range with one value, and cannot sample one that is as wide as an int64.
    least = np.maximum(ranges[:, 0], max(np.iinfo(dtype).min, -(2**63) + 2))
    most = np.clip(ranges[:, 1], 1, min(np.iinfo(dtype).max, 2**63 - 2))
    low, high = (np.broadcast_to(ends[:, None, None], game.observation_shape) for ends in (least, most))
    return spaces.Box(low, high, dtype=dtype.type)


def checked_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in METADATA["render_modes"]:
        raise ValueError(f"render_mode must be one of {METADATA['render_modes']} or None, not {mode!r}")
    return mode
