"""The experiment that calibrates dead reckoning: once round on the spot, then back and forth."""

from collections.abc import Generator, Sequence

import numpy as np

from ssh_bootstrap.core.maps import Order, Stride, Way
from ssh_bootstrap.topology.surveyor import Surveyor

LENGTH = 3.0  # margins
BEND = 1.2  # radians; on a tighter curve, where exactly the robot stops matters too much
ERROR, AGREED = 0.002, 0.008  # of the veer, in radians a margin
PASSES = (4, 6)  # the second, if the first disagree

# A behaviour to run, or an order to follow a wall by, until the robot is there and lined up.
Steps = Generator[str | Order, None, None]


def can_drill(strides: Sequence[Stride]) -> bool:
    """Whether the latest strides lie along enough of one plain wall."""
    latest = [s for s in strides if s.travel > strides[-1].travel - LENGTH - 0.6]
    normals = [s.wall for s in latest if s.wall is not None and not s.halted]
    if len(normals) < len(latest) or latest[-1].travel - latest[0].travel < LENGTH:
        return False
    return bool(np.abs(np.diff(normals)).sum() < BEND)


def drill(surveyor: Surveyor, way: Way) -> Steps:
    """Whatever a wall's shape, a pass along it runs as the last but one did, but for veer."""
    odometer, leg = surveyor.odometer, surveyor.leg
    yield "settle"
    yield "spin"
    chords: list[complex] = []
    for passes in PASSES:
        while len(chords) < passes:
            start, until = odometer.point, odometer.travel + LENGTH
            way = -way
            yield Order(answers=0, kind="follow", way=way, until=until)
            chords.append(odometer.point - start)
            if abs(odometer.travel - until) > 0.3 or surveyor.leg != leg:
                return
        veers = np.angle(np.divide(chords[:-2], chords[2:])) / (2 * LENGTH)
        if np.ptp(veers) < AGREED:
            break
    veer = float(np.median(veers))
    odometer.veered(veer, ERROR + float(np.median(np.abs(veers - veer))) + 0.02 * abs(veer))
    surveyor.calibrated = True
