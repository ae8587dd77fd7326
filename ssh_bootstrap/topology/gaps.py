"""Makes the robot do at a tight gap what it did there before, so that contours stay as charted."""

from ssh_bootstrap.core.maps import Gaps, Stride
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.topology.chart import Chart, Pose
from ssh_bootstrap.topology.locator import Locator

LENGTH = 1.7  # margins from one mouth, in which to expect the other
BESIDE = 1.5


def gap_rule(locator: Locator, stride: Stride) -> Gaps:
    ground, trail, here = locator.ground, locator.trail, locator.pose
    if trail and len(trail) < trail.squeezes_until:
        return "pass"
    mouths = trail.mouths if trail else []
    if any(spot.pinched for spot in ground.spots.near(here.point, LENGTH)) or any(
        abs(mouth - complex(*stride.point)) < LENGTH for mouth in mouths
    ):
        return "stop"
    if locator.station is not None:
        return "pass"
    if stride.wall is None or not (trail and stride.glimpses):
        return "either"
    passed = _has(ground.chart, here.turned(stride.wall + TAU / 2))
    passed |= _has(trail.chart, Pose(complex(*stride.point), stride.wall + TAU / 2))
    return "pass" if passed else "either"


def _has(chart: Chart, pose: Pose) -> bool:
    """Whether a contour runs by here with its wall that way: the gap's other side."""
    if not len(chart.stations):
        return False
    apart = pose.to(chart.pose(chart.nearest_to(pose)))
    return abs(apart.point) < BESIDE and abs(wrap(apart.angle)) < TAU / 5
