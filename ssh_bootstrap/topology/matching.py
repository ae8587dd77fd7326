"""Whether a point of a contour, as the robot sees it, is one that a chart has."""

import math
from typing import Any, NamedTuple

from ssh_bootstrap.core.numeric import wrap
from ssh_bootstrap.topology.hearing import Sighting

SLIP = 0.035  # of the position, over a margin
ASIDE = 0.09  # how far off its station's contour a stride may well be
ASKEW = math.radians(9)
BETWEEN = 0.45  # how far along the contour
GATE = 3.0
SLIPS = 2  # so many misfits in a row may be only a flaw in the chart


Numbers = Any  # one number, or an array of one for each rival


class Match(NamedTuple):
    across: Numbers  # the direction toward the wall, as a complex number
    off: Numbers  # from the station: the real part is across the contour, and the other along it
    askew: Numbers

    def misfit(self, across: Numbers, slack: float) -> Numbers:
        """In squared deviations, given the variance across the contour."""
        return self.off.real**2 / across + (self.askew / slack) ** 2

    def fits(self, misfit: Numbers, along: Numbers) -> Numbers:
        """Given the variance along the contour."""
        near = (misfit < GATE**2) & (abs(self.off.real) < 1.0)
        return near & (abs(self.off.imag) < BETWEEN + abs(along) ** 0.5)


def match(point: Numbers, normal: Numbers, station: Numbers, its_normal: Numbers) -> Match:
    askew = wrap(normal - its_normal)
    # Measured square to the mean direction, two points of an arc are level.
    across = math.e ** (1j * (normal - askew / 2))
    return Match(across, (point - station) / across, askew)


def slack_for(wall: Sighting) -> float:
    """How far its direction may well differ from its station's."""
    return ASKEW + min(wall.bend, 0.5) / 2


def blur_of(offset: complex) -> tuple[float, float]:
    """The error in position, and the slack in direction, of a contour glimpsed so far off."""
    return ASIDE * (1.5 + abs(offset)), 1.5 * ASKEW
