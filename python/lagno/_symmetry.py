"""A turn or a mirroring of a game."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._arguments import whole

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Symmetry:
    """A turn or a mirroring under which the rules held in every position tried. It is tested, and not proved."""

    name: str
    """Such as `mirror, turn 90`: left for right, and then clockwise."""
    observations: NDArray[np.int64]
    """A permutation: `observation.ravel()[observations]` is the image's observation, flat."""
    actions: NDArray[np.int64]
    """A permutation: `mask[actions]` is the image's mask, and so for a policy."""
    positions: int
    """How many positions from random play it was tested on."""
    keeps_start: bool
    """The start is its own image, so the image of a line of play can be played too."""
    shape: tuple[int, int, int]
    """That of the game's observations."""

    def observation(self, observation: NDArray[Any]) -> NDArray[Any]:
        """The image of an observation, or of a batch of them."""
        leading = _leading(observation, self.shape)
        flat = observation.reshape(*leading, len(self.observations))
        return flat[..., self.observations].reshape(observation.shape)

    def policy(self, policy: NDArray[Any]) -> NDArray[Any]:
        """The image of a mask or a policy, or of a batch of them."""
        leading = _leading(policy, self.actions.shape)
        return policy.reshape(*leading, len(self.actions))[..., self.actions]

    def action(self, action: int) -> int:
        """The image of an action."""
        if whole("an action", action, 0) >= len(self.actions):
            raise ValueError(f"there is no action {action}: this game has {len(self.actions)}")
        return int((self.actions == action).argmax())

    def __repr__(self) -> str:
        return f"<Symmetry {self.name}: tested on {self.positions} positions, not proved>"


def _leading(array: NDArray[Any], last: tuple[int, ...]) -> tuple[int, ...]:
    """The dimensions that come before those."""
    if not hasattr(array, "shape"):
        raise TypeError(f"an array is needed, not {type(array).__name__}")
    if tuple(array.shape[-len(last) :]) != last:
        raise ValueError(f"the shape must end in {last}, and it is {tuple(array.shape)}")
    return tuple(array.shape[: -len(last)])
