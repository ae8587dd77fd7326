"""Decides what the robot does next: find itself, go where it is told, or explore."""

import cmath
import itertools

import numpy as np

from ssh_bootstrap.core.maps import Goal, Order, Stride, Way
from ssh_bootstrap.topology.atlas import AT, Atlas
from ssh_bootstrap.topology.coverage import VISITED
from ssh_bootstrap.topology.errand import Errand, crossing, landing
from ssh_bootstrap.topology.explorer import Task, next_task
from ssh_bootstrap.topology.gaps import gap_rule
from ssh_bootstrap.topology.patience import RUT, Patience
from ssh_bootstrap.topology.spots import Spot

FAR = 80.0  # margins
EXACTLY = 0.4 * AT
MAX_TRIES = 4  # at one spot


class Navigator:
    def __init__(self, atlas: Atlas) -> None:
        self.atlas = atlas
        self.goal: Goal | None = None
        self.order = Order(answers=-1, kind="follow")
        self._way: Way = 1
        self._task: Task | None = None
        self._errand: Errand | None = None
        self._tries = 0
        self._ground = atlas.ground
        self._squared = 0.0  # the heading when it was last on the enclosing contour
        self._leg = 0  # when the order was given
        self.patience = Patience()
        self.staying = False  # it has no more to do, until it is told or moved

    def go_to(self, place: int | None) -> None:
        self.goal = None if place is None else Goal(place=place)
        self._task = self._errand = None
        self.patience.refresh()
        sites = self.atlas.sites
        self.staying = place is None and bool(sites) and sites[-1].complete

    def progress(self) -> float:
        """1 when it is free to go wherever it is told, or knows that it never will be."""
        atlas, ground = self.atlas, self.atlas.ground
        engaged = self.staying or (self.goal and self.goal.state == "driving")
        if atlas.symmetry > 1 or (engaged and atlas.sites and atlas.sites[-1].complete):
            return 1.0
        if not ground.enclosed:
            laid = len(atlas.locator.trail or ())
            return round(0.4 * laid / (laid + 100), 2)
        named = len(ground.spots.named) / max(len(ground.spots.all), 1)
        return round(0.4 + 0.4 * named + 0.19 * ground.coverage.share**4, 2)

    def steer(self, stride: Stride) -> Order:
        """The order that answers the stride, which the atlas has heard."""
        if stride.carried and not (self.goal and self.goal.state == "driving"):
            self.staying = False
        if self._ground is not self.atlas.ground and not self.atlas.is_lost:
            self._ground, self._task, self._errand = self.atlas.ground, None, None
        if stride.manual:
            self._task = self._errand = None
            order = Order(answers=stride.step, kind="follow", way=stride.way)
        else:
            order = self._decide(stride)
        station = self.atlas.locator.station
        if station is not None and not self.atlas.ground.chart.pieces[station]:
            self._squared = stride.heading
        if order.kind == "follow":
            self._way = order.way
        if order is not self.order:
            self.order, self._leg = order, stride.leg
        exploring = not (self.atlas.ground.complete or stride.manual or self.goal)
        self.patience.take_stock(self.atlas.locator, stride, exploring)
        gaps = "either" if stride.manual else gap_rule(self.atlas.locator, stride)
        return order.but(answers=stride.step, gaps=gaps)

    def _decide(self, stride: Stride) -> Order:
        atlas, locator = self.atlas, self.atlas.locator
        if self.goal and self.goal.state == "driving" and atlas.symmetry > 1:
            self._give_up(f"{atlas.symmetry} positions on the map look exactly alike")
        if self.staying or atlas.symmetry > 1:
            return Order(answers=stride.step, kind="rest")
        across = self.order.kind == "cross"
        if across and stride.leg == self._leg and not stride.carried:
            return self.order
        committed = across or (self._errand and self._errand.committed and locator.is_sure)
        if committed and not (stride.halted or stride.carried):
            return self.order
        if across and self._task and self._task.point is not None and self._task.station is None:
            self._finish_task()

        if self.patience.is_in_a_rut(locator, stride):
            return self._break_away(stride)
        adrift = stride.wall is None and not (across and atlas.ground.enclosed)
        if locator.trail or adrift or not (locator.is_sure or stride.wall is None):
            if self.order.kind == "rest" and not stride.halted:
                return self.order
            way = 1 if stride.carried else self._unwinding(stride) if across else self._way
            return Order(answers=stride.step, kind="follow", way=way)
        if not atlas.ground.enclosed:
            return self._leave_island(stride)
        return next(filter(None, map(self._pursue, itertools.repeat(stride))))

    def _break_away(self, stride: Stride) -> Order:
        locator, ground = self.atlas.locator, self.atlas.ground
        here, turn = locator.pose
        toward = cmath.rect(1, turn + (stride.heading if stride.wall is None else stride.wall))
        if not ground.enclosed:
            return crossing(locator, stride, here - FAR * toward)
        locator.give_up_trail()
        assert locator.latest is not None
        ground.coverage.dismiss(locator.latest, here + toward, 1.5 * VISITED)
        if self._task and (not self.goal or self.patience.has_failed_enough(here)):
            self._finish_task()
        return crossing(locator, stride, here - (RUT + 1) * toward)

    def _unwinding(self, stride: Stride) -> Way:
        """The way round a new island that undoes earlier laps, and so their error in heading."""
        atlas = self.atlas
        charting = atlas.ground.enclosed and not atlas.is_lost
        return -1 if charting and stride.heading > self._squared else 1

    def _pursue(self, stride: Stride) -> Order | None:
        """None if that settled something, and there is more to decide."""
        atlas, locator = self.atlas, self.atlas.locator
        rest = Order(answers=stride.step, kind="rest")
        if self.staying or atlas.symmetry > 1:
            return rest
        if not self._task:
            self._task, self._errand, self._tries = self._choose(stride), None, 0
        task = self._task
        if not task:
            waiting = any(not spot.id for spot in atlas.ground.spots.all) and not atlas.is_lost
            return Order(answers=stride.step, kind="follow", way=self._way) if waiting else None
        if task.station is None:
            assert task.point is not None
            return crossing(locator, stride, task.point)
        if locator.station is None or stride.wall is None:
            nearest = atlas.ground.roads.nearest(np.array([locator.pose.point]))
            order = landing(locator, stride, int(nearest[0]))
            missed = abs(complex(*order.to) - complex(*stride.point)) < 1.0
            return Order(answers=stride.step, kind="follow") if missed else order
        if task.spot and (self._is_at(task.spot) or task.spot not in atlas.ground.spots.all):
            self.patience.refresh()
            self._finish_task()
            return None

        if not self._errand:
            corner = bool(
                task.spot and task.spot.is_corner and (not task.spot.id or not self._tries)
            )
            self._errand = Errand(task.station, EXACTLY if task.spot else 0.6, corner)
        if onward := self._errand.order(locator, stride, self._way):
            return onward
        if self._errand.arrived and not task.spot:
            self._task = task._replace(station=None)
        elif self._errand.arrived and not (stride.halted and self.order.kind == "rest"):
            return rest
        elif self._errand.arrived and self._tries < MAX_TRIES:
            self._tries, self._errand = self._tries + 1, None
            return Order(answers=stride.step, kind="follow", way=self._way, until=stride.travel + 1)
        else:
            self._finish_task()
        return None

    def _is_at(self, spot: Spot) -> bool:
        """A goal must be met more exactly than it takes to stand at a place."""
        locator = self.atlas.locator
        near = abs(locator.ground.chart.points[spot.station] - locator.pose.point) < 1.2 * EXACTLY
        exact = near or spot is locator.corner or self._tries or not self.goal
        return spot is self.atlas.place and bool(exact or (self._errand and self._errand.arrived))

    def _choose(self, stride: Stride) -> Task | None:
        atlas, locator, ground = self.atlas, self.atlas.locator, self.atlas.ground
        if self.goal and self.goal.state == "driving" and not atlas.is_lost:
            for spot in ground.spots.named:
                if spot.id == self.goal.place:
                    return Task(0.0, spot.station, spot)
            self._give_up("no route leads there from where the robot now is")
            return None
        heading = cmath.rect(1, locator.pose.angle + stride.heading)
        if not ground.complete:
            if task := next_task(locator, stride.step, heading, checks=not atlas.is_lost):
                return task
            if atlas.is_lost:
                atlas.settle_doubts()
                return None
            if not all(spot.id for spot in ground.spots.all):
                return None
            ground.finish()
        here = int(ground.roads.nearest(np.array([locator.pose.point]))[0])
        lengths = ground.roads.to(here).lengths
        nearest = min(ground.spots.named, key=lambda spot: lengths[spot.station], default=None)
        self.staying = not nearest
        return Task(0.0, nearest.station, nearest) if nearest else None

    def _finish_task(self) -> None:
        """However it went."""
        atlas, task = self.atlas, self._task
        assert task
        self._task = self._errand = None
        if task.point is not None and atlas.locator.latest is not None:
            # Whatever was in the way, known or new, may not be on the next try.
            there = abs(atlas.locator.pose.point - task.point) < 0.5 and not atlas.locator.trail
            if there or self.patience.has_failed_enough(task.point):
                atlas.ground.coverage.dismiss(atlas.locator.latest, task.point)
        elif self.goal and self.goal.state == "driving" and not atlas.is_lost:
            if task.spot and task.spot is atlas.place:
                self.goal, self.staying = self.goal.but(state="arrived"), True
            else:
                self._give_up("every route to it is blocked")
        elif task.spot and not task.spot.id:
            self._abandon(task.spot)
        elif atlas.ground.complete:
            self.staying = True

    def _abandon(self, spot: Spot) -> None:
        ground = self.atlas.ground
        ground.spots.forget(spot)
        chart, contours = ground.chart, ground.roads.contours
        stations = np.flatnonzero(contours == contours[spot.station])
        centre = complex(chart.points[stations].mean())
        here = ground.roads.nearest(np.array([self.atlas.locator.pose.point]))[0]
        island = not spot.is_corner and (chart.pieces[spot.station] or here not in stations)
        if island and self.patience.has_failed_enough(centre):
            ground.coverage.dismiss(spot.station, centre, 2 * VISITED)
            ground.drop(stations)

    def _give_up(self, reason: str) -> None:
        assert self.goal
        self.goal, self.staying = self.goal.but(state="unreachable", reason=reason), True

    def _leave_island(self, stride: Stride) -> Order:
        """Always in one direction, from the island's furthest point, so that a wall must come."""
        locator = self.atlas.locator
        chart, direction = locator.ground.chart, cmath.rect(1, locator.pose.angle)
        furthest = int(chart.stations[(chart.points[chart.stations] / direction).real.argmax()])
        if not (self._errand and self._errand.station == furthest):
            self._errand = Errand(furthest, 0.6)
        order = self._errand.order(locator, stride, self._way)
        return order or crossing(locator, stride, locator.pose.point + FAR * direction)
