"""A game, and how to load one."""

from __future__ import annotations

import functools
import operator
import os
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _lagno
from ._arguments import text, whole
from ._batch import Batch
from ._errors import Error
from ._state import State
from ._symmetry import Symmetry

if TYPE_CHECKING:
    import numpy as np

MAX_MOVES = 10_000


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What loading a game, and then each call, may spend. To pass one raises `Error`, with the code `out_of_budget`."""

    timeout: float | None = None
    """In seconds."""
    max_steps: int | None = None
    """Rounds of loops, calls, commands and positions searched."""
    max_memory: int = 2 << 30
    """In bytes, of the engine's own."""
    threads: int = 1
    """For `think` and other searches. They change no answer."""

    def __post_init__(self) -> None:
        if self.timeout is not None and not self.timeout > 0:
            raise ValueError(f"timeout must be above 0, not {self.timeout}")
        if self.max_steps is not None:
            whole("max_steps", self.max_steps, 1)
        whole("max_memory", self.max_memory, 1)
        whole("threads", self.threads, 1, bits=10)


def load(game: str | os.PathLike[str], limits: Limits | None = None, /, **options: int | bool | str) -> Game:
    """A game of the library by its name, or a script by its path. Keywords set its options.

    The script may `use` the `.grid` files under its own folder, and reads nothing else. Its tests are left out.
    """
    if isinstance(game, str) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", game):
        return _load(f"<{game}>", f"use {game}".encode(), None, limits, options)
    path = Path(game).resolve()
    return _load(str(path), path.read_bytes(), path.parent, limits, options)


def loads(source: str, limits: Limits | None = None, /, **options: int | bool | str) -> Game:
    """A game from the text of its script, which may `use` the library and no file. Keywords set its options."""
    return _load("<script>", text("a script", source).encode(), None, limits, options)


def _load(name: str, source: bytes, folder: Path | None, limits: Limits | None, options: dict[str, int | bool | str]) -> Game:
    if not isinstance(limits, Limits | None):
        raise TypeError(f"the second argument is a Limits, not {type(limits).__name__}; give options as keywords")
    limits = limits or Limits()
    settings = {option: _setting(option, value) for option, value in options.items()}
    native = _lagno.Game(name, source, settings, {}, folder, limits)
    for warning in native.warnings:
        warnings.warn(warning, stacklevel=3)
    return Game(native, limits)


def _setting(option: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    try:
        return str(operator.index(value))
    except TypeError:
        raise TypeError(f"the option {option} must be an int, a bool or a str, not {type(value).__name__}") from None


# Many states that are unpickled one by one then share a game, and its compiled rules.
@functools.lru_cache(maxsize=16)
def _restore(
    name: str, source: str, settings: tuple[tuple[str, str], ...], files: tuple[tuple[str, bytes], ...], limits: Limits
) -> Game:
    return Game(_lagno.Game(name, source.encode(), dict(settings), dict(files), None, limits), limits)


class Game:
    """The rules of a game or a puzzle, and where it starts. It comes from `load` or `loads`.

    It never changes, and threads can share it. Two are equal if their scripts and options are. A pickle holds those, with
    every file that was used, and runs them again.
    """

    def __init__(self, native: _lagno.Game, limits: Limits) -> None:
        self._native = native
        self._limits = limits

    @functools.cached_property
    def players(self) -> tuple[str, ...]:
        """Their names, in turn order. A puzzle has none."""
        return tuple(self._native.players())

    @functools.cached_property
    def teams(self) -> tuple[tuple[str, ...], ...]:
        """The players who win together. One who is in no `team` is alone in one."""
        return tuple(map(tuple, self._native.teams()))

    @property
    def has_chance(self) -> bool:
        """Whether it has a `chance rule`."""
        return self._native.traits()[0]

    @property
    def has_secrets(self) -> bool:
        """Whether it has a `hide` or a `secret rule`."""
        return self._native.traits()[1]

    @property
    def has_payoff(self) -> bool:
        """Whether it declares a `payoff`. Without one, each is 1, 0 or -1."""
        return self._native.traits()[2]

    @property
    def num_actions(self) -> int:
        """Actions are numbered from 0, by rule and then by the values of its `in` slots.

        Raises `Error`, which names the slot, if nothing bounds the values of one.
        """
        return self._native.action_count()

    @property
    def observation_shape(self) -> tuple[int, int, int]:
        """Planes, height and width. The top row is first."""
        return self._native.shape()

    @property
    def observation_dtype(self) -> np.dtype[Any]:
        """The smallest type of int that holds every value."""
        return self._native.dtype()

    @functools.cached_property
    def plane_names(self) -> tuple[str, ...]:
        """What each plane of an observation holds."""
        return tuple(name for name, _, _ in self._native.planes())

    @functools.cached_property
    def plane_ranges(self) -> tuple[tuple[int, int], ...]:
        """The least and the greatest that each plane can hold."""
        return tuple((least, most) for _, least, most in self._native.planes())

    def start(self) -> State:
        """The position that the script leaves."""
        return State(self._native.start(), self)

    def batch(self, size: int, *, seed: int = 0, threads: int = 1, max_moves: int | None = MAX_MOVES) -> Batch:
        """So many games that step together. The seed decides their chance and `random_actions`, on any number of threads.

        A game is truncated once its players have made `max_moves` moves. A batch keeps each game's moves, so with `None`
        one that never ends grows by four bytes a move.
        """
        size = whole("size", size, 1, bits=32)
        most = None if max_moves is None else whole("max_moves", max_moves, 1, bits=32)
        native = self._native.batch(size, whole("seed", seed, 0, bits=64), whole("threads", threads, 1, bits=10), most)
        return Batch(native, self, size)

    def symmetries(self) -> list[Symmetry]:
        """The turns and mirrorings under which the rules were found to hold, with the identity first.

        They are tested, and not proved: in positions from random play, the image of the position had the images of its
        moves, result and observations. A rule that random play never reaches could still break one. The start need not
        be its own image: `keeps_start` says whether it is.
        """
        return [Symmetry(*found, self.observation_shape) for found in self._native.symmetries()]

    @functools.cached_property
    def _unnumbered(self) -> Error | None:
        """Why it has no actions."""
        try:
            self._native.action_count()
        except Error as error:
            return error
        return None

    def __eq__(self, other: object) -> bool:
        return self._native == other._native if isinstance(other, Game) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._native)

    def __repr__(self) -> str:
        name, _, settings, _ = self._native.parts()
        return f"<Game {name.strip('<>')}{''.join(f' {option}={value}' for option, value in settings.items())}>"

    def __copy__(self) -> Game:
        return self

    def __deepcopy__(self, memo: object) -> Game:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        name, source, settings, files = self._native.parts()
        kept = tuple((str(path), data) for path, data in files.items())
        return _restore, (name, source, tuple(settings.items()), kept, self._limits)
