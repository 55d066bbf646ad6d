"""A game as a PettingZoo environment."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from .._arguments import whole
from .._game import Game
from .._state import State
from ._episode import METADATA, Episode, checked_mode, planes_space


class TurnsEnv(AECEnv):  # type: ignore[misc]
    """See `lagno.envs.aec`."""

    def __init__(self, game: Game, max_moves: int, render_mode: str | None) -> None:
        super().__init__()
        self.game = game
        self.metadata = {**METADATA, "name": "lagno", "is_parallelizable": False}
        self.render_mode = checked_mode(render_mode)
        self.possible_agents = list(game.players or ["solver"])
        self.action_spaces: dict[str, spaces.Space[Any]] = {}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {}
        for agent in self.possible_agents:
            mask = spaces.Box(0, 1, (game.num_actions,), np.int8)
            self.action_spaces[agent] = spaces.Discrete(game.num_actions)
            self.observation_spaces[agent] = spaces.Dict({"observation": planes_space(game), "action_mask": mask})
        self._max_moves = max_moves
        self._random = np.random.default_rng()
        self.reset()

    @property
    def position(self) -> State:
        """A copy of the game as it stands."""
        return self._episode.state.copy()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._episode = Episode(self.game, self._max_moves, self._random)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._take_stock()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        state = self._episode.state
        observation = state.observation(self.possible_agents.index(agent))
        # Another player's moves could tell what is hidden.
        is_to_move = agent == (state.mover or "solver")
        mask = state.action_mask().astype(np.int8) if is_to_move else np.zeros(self.game.num_actions, np.int8)
        return {"observation": observation, "action_mask": mask}

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self._episode.play(whole("an action", action, -(2**63)))
        self._cumulative_rewards[agent] = 0.0
        self._take_stock()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._episode.render(self.render_mode, self.possible_agents.index(self.agent_selection))

    def close(self) -> None:
        """It holds nothing that needs closing."""

    def _take_stock(self) -> None:
        episode = self._episode
        self.rewards = dict(zip(self.agents, map(float, episode.state.payoffs), strict=True))
        self.terminations = dict.fromkeys(self.agents, episode.terminated)
        self.truncations = dict.fromkeys(self.agents, episode.truncated)
        self.agent_selection = episode.state.mover or self.agent_selection
        self._accumulate_rewards()
