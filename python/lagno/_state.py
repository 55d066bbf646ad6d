"""A position, with its history."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _lagno
from ._arguments import seat, text, whole
from ._errors import Error, refusal
from ._move import Move

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ._game import Game

Played = str | Move | SupportsIndex
NO_LISTS = (str, bytes, Mapping, AbstractSet)


class State:
    """A position of a game, with its history. It comes from `Game.start`, and prints as its board.

    A call that fails changes nothing. Two are equal if they have one game and one position, however they came to it;
    where the rules call `repeats`, the positions before count too. Its hash changes with it, so use a copy as a key.
    It knows everything: only `observation` and `think` keep a game's secrets.
    """

    __slots__ = ("_game", "_native")

    def __init__(self, native: _lagno.State, game: Game) -> None:
        self._native = native
        self._game = game

    @property
    def game(self) -> Game:
        """The game that it started from."""
        return self._game

    @property
    def mover(self) -> str | None:
        """Whose turn it is, even if chance comes first. `None` in a puzzle, and once the game is over."""
        return None if self.over else self._native.turn()

    @property
    def is_chance(self) -> bool:
        """Whether chance is to move. Its moves are then in `moves()`, with their weights."""
        return self._native.is_chance()

    @property
    def over(self) -> bool:
        """Whether the game has ended. A puzzle that only has no move left has not."""
        return self._native.is_over()

    @property
    def winners(self) -> tuple[str, ...]:
        """The players who have won."""
        return tuple(self._native.winners())

    @property
    def payoffs(self) -> tuple[int, ...]:
        """What the game is worth to each player, or to a puzzle's one. They are 0 until it is over."""
        return tuple(self._native.payoffs())

    @property
    def history(self) -> tuple[str, ...]:
        """The text of each move, text of moves or `run` since the start. `undo` takes back one of these."""
        return tuple(what or kind for kind, what in self._native.history())

    def moves(self) -> list[Move]:
        """The legal moves, a forced pass included. There are none once the game is over."""
        return [self._move(*parts) for parts in self._native.moves(self._is_numbered)]

    def play(self, *moves: Played | Iterable[Played]) -> None:
        """Makes moves: short forms such as `"f5 d6"`, a `Move`, an action's number, or a list of those.

        Raises `Refused` with the reason, and then none has been made.
        """
        if len(moves) == 1 and isinstance(moves[0], str | Move | int):
            self._play(moves[0])
            return
        trial = self.copy()
        for one in moves:
            is_several = isinstance(one, Iterable) and not isinstance(one, NO_LISTS) and getattr(one, "ndim", 1) > 0
            for each in one if is_several and isinstance(one, Iterable) else [one]:
                trial._play(each)
        self._native = trial._native

    def undo(self) -> None:
        """Takes back the last move, or all those of one text, or the last edit of `run`."""
        self._native.undo()

    def eval(self, expression: str) -> Any:
        """The value of an expression, such as `count(X)`. It changes nothing.

        A cell, a piece or a direction is its name, and `none` and `outside` are `None`. A set of cells is a list in
        reading order, and a layer a list of rows from the top.
        """
        return self._native.eval(text("an expression", expression), self._is_numbered, self._move)

    def run(self, statements: str) -> str:
        """Runs any statements, as in the REPL, and gives what they print.

        What they declare belongs to this state and its copies. If they change the rules, it has no actions and no
        observations.
        """
        return self._native.run(text("statements", statements))

    def think(self, playouts: int = 1000, seed: int = 0) -> Move | None:
        """A good move for the mover, from a tree search with so many playouts. `None` if there is no move."""
        parts = self._native.think(whole("playouts", playouts, 1), whole("seed", seed, 0, bits=64), self._is_numbered)
        return None if parts is None else self._move(*parts)

    def copy(self) -> State:
        """One that changes by itself."""
        return State(self._native.copy(), self._game)

    def observation(self, player: str | int | None = None) -> NDArray[Any]:
        """All that a player sees, and nothing more, as `Game.observation_shape`.

        The player is a name or a place in `Game.players`. By default it is the one whose turn it is, or would be.
        """
        return self._native.observation(seat(self._game.players, (self._native.turn() or 0) if player is None else player))

    def action_mask(self) -> NDArray[np.bool_]:
        """Whether each action is legal. None is while chance is to move."""
        return self._native.action_mask()

    @property
    def _is_numbered(self) -> bool:
        return self._game._unnumbered is None

    def _move(self, command: str, short: str, action: int | None, weight: int) -> Move:
        return Move(command, short, self._game._unnumbered or action, weight)

    def _play(self, one: object) -> None:
        if isinstance(one, str):
            self._native.play_text(one)
        elif not isinstance(one, Move):
            self._play_action(one)
        elif not self._native.play_command(str(one)):
            # Its short form is refused with the reason, unless here that stands for another move.
            self._native.copy().play_text(one.short)
            raise refusal("bad_move", f"`{one}` is not a legal move here")

    def _play_action(self, action: object) -> None:
        try:
            number = whole("a move that is no str or Move", action, 0, bits=32)
        except ValueError:
            raise refusal("not_allowed", f"there is no action {action}: this game has {self._game.num_actions}") from None
        self._native.play_action(number)

    def __eq__(self, other: object) -> bool:
        return self._native == other._native if isinstance(other, State) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._native)

    def __str__(self) -> str:
        return self._native.text().rstrip("\n")

    def __repr__(self) -> str:
        return f"<State of {self._game!r} after {len(self._native.history())} calls>"

    def _repr_svg_(self) -> str | None:
        try:
            return self._native.svg()
        except Error:
            # It is too large to draw, and a notebook then shows the text.
            return None

    def __copy__(self) -> State:
        return self.copy()

    def __deepcopy__(self, memo: object) -> State:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._game, self._native.history())


def _restore(game: Game, history: list[tuple[str, str]]) -> State:
    state = game.start()
    state._native.replay(history)
    return state
