"""A move, as plain data."""

from ._errors import Error


class Move:
    """A move, from `State.moves`. It prints as its command, and two are equal if their commands are."""

    __slots__ = ("_action", "_command", "_short", "_weight")

    def __init__(self, command: str, short: str, action: int | Error | None, weight: int) -> None:
        self._command = command
        self._short = short
        self._action = action
        self._weight = weight

    @property
    def short(self) -> str:
        """Its short form, such as `d3`."""
        return self._short

    @property
    def action(self) -> int | None:
        """Its number, which is the same in every position. A move of chance has none.

        Raises `Error` if nothing bounds the values of one of the game's slots.
        """
        if isinstance(self._action, Error):
            raise self._action.with_traceback(None)
        return self._action

    @property
    def weight(self) -> int:
        """A move of chance is as likely as its share of the weights. A player's has 1."""
        return self._weight

    def __str__(self) -> str:
        return self._command

    def __repr__(self) -> str:
        return f"<Move {self._command}>"

    def __eq__(self, other: object) -> bool:
        return self._command == other._command if isinstance(other, Move) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._command)

    def __reduce__(self) -> tuple[type["Move"], tuple[str, str, int | Error | None, int]]:
        return Move, (self._command, self._short, self._action, self._weight)
