"""Answers each stride with an order: to find out where it is, or to get on with the task."""

import cmath

from ssh_bootstrap.core.maps import Order, Stride, Way
from ssh_bootstrap.topology.agenda import Agenda
from ssh_bootstrap.topology.atlas import AT, Atlas
from ssh_bootstrap.topology.coverage import VISITED
from ssh_bootstrap.topology.errand import Errand, crossing, landing
from ssh_bootstrap.topology.explorer import Task
from ssh_bootstrap.topology.gaps import gap_rule
from ssh_bootstrap.topology.patience import RUT
from ssh_bootstrap.topology.sight import way_out
from ssh_bootstrap.topology.spots import Spot

FAR = 80.0  # margins
EXACTLY = 0.4 * AT
MAX_DECISIONS = 20  # for one stride; the rest can wait for the next
MAX_TRIES = 4  # at one spot


class Navigator:
    def __init__(self, atlas: Atlas) -> None:
        self.atlas, self.agenda = atlas, Agenda(atlas)
        self._order = Order(answers=-1, kind="follow")
        self._leg = 0  # when that was given
        self._way: Way = 1
        self._errand: Errand | None = None
        self._tries = 0
        self._ground = atlas.ground
        self._squared = 0.0  # the heading when it was last on the enclosing contour

    def steer(self, stride: Stride, errand: int = 0) -> Order:
        """The atlas must have heard the stride. `errand` counts the goals given."""
        atlas, agenda, locator = self.atlas, self.agenda, self.atlas.locator
        agenda.hear(stride)
        if stride.manual or (self._ground is not atlas.ground and not atlas.is_lost):
            self._ground, agenda.task = atlas.ground, None
        if not agenda.task and atlas.ground.enclosed:
            self._errand = None
        order = _follow(stride, stride.way) if stride.manual else self._decide(stride)
        if locator.station is not None and not atlas.ground.chart.pieces[locator.station]:
            self._squared = stride.heading
        if order.kind == "follow":
            self._way = order.way
        if order is not self._order:
            self._order, self._leg = order, stride.leg
        exploring = not (atlas.ground.complete or stride.manual or agenda.goal)
        agenda.patience.take_stock(locator, stride, exploring)
        gaps = "either" if stride.manual else gap_rule(locator, stride)
        return order.but(answers=stride.step, gaps=gaps, errand=errand)

    def _decide(self, stride: Stride) -> Order:
        atlas, agenda, locator = self.atlas, self.agenda, self.atlas.locator
        if agenda.is_idle:
            return _rest(stride)
        across = self._order.kind == "cross"
        if across and stride.leg == self._leg and not stride.carried:
            return self._order
        committed = across or (self._errand and self._errand.committed and locator.is_sure)
        if committed and not (stride.halted or stride.carried):
            return self._order
        if across and agenda.task and agenda.task.station is None:
            agenda.finish()

        if agenda.patience.is_in_a_rut(locator, stride):
            order = self._break_away(stride)
            return _squeeze(stride) if agenda.patience.is_trapped else order
        if stride.corner is not None and (offset := atlas.probe()):
            to = complex(*stride.point) + offset
            return Order(answers=stride.step, kind="cross", to=(to.real, to.imag))
        adrift = stride.wall is None and not (across and atlas.ground.enclosed)
        if locator.trail or adrift or not (locator.is_sure or stride.wall is None):
            if self._order.kind == "rest" and not stride.halted:
                return self._order
            way = 1 if stride.carried else self._unwinding(stride) if across else self._way
            return _follow(stride, way)
        if not atlas.ground.enclosed:
            return self._leave_island(stride)
        orders = filter(None, (self._pursue(stride) for _ in range(MAX_DECISIONS)))
        return next(orders, None) or _follow(stride, self._way)

    def _break_away(self, stride: Stride) -> Order:
        agenda, locator, ground = self.agenda, self.atlas.locator, self.atlas.ground
        here, turn = locator.pose
        toward = cmath.rect(1, turn + (stride.heading if stride.wall is None else stride.wall))
        if not ground.enclosed:
            return crossing(locator, stride, here - FAR * toward)
        locator.give_up_trail()
        assert locator.latest is not None
        ground.coverage.dismiss(locator.latest, here + toward, 1.5 * VISITED)
        if agenda.task and (not agenda.goal or agenda.patience.has_failed_enough(here)):
            agenda.finish()
        return crossing(locator, stride, here - (RUT + 1) * toward)

    def _unwinding(self, stride: Stride) -> Way:
        """The way round a new island that undoes earlier laps, and so their error in heading."""
        charting = self.atlas.ground.enclosed and not self.atlas.is_lost
        return -1 if charting and stride.heading > self._squared else 1

    def _leave_island(self, stride: Stride) -> Order:
        """Always in one direction, from the island's furthest point, so that a wall must come."""
        locator = self.atlas.locator
        chart, direction = locator.ground.chart, cmath.rect(1, locator.pose.angle)
        furthest = int(chart.stations[(chart.points[chart.stations] / direction).real.argmax()])
        if not (self._errand and self._errand.station == furthest):
            self._errand = Errand(furthest, 0.6)
        if order := self._errand.order(locator, stride, self._way):
            return order
        self._errand = None
        return crossing(locator, stride, locator.pose.point + FAR * direction)

    def _pursue(self, stride: Stride) -> Order | None:
        """None if that settled something, and there is more to decide."""
        atlas, agenda, locator = self.atlas, self.agenda, self.atlas.locator
        if agenda.is_idle:
            return _rest(stride)
        if not agenda.task:
            agenda.choose(stride)
            self._errand, self._tries = None, 0
        if not (task := agenda.task):
            waiting = any(not spot.id for spot in atlas.ground.spots.all) and not atlas.is_lost
            return _follow(stride, self._way) if waiting else None
        if task.station is None:
            assert task.point is not None
            return crossing(locator, stride, task.point)
        if locator.station is None or stride.wall is None:
            order = landing(locator, stride, locator.nearest)
            missed = abs(complex(*order.to) - complex(*stride.point)) < 1.0
            return _follow(stride, 1) if missed else order
        if task.spot and (self._is_at(task.spot) or task.spot not in atlas.ground.spots.all):
            agenda.patience.refresh()
            agenda.finish()
            return None
        return self._run_errand(stride, task, task.station)

    def _run_errand(self, stride: Stride, task: Task, station: int) -> Order | None:
        spot = task.spot
        if not self._errand:
            corner = bool(spot and spot.is_corner and (not spot.id or not self._tries))
            self._errand = Errand(station, EXACTLY if spot else 0.6, corner)
        if onward := self._errand.order(self.atlas.locator, stride, self._way):
            return onward
        if self._errand.arrived and not spot:
            self.agenda.task = task._replace(station=None)
        elif self._errand.arrived and not (stride.halted and self._order.kind == "rest"):
            return _rest(stride)
        elif self._errand.arrived and self._tries < MAX_TRIES:
            self._tries, self._errand = self._tries + 1, None
            return _follow(stride, self._way, until=stride.travel + 1)
        else:
            self.agenda.finish()
        return None

    def _is_at(self, spot: Spot) -> bool:
        """A goal must be met more exactly than it takes to stand at a place."""
        locator = self.atlas.locator
        near = abs(locator.ground.chart.points[spot.station] - locator.pose.point) < 1.2 * EXACTLY
        exact = near or spot is locator.corner or self._tries or not self.agenda.goal
        return spot is self.atlas.place and bool(exact or (self._errand and self._errand.arrived))


def _follow(stride: Stride, way: Way, until: float | None = None) -> Order:
    return Order(answers=stride.step, kind="follow", way=way, until=until)


def _squeeze(stride: Stride) -> Order:
    """Out of a pocket whose gaps are a little too narrow: it may have come in by one at a slant."""
    to = complex(*stride.point) + way_out(stride.sight)[0] * cmath.rect(RUT + 1, stride.heading)
    return Order(answers=stride.step, kind="cross", to=(to.real, to.imag), squeeze=True)


def _rest(stride: Stride) -> Order:
    return Order(answers=stride.step, kind="rest")
