"""A game as one of OpenSpiel's."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np
import pyspiel

from .._arguments import whole
from .._errors import refusal
from .._game import Game
from .._state import State

# An outcome of chance is its place among the moves of chance, and OpenSpiel asks ahead how many there can be.
MOST_OUTCOMES = 1 << 16
_OURS: set[str] = set()


def register_game(game: Game, name: str, max_moves: int, payoffs: tuple[int, int] | None, zero_sum: bool) -> None:
    if not re.fullmatch(r"\w+", name):
        raise ValueError(f"OpenSpiel's names are letters, digits and underscores, and {name!r} is not")
    if name in pyspiel.registered_names() and name not in _OURS:
        raise ValueError(f"OpenSpiel has a game called {name!r} already")
    if payoffs and not payoffs[0] <= 0 <= payoffs[1]:
        raise ValueError(f"payoffs are the least and then the greatest, with a draw's 0 between them, not {payoffs}")
    players = max(len(game.players), 1)
    is_zero_sum = zero_sum or (not game.has_payoff and players == len(game.teams) == 2)
    least, most = payoffs or ((-math.inf, math.inf) if game.has_payoff else (-1, 1))
    kinds = pyspiel.GameType
    kind = kinds(
        short_name=name,
        long_name=name,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC if game.has_chance else kinds.ChanceMode.DETERMINISTIC,
        information=kinds.Information.IMPERFECT_INFORMATION if game.has_secrets else kinds.Information.PERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if is_zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=players,
        min_num_players=players,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={},
    )
    info = pyspiel.GameInfo(
        num_distinct_actions=game.num_actions,
        max_chance_outcomes=MOST_OUTCOMES if game.has_chance else 0,
        num_players=players,
        min_utility=least,
        max_utility=most,
        utility_sum=0 if is_zero_sum else None,
        max_game_length=whole("max_moves", max_moves, 1, bits=29),
    )

    class Registered(pyspiel.Game):  # type: ignore[misc]
        def __init__(self, params: dict[str, Any] | None = None) -> None:
            super().__init__(kind, info, params or {})

        def new_initial_state(self) -> SpielState:
            return SpielState(self, game.start(), max_moves)

        def make_py_observer(self, wanted: Any = None, params: dict[str, Any] | None = None) -> Observer:
            return Observer(game, remembers=bool(wanted and wanted.perfect_recall))

    pyspiel.register_game(kind, Registered)
    _OURS.add(name)


class SpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: Any, position: State, max_moves: int) -> None:
        super().__init__(game)
        self.position = position
        self._moves_left = max_moves

    def current_player(self) -> Any:
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        if self.position.is_chance:
            return pyspiel.PlayerId.CHANCE
        mover = self.position.mover
        return 0 if mover is None else self.position.game.players.index(mover)

    def is_terminal(self) -> bool:
        position = self.position
        return self._moves_left == 0 or position.over or not (position.game.players or position.moves())

    def returns(self) -> list[float]:
        game, payoffs = self.get_game(), self.position.payoffs
        if min(payoffs) < game.min_utility() or max(payoffs) > game.max_utility() or game.utility_sum() not in (None, sum(payoffs)):
            raise ValueError(f"the payoffs are {payoffs}, which is not what `register` was told")
        return [float(payoff) for payoff in payoffs]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        weights = [move.weight for move in self.position.moves()]
        total = sum(weights)
        return [(place, weight / total) for place, weight in enumerate(weights)]

    def _legal_actions(self, player: int) -> list[int]:
        return [int(action) for action in self.position.action_mask().nonzero()[0]]

    def _apply_action(self, action: int) -> None:
        if self.position.is_chance:
            moves = self.position.moves()
            if not 0 <= action < len(moves):
                raise refusal("not_allowed", f"there is no outcome {action}: chance has {len(moves)} here")
            self.position.play(moves[action])
        else:
            self.position.play(action)
            self._moves_left -= 1

    def _action_to_string(self, player: int, action: int) -> str:
        is_chance = self.position.is_chance
        moves = enumerate(self.position.moves())
        return next((str(move) for place, move in moves if action == (place if is_chance else move.action)), f"action {action}")

    def __str__(self) -> str:
        return str(self.position)


class Observer:
    def __init__(self, game: Game, remembers: bool) -> None:
        self._game = game
        self._remembers = remembers
        self.tensor = None if remembers else np.zeros(math.prod(game.observation_shape), np.float32)
        self.dict = {} if self.tensor is None else {"observation": self.tensor.reshape(game.observation_shape)}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state.position.observation(player).ravel()

    def string_from(self, state: SpielState, player: int) -> str:
        if not self._game.has_secrets:
            return "; ".join(state.position.history) if self._remembers else str(state.position)
        viewer = self._game.players[player] if self._game.players else ""
        return str(state.position.eval(f"{'knowledge' if self._remembers else 'view'}({viewer})"))
