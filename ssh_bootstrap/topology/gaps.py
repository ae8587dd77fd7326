"""Makes the robot do at a tight gap what it did there before, so that contours stay as charted."""

import numpy as np

from ssh_bootstrap.core.maps import Gaps, Stride
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.topology.locator import Locator

MOUTH = 0.36 * TAU  # between the directions of a gap's two walls, at least
LENGTH = 2.5  # margins from one mouth, in which to expect the other
BESIDE = 1.5


def is_pinched(stride: Stride) -> bool:
    """Whether the corner that has stopped it is the mouth of a gap."""
    assert stride.wall is not None
    assert stride.corner is not None
    return abs(wrap(stride.corner - stride.wall)) > MOUTH


def gap_rule(locator: Locator, stride: Stride) -> Gaps:
    chart, here = locator.ground.chart, locator.pose
    if any(spot.pinched for spot in locator.ground.spots.near(here.point, LENGTH)):
        return "stop"
    if locator.station is not None:
        return "pass"
    if stride.wall is None or not (stride.glimpses and len(chart.stations)):
        return "either"
    # The contour on the other side has been through.
    opposite = here.turned(stride.wall + TAU / 2)
    other = chart.pose(int(chart.nearest(np.array([here.point]), np.array([opposite.angle]))[0]))
    apart = opposite.to(other)
    return "pass" if abs(apart.point) < BESIDE and abs(wrap(apart.angle)) < TAU / 5 else "either"
