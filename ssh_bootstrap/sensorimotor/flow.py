"""How an image changes under the three motions of a plane: a rotation and two translations."""

from typing import NamedTuple, Protocol

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Floats, Ints


class Comparison(NamedTuple):
    """Pairs of frames, linearised about the expected rotation. One entry a usable point."""

    pairs: Ints  # in rising order
    change: Floats
    basis: Floats  # (3, points): the change for a unit of each motion
    spread: Floats  # the error to expect, from noise and from interpolating


class Flow(Protocol):
    @property
    def gap(self) -> float | None:
        """The usual turn that takes one element to the next, if there is such a thing."""

    @property
    def widest(self) -> float:
        """The widest gap within the array, in usual ones."""

    def compare(self, starts: Ints, ends: Ints, turned: Floats) -> Comparison: ...

    def sensitivities(self, motion: Floats) -> list[Floats]:
        """Rows, in blocks: how the last comparison depends on each of the array's own unknowns."""

    def damping(self, gaps: int) -> Floats | float:
        """How much more to damp each of them, in a window that crosses at least so many gaps."""

    def adjust(self, corrections: Floats) -> None:
        """Move those unknowns."""

    def image(self) -> SensorArray:
        """The array, with any refinement of its layout."""

    def field(self, motion: Floats) -> Floats:
        """(n, 2): a vector at each position, to picture a motion."""

    def heading(self, motion: Floats) -> Floats | None:
        """The position that the image flows away from, which is where the robot is going."""
