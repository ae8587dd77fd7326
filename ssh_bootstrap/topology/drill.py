"""The experiments that calibrate dead reckoning: twice round on the spot, and back and forth."""

from collections.abc import Generator, Sequence

import numpy as np

from ssh_bootstrap.core.maps import Order, Stride, Way
from ssh_bootstrap.topology.surveyor import Surveyor

TRIES = 4
LENGTH = 3.0  # margins
BEND = 1.2  # radians; on a tighter curve, where exactly the robot stops matters too much
ERROR, AGREED = 0.002, 0.008  # of the veer, in radians a margin
UPSET = 0.3  # radians
PASSES = (4, 6)  # the second, if the first disagree

# A behaviour to run, or an order to follow a wall by, until the robot is there and lined up.
Steps = Generator[str | Order, None, None]


class Drills:
    """Each is tried a few times, at the first walls that allow it."""

    def __init__(self, surveyor: Surveyor) -> None:
        self._surveyor = surveyor
        self._spins = self._shuttles = 0

    def due(self, strides: Sequence[Stride]) -> Steps | None:
        """`strides` are those since the last halt."""
        odometer = self._surveyor.odometer
        if odometer.has_veered or not strides:
            return None
        if not odometer.has_spun and self._spins < TRIES and len(strides) > 2 * self._spins:
            self._spins += 1
            return (step for step in ("settle", "spin"))
        if self._shuttles < TRIES and _is_plain(strides):
            self._shuttles += 1
            return _shuttle(self._surveyor, strides[-1].way)
        return None


def _is_plain(strides: Sequence[Stride]) -> bool:
    """Whether the latest strides lie along enough of one plain wall."""
    latest = [s for s in strides if s.travel > strides[-1].travel - LENGTH - 0.6]
    normals = [s.wall for s in latest if s.wall is not None and not s.halted]
    if len(normals) < len(latest) or latest[-1].travel - latest[0].travel < LENGTH:
        return False
    return bool(np.abs(np.diff(normals)).sum() < BEND)


def _shuttle(surveyor: Surveyor, way: Way) -> Steps:
    """Whatever a wall's shape, a pass along it runs as the last but one did, but for veer."""
    odometer, leg = surveyor.odometer, surveyor.leg
    chords: list[complex] = []
    for passes in PASSES:
        while len(chords) < passes:
            start, until = odometer.point, odometer.travel + LENGTH
            way = -way
            yield Order(answers=0, kind="follow", way=way, until=until)
            chords.append(odometer.point - start)
            if abs(odometer.travel - until) > 0.3 or surveyor.leg != leg:
                return
        # Passes and about-turns are each alike, unless somebody has got in the way.
        reversals = np.angle(-np.divide(chords[:-1], chords[1:]))
        alike = np.abs(np.diff(reversals)) < UPSET
        alike &= np.abs(np.abs(chords[2:]) - np.abs(chords[:-2])) < 0.05 * LENGTH
        veers = ((reversals[:-1] + reversals[1:]) / (2 * LENGTH))[alike]
        if len(veers) > 1 and np.ptp(veers) < AGREED:
            break
    if len(veers) < 2:
        return
    veer = float(np.median(veers))
    odometer.veered(veer, ERROR + float(np.median(np.abs(veers - veer))) + 0.15 * abs(veer))
