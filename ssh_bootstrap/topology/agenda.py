"""What the robot is about: the user's goal, or else the next thing to find out."""

import cmath

from ssh_bootstrap.core.maps import Goal, Stride
from ssh_bootstrap.topology.atlas import Atlas
from ssh_bootstrap.topology.coverage import VISITED
from ssh_bootstrap.topology.explorer import Task, next_task
from ssh_bootstrap.topology.patience import Patience
from ssh_bootstrap.topology.spots import Spot


class Agenda:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self.patience = Patience()
        self.goal: Goal | None = None
        self.task: Task | None = None
        self._staying = False

    @property
    def is_driving(self) -> bool:
        return bool(self.goal and self.goal.state == "driving")

    @property
    def is_idle(self) -> bool:
        """Whether it has no more to do, until it is told or moved."""
        return self._staying or self._atlas.symmetry > 1

    def go_to(self, place: int | None) -> None:
        self.goal, self.task = None if place is None else Goal(place=place), None
        self.patience.refresh()
        sites = self._atlas.sites
        self._staying = place is None and bool(sites) and sites[-1].complete

    def hear(self, stride: Stride) -> None:
        if stride.carried and not self.is_driving:
            self._staying = False
        if self.is_driving and (count := self._atlas.symmetry) > 1:
            self._give_up(f"{count} positions on the map look exactly alike")

    def progress(self) -> float:
        """1 when it is free to go wherever it is told, or knows that it never will be."""
        atlas, ground = self._atlas, self._atlas.ground
        engaged = self._staying or self.is_driving
        if atlas.symmetry > 1 or (engaged and atlas.sites and atlas.sites[-1].complete):
            return 1.0
        if not ground.enclosed:
            laid = len(atlas.locator.trail or ())
            return round(0.4 * laid / (laid + 100), 2)
        named = len(ground.spots.named) / max(len(ground.spots.all), 1)
        return round(0.4 + 0.4 * named + 0.19 * ground.coverage.share**4, 2)

    def choose(self, stride: Stride) -> None:
        """There may be no task, as when a corner is not yet ripe, or it has become idle."""
        atlas, ground = self._atlas, self._atlas.ground
        self.task = None
        if self.goal and self.is_driving and not atlas.is_lost:
            if spot := next((s for s in ground.spots.named if s.id == self.goal.place), None):
                self.task = Task(0.0, spot.station, spot)
            else:
                self._give_up("no route leads there from where the robot now is")
            return
        if not ground.complete:
            heading = cmath.rect(1, atlas.locator.pose.angle + stride.heading)
            self.task = next_task(atlas.locator, stride.step, heading, checks=not atlas.is_lost)
            if self.task:
                return
            if atlas.is_lost:
                atlas.settle_doubts()
                return
            if not all(spot.id for spot in ground.spots.all):
                return
            ground.finish()
        lengths = ground.roads.to(atlas.locator.nearest).lengths
        nearest = min(ground.spots.named, key=lambda spot: lengths[spot.station], default=None)
        self._staying = not nearest
        self.task = Task(0.0, nearest.station, nearest) if nearest else None

    def finish(self) -> None:
        """End the task, however it went."""
        atlas, locator, task = self._atlas, self._atlas.locator, self.task
        assert task
        self.task = None
        if task.point is not None and locator.latest is not None:
            # Whatever was in the way, known or new, may not be on the next try.
            there = abs(locator.pose.point - task.point) < 0.5 and not locator.trail
            if there or self.patience.has_failed_enough(task.point):
                atlas.ground.coverage.dismiss(locator.latest, task.point)
        elif self.goal and self.is_driving and not atlas.is_lost:
            if task.spot and task.spot is atlas.place:
                self.goal, self._staying = self.goal.but(state="arrived"), True
            else:
                self._give_up("every route to it is blocked")
        elif task.spot and not task.spot.id:
            self._abandon(task.spot)
        elif atlas.ground.complete:
            self._staying = True

    def _abandon(self, spot: Spot) -> None:
        """A contour whose anchor keeps not being found is not there."""
        ground = self._atlas.ground
        ground.spots.forget(spot)
        stations = ground.roads.contour_of(spot.station)
        centre = complex(ground.chart.points[stations].mean())
        # What seemed to enclose it all, and cannot be reached, was somebody walking round it.
        enclosing = spot.station in ground.outer and self._atlas.locator.nearest in stations
        if not (spot.is_corner or enclosing) and self.patience.has_failed_enough(centre):
            ground.coverage.dismiss(spot.station, centre, 2 * VISITED)
            ground.drop(stations)

    def _give_up(self, reason: str) -> None:
        assert self.goal
        self.goal, self._staying = self.goal.but(state="unreachable", reason=reason), True
