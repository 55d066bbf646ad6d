"""Many games that step together."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, NoReturn

from . import _lagno
from ._state import State

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._game import Game


class Batch:
    """Games that step together. It comes from `Game.batch`.

    It draws chance itself, and a game that ends starts again within the step, so each always waits for a player. Every
    step gives new arrays, so those that you keep stay as they were.
    """

    def __init__(self, native: _lagno.Batch, game: Game, size: int) -> None:
        self._native = native
        self._game = game
        self._size = size
        self._observations: NDArray[Any] | None = None
        self._masks: NDArray[np.bool_] | None = None
        self._final: NDArray[Any] | None = None
        # What has been read since the last step is made during the next, while each thread has its games at hand.
        self._reads_observations = False
        self._reads_masks = False

    @property
    def game(self) -> Game:
        """The game that they are all of."""
        return self._game

    @property
    def observations(self) -> NDArray[Any]:
        """Each game as its mover sees it: `(n, *game.observation_shape)`."""
        if self._observations is None:
            self._observations = self._native.observe(True, False)[0]
        self._reads_observations = True
        return self._observations

    @property
    def masks(self) -> NDArray[np.bool_]:
        """Whether each action is legal: `(n, game.num_actions)`. Each game has at least one."""
        if self._masks is None:
            self._masks = self._native.observe(False, True)[1]
        self._reads_masks = True
        return self._masks

    @property
    def movers(self) -> NDArray[np.int64]:
        """The place of each game's mover in `game.players`: `(n,)`. In a puzzle it is 0."""
        return self._native.movers()

    @property
    def final_observations(self) -> NDArray[Any]:
        """As `observations`, but a game that the last step ended or truncated shows its last position.

        That is as the player who would have moved next sees it.
        """
        if self._final is None:
            self._final = self._native.final_observations()
        return self._final

    def step(self, actions: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
        """Makes an action in each game, and gives `rewards`, `terminated` and `truncated`.

        `rewards` is `(n, players)`, with one column for a puzzle, and holds the payoffs of the games that have just ended.
        A puzzle with no move left has ended too. An illegal action raises `Refused`, which names the game and the reason,
        and then no game has changed.
        """
        wanted = self._reads_observations, self._reads_masks
        self._reads_observations = self._reads_masks = False
        # If Ctrl-C comes as the step returns, no array of the old positions may be left.
        self._observations = self._masks = self._final = None
        results, (self._observations, self._masks) = self._native.step(actions, *wanted)
        return results

    def random_actions(self) -> NDArray[np.int64]:
        """A legal action for each game, each as likely as the others."""
        return self._native.random_actions()

    def state(self, number: int) -> State:
        """A copy of one game, with its history."""
        if not -self._size <= operator.index(number) < self._size:
            raise IndexError(f"a batch of {self._size} has no game {number}")
        return State(self._native.state(number % self._size), self._game)

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<Batch of {self._size} of {self._game!r}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Batch cannot be copied or pickled: send its game, and make one with another seed")
