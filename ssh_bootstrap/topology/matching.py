"""Whether a point of a contour, as the robot sees it, is one that a chart has."""

import math
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import Bools, Floats, Ints, Points, wrap
from ssh_bootstrap.topology.chart import Chart
from ssh_bootstrap.topology.hearing import Sighting

SLIP = 0.035  # of the position, over a margin
ASIDE = 0.09  # how far off its station's contour a stride may well be
ASKEW = math.radians(9)
BETWEEN = 0.45  # how far along the contour
GATE = 3.0
SLIPS = 2  # so many misfits in a row may be only a flaw in the chart


class Match(NamedTuple):
    stations: Ints
    across: Points  # the direction toward the wall
    off: Points  # from the station: the real part is across the contour, and the other along it
    askew: Floats

    def misfit(self, across: Floats | float, slack: float) -> Floats:
        """In squared deviations, given the variance across the contour."""
        return np.asarray(self.off.real**2 / across + (self.askew / slack) ** 2)

    def fits(self, across: Floats | float, along: Floats | float, slack: float) -> Bools:
        near = (self.misfit(across, slack) < GATE**2) & (np.abs(self.off.real) < 1.0)
        return np.asarray(near & (np.abs(self.off.imag) < BETWEEN + np.sqrt(np.abs(along))))


def match(chart: Chart, points: Points, normals: Floats) -> Match:
    stations = chart.nearest(points, normals)
    askew = wrap(normals - chart.normals[stations])
    # Measured square to the mean direction, two points of an arc are level.
    across = np.exp(1j * (normals - askew / 2))
    return Match(stations, across, (points - chart.points[stations]) * across.conj(), askew)


def slack_for(wall: Sighting) -> float:
    """How far its direction may well differ from its station's."""
    return ASKEW + min(wall.bend, 0.5) / 2


def blur_of(offset: complex) -> tuple[float, float]:
    """The error in position, and the slack in direction, of a contour glimpsed so far off."""
    return ASIDE * (1.5 + abs(offset)), 1.5 * ASKEW
