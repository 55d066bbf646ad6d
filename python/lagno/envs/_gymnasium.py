"""A puzzle, or one player's side of a game, as a Gymnasium environment."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .._arguments import seat, whole
from .._errors import Refused
from .._game import Game
from .._state import State
from ._episode import METADATA, Episode, checked_mode, planes_space

# A game that ends before the agent has a move is dealt again. If it always does, the first step ends the episode.
MOST_DEALS = 100


class SingleEnv(gymnasium.Env[NDArray[Any], int]):
    """See `lagno.envs.single`."""

    metadata = METADATA

    def __init__(self, game: Game, opponent: int, player: str | int, max_moves: int, render_mode: str | None) -> None:
        self.game = game
        self.render_mode = checked_mode(render_mode)
        self.action_space = gymnasium.spaces.Discrete(game.num_actions)  # type: ignore[assignment]
        self.observation_space = planes_space(game)
        self._seat = seat(game.players, player)
        self._opponent = whole("opponent", opponent, 0)
        self._max_moves = whole("max_moves", max_moves, 1)
        self._episode: Episode | None = None

    @property
    def position(self) -> State:
        """A copy of the game as it stands."""
        return self._begun().state.copy()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[NDArray[Any], dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(MOST_DEALS):
            self._episode = episode = Episode(self.game, self._max_moves, self.np_random)
            self._let_others_move(episode)
            if not episode.terminated and not episode.truncated:
                break
        return episode.state.observation(self._seat), self._info()

    def step(self, action: int) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        episode = self._begun()
        if episode.truncated:
            raise gymnasium.error.ResetNeeded("the episode was truncated: call reset()")
        refusal = {}
        try:
            episode.play(whole("an action", action, -(2**63)))
        except Refused as refused:
            if not 0 <= action < self.game.num_actions:
                raise
            episode.moves_left -= 1
            refusal["refused"] = refused.message
        self._let_others_move(episode)
        if self.render_mode == "human":
            self.render()
        reward = float(episode.state.payoffs[self._seat])
        return episode.state.observation(self._seat), reward, episode.terminated, episode.truncated, self._info() | refusal

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action is legal."""
        state = self._begun().state
        return state.action_mask() if self._is_to_move(state) else np.zeros(self.game.num_actions, bool)

    def render(self) -> Any:
        return self._begun().render(self.render_mode, self._seat)

    def _begun(self) -> Episode:
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._episode

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks().astype(np.int8)}

    def _is_to_move(self, state: State) -> bool:
        return not self.game.players or state.mover == self.game.players[self._seat]

    def _let_others_move(self, episode: Episode) -> None:
        while not (self._is_to_move(episode.state) or episode.terminated or episode.truncated):
            thought = episode.state.think(self._opponent, int(self.np_random.integers(2**63))) if self._opponent else None
            episode.play(thought or episode.random_move())
