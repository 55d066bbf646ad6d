"""Checks on what a caller passes."""

from typing import SupportsIndex


def whole(name: str, value: object, least: int, bits: int = 63) -> int:
    """An int, or one of NumPy's, that is in range."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    index: SupportsIndex = value
    number = index.__index__()
    if not least <= number < 2**bits:
        raise ValueError(f"{name} must be from {least} to 2**{bits} - 1, not {number}")
    return number


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    return value


def seat(players: tuple[str, ...], player: object) -> int:
    """A player's place, from that or from a name. A puzzle's one player is `solver`."""
    names = players or ("solver",)
    if isinstance(player, str) and player in names:
        return names.index(player)
    if not isinstance(player, str) and (place := whole("a player", player, 0)) < len(names):
        return place
    raise ValueError(f"{player!r} is not a player: they are {names}")
