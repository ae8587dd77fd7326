"""Keeps track of the robot on one site, and adds its trails to the chart once they close."""

import copy

import numpy as np

from ssh_bootstrap.core.numeric import TAU
from ssh_bootstrap.topology.chart import Pose
from ssh_bootstrap.topology.closing import add_join, add_loop
from ssh_bootstrap.topology.ground import Ground
from ssh_bootstrap.topology.hearing import Heard, Sighting
from ssh_bootstrap.topology.joins import Joins
from ssh_bootstrap.topology.matching import SLIPS
from ssh_bootstrap.topology.rivals import Rivals
from ssh_bootstrap.topology.spots import Spot
from ssh_bootstrap.topology.trail import Fix, Trail


class Locator:
    def __init__(self, ground: Ground) -> None:
        self.ground = ground
        self.station: int | None = None  # where it is, while it is on the chart
        self.latest: int | None = None  # the last that it was at
        self.trail: Trail | None = None
        self.corner: Spot | None = None  # the one that has just stopped it
        self.closing = True
        self._joins = Joins(ground)
        self._left: Heard | None = None  # when it was last at a station
        self._roamed: list[Fix] = []
        self._misfits: list[tuple[Heard, Sighting]] = []

    @property
    def pose(self) -> Pose:
        return self.ground.reckoning.pose

    @property
    def is_sure(self) -> bool:
        return self.station is not None and not self._misfits

    @property
    def nearest(self) -> int:
        """The station that it is nearest to, whichever way that faces."""
        return int(self.ground.roads.nearest(np.array([self.pose.point]))[0])

    def put(self, rivals: Rivals, heard: Heard) -> None:
        """Be where the best of these is."""
        station = int(rivals.all["station"][0])
        piece = int(self.ground.chart.pieces[station])
        self.ground.reckoning.start(heard, rivals.pose(), piece, rivals.all["doubt"][0])
        self._arrive(station, heard)

    def give_up_trail(self) -> None:
        self.trail, self._joins = None, Joins(self.ground)

    def hear(self, heard: Heard) -> None:
        left, trail = self._left, self.trail
        if not self.ground.enclosed and left and left.stride.leg != heard.stride.leg:
            # An island is charted again once there is a contour round it to hang it on.
            self._clear()
        if trail and not trail.leads_to(heard):
            self.give_up_trail()
        if left and not heard.walls and not left.leads_to(heard):
            self.station, self._misfits = None, []
        ground = self.ground
        ground.reckoning.move(heard)
        if ground.enclosed:
            self._roamed.clear()
        else:
            self._roamed.append((heard.point, heard.stride.travel))
        if self.trail:
            self._joins.rivals.move(heard.shift)
            self.trail.laps.move(heard.shift)
        for x, y, normal in heard.stride.glimpses if ground.enclosed else ():
            ground.reckoning.glimpse(complex(x, y), normal)
        for wall in heard.walls:
            (self._lay if self.trail else self._track)(heard, wall)
        self.corner = None
        if self.latest is not None and not (self.trail and heard.walls):
            self.corner = ground.enter(heard, self.latest, self.pose, self.is_sure)

    def leap(self) -> float | None:
        """How far a closure would move the robot, if one is due."""
        if not (self.trail and (winner := self._winner(self.trail))):
            return None
        here = self.trail.heard[-1].point if winner is self.trail.laps else self.pose.point
        return abs(winner.pose().point - here)

    def close(self) -> None:
        """Take the best rival's word for where the trail has led."""
        trail = self.trail
        assert trail
        if self._winner(trail) is trail.laps:
            if not self.ground.enclosed or self.ground.was_a_pocket(self.pose.point):
                self._clear()
            station = add_loop(self.ground, trail)
        else:
            station = add_join(self.ground, trail, self._joins.rivals)
        self._arrive(station, trail.heard[-1])
        self.corner = self.ground.enter(trail.heard[-1], station, self.pose, sure=True)

    def doubting(self) -> "Locator":
        """A copy that does not take the closure at hand, or any other until told that it may."""
        assert self.trail
        other = copy.deepcopy(self, {id(heard): heard for heard in self.trail.heard})
        assert other.trail
        other.closing, other._joins = False, Joins(other.ground)
        other.trail.laps = Rivals(other.trail.chart)
        return other

    def _winner(self, trail: Trail) -> Rivals | None:
        joins, laps = self._joins.rivals, trail.laps
        # In a round room nothing will ever tell neighbours apart, so reckoning must decide.
        joined = joins.is_ahead() and trail.pins(joins)
        if joined and (len(joins.contenders()) == 1 or trail.winding < -TAU):
            return joins
        lapped = laps.is_ahead() and trail.pins(laps)
        if lapped and (
            trail.winding > TAU or len(laps.contenders()) == 1 or trail.has_overlapped()
        ):
            return laps
        return None

    def _clear(self) -> None:
        self.ground = Ground()
        self.station = self.latest = self._left = None
        self._misfits = []
        self.give_up_trail()

    def _arrive(self, station: int, heard: Heard) -> None:
        self.station = self.latest = station
        self._left, self._misfits = heard, []
        if self.trail:
            self.give_up_trail()

    def _track(self, heard: Heard, wall: Sighting) -> None:
        ground, known = self.ground, self.station is not None
        station = None
        if len(ground.chart.stations):
            station = ground.reckoning.see(wall, known or ground.complete)
        if station is not None:
            self._arrive(station, heard)
            return
        self._misfits.append((heard, wall))
        if len(self._misfits) > SLIPS or not known:
            left, self.station = self.station, None
            misfits, self._misfits = self._misfits, []
            if not ground.complete:
                self.trail = Trail(left, ground.reckoning.frame, self._roamed)
                for misfit in misfits[:-1]:
                    self.trail.lay(*misfit)
                self._lay(heard, wall)

    def _lay(self, heard: Heard, wall: Sighting) -> None:
        assert self.trail is not None
        self.trail.lay(heard, wall)
        if self.closing:
            self.trail.look_for_laps(wall)
            self._joins.look(self.trail, wall)
            lapped = not self.ground.enclosed and self._winner(self.trail) is self.trail.laps
            if lapped and self.trail.is_snared:
                self.trail.press_on()
