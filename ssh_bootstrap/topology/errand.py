"""Getting to one station: the route, the next order along it, and what to do about setbacks."""

import cmath
import math

from ssh_bootstrap.core.maps import Order, Stride, Way
from ssh_bootstrap.topology.locator import Locator
from ssh_bootstrap.topology.roads import Road, Routes, road

LOOKAHEAD = 2.5  # margins
BEYOND = 1.1  # how far past a corner's spot it goes, for the corner to stop it
SETBACK = 2.5  # it has been turned aside if the way is this much longer than it was
TOLL = 30.0  # on a road that has turned it aside once; the second time closes it
MAX_SETBACKS = 8
MAX_IDLE_HALTS = 5


def crossing(locator: Locator, stride: Stride, point: complex) -> Order:
    """The order to go straight to a point of the chart."""
    here, turn = locator.pose
    to = complex(*stride.point) + (point - here) * cmath.rect(1, -turn)
    return Order(answers=stride.step, kind="cross", to=(to.real, to.imag))


def landing(locator: Locator, stride: Stride, station: int) -> Order:
    """The order to cross to a station, and on until its wall is found."""
    point, here = locator.ground.chart.pose(station).point, locator.pose.point
    normal = cmath.rect(1, locator.ground.chart.normals[station])
    return crossing(locator, stride, point + normal * min(0.9, 0.3 + abs(point - here) / 8))


class Errand:
    def __init__(self, station: int, within: float, corner: bool = False) -> None:
        self.station, self._within = station, within
        self._overshoots = int(corner)
        self._tolls: dict[Road, float] = {}
        self._routes: Routes | None = None
        self._planned_on: object = None
        self._best: tuple[float, int] | None = None  # the least way left so far, and from where
        self._setbacks = self._halts = 0
        self.arrived = self.failed = False
        self.committed = False  # its last order must run to its end

    def order(self, locator: Locator, stride: Stride, way: Way) -> Order | None:
        """None once it has arrived or failed. The robot must be on the chart."""
        assert locator.station is not None
        here = self._review(locator, locator.station, stride)
        if self.failed:
            return None
        assert self._routes
        chart, roads, nexts = locator.ground.chart, locator.ground.roads, self._routes.nexts
        onward = roads.way(here, nexts[here]) if nexts[here] >= 0 else None
        stop, ahead = here, 0.0
        while onward and ahead < LOOKAHEAD and roads.way(stop, nexts[stop]) == onward:
            ahead += abs(chart.points[nexts[stop]] - chart.points[stop])
            stop = int(nexts[stop])
        past = -chart.pose(here).to(locator.pose).point.imag  # in way 1
        left = (onward or 1) * ahead - past
        self.committed = False
        if ahead >= LOOKAHEAD:
            return Order(answers=stride.step, kind="follow", way=onward or way)

        final = stop == self.station
        if final and self._overshoots:
            way = (onward or way) if abs(left) < 0.6 else (1 if left > 0 else -1)
            self.committed = abs(left) < 1.2
            self._overshoots -= self.committed
            until = stride.travel + way * left + BEYOND
            return Order(answers=stride.step, kind="follow", way=way, until=until)
        if abs(left) > (self._within if final else 0.5):
            self.committed = abs(left) < 0.9
            until = stride.travel + abs(left)
            return Order(answers=stride.step, kind="follow", way=1 if left > 0 else -1, until=until)
        if final:
            self.arrived = True
            return None
        if turning_back := roads.way(stop, nexts[stop]):
            return Order(answers=stride.step, kind="follow", way=turning_back)
        return landing(locator, stride, int(nexts[stop]))

    def _review(self, locator: Locator, here: int, stride: Stride) -> int:
        roads = locator.ground.roads
        if self._planned_on is not roads:
            self._planned_on, self._routes = roads, roads.to(self.station, self._tolls)
        assert self._routes
        left = float(self._routes.lengths[here])
        self._halts += stride.halted
        if not self._best or left < self._best[0] - 0.2:
            self._best, self._halts = (left, here), 0
        elif left > self._best[0] + SETBACK or self._halts > MAX_IDLE_HALTS:
            station = self._best[1]
            for _ in range(3):
                if station < len(self._routes.nexts) and (on := self._routes.nexts[station]) >= 0:
                    blocked, station = road(station, int(on)), int(on)
                    self._tolls[blocked] = math.inf if blocked in self._tolls else TOLL
            self._setbacks += 1
            self._planned_on = self._best = None
            return self._review(locator, here, stride)
        self.failed = math.isinf(left) or self._setbacks > MAX_SETBACKS
        return here
