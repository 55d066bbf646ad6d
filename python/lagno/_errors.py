"""The engine's diagnostics, as exceptions."""

from collections.abc import Iterable


class Error(Exception):
    """A mistake in a script, or a limit that was met. Its text is the diagnostic, as the program draws it."""

    code: str
    """Such as `type_mismatch`. It never changes, and `lagno explain CODE` says more."""
    message: str
    """What happened, in one line."""
    file: str | None
    line: int | None
    column: int | None
    cells: tuple[str, ...]
    """The names of the cells involved."""

    def __init__(
        self,
        text: str,
        code: str = "",
        message: str = "",
        place: tuple[str | None, int | None, int | None] = (None, None, None),
        cells: Iterable[str] = (),
    ) -> None:
        super().__init__(text)
        self.code = code
        self.message = message
        self.file, self.line, self.column = place
        self.cells = tuple(cells)


class Refused(Error):
    """The rules do not allow a move, and say why. Nothing has changed."""


def refusal(code: str, message: str) -> Refused:
    """One that the engine was never asked for."""
    return Refused(f"error[{code}]: {message}", code, message)
