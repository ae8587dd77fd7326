"""The experiment that calibrates dead reckoning: once round on the spot, then back and forth."""

from collections.abc import Callable, Generator, Sequence

import numpy as np

from ssh_bootstrap.core.maps import Order, Stride, Way
from ssh_bootstrap.core.numeric import wrap
from ssh_bootstrap.topology.surveyor import Surveyor

LENGTH = 3.0  # margins
BEND = 1.2  # radians; on a tighter curve, where exactly the robot stops matters too much
ERROR = 0.015  # of the veer, in radians a margin

# A behaviour to run, or an order to follow a wall by, until the robot is there and lined up.
Steps = Generator[str | Order, None, None]


def can_drill(strides: Sequence[Stride]) -> bool:
    """Whether the latest strides lie along enough of one plain wall."""
    latest = [s for s in strides if s.travel > strides[-1].travel - LENGTH - 0.6]
    normals = [s.wall for s in latest if s.wall is not None and not s.halted]
    if len(normals) < len(latest) or latest[-1].travel - latest[0].travel < LENGTH:
        return False
    return bool(np.abs(np.diff(normals)).sum() < BEND)


def drill(surveyor: Surveyor, way: Way, wall: Callable[[], float | None]) -> Steps:
    """Whatever a wall's shape, the turns back along it and forth again cancel. The rest is veer.

    `wall` gives the direction of the wall at which the robot has just settled.
    """
    odometer = surveyor.odometer
    yield "settle"
    yield "spin"
    yield Order(answers=0, kind="follow", way=way, until=odometer.travel)
    yield "settle"
    before, start, leg = wall(), odometer.travel, surveyor.leg
    yield Order(answers=0, kind="follow", way=-way, until=start + LENGTH)
    length = odometer.travel - start
    yield Order(answers=0, kind="follow", way=way, until=start + 2 * length)
    yield "settle"
    retraced = abs(odometer.travel - start - 2 * length) < 0.3 and surveyor.leg == leg
    if retraced and before is not None and (after := wall()) is not None:
        odometer.veered(wrap(before - after) / (2 * length), ERROR)
        surveyor.calibrated = True
