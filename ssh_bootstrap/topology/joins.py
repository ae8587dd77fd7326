"""Rivals for a trail's being a contour that is already on the chart."""

import numpy as np

from ssh_bootstrap.core.numeric import Floats, Ints, pairs_of, wrap
from ssh_bootstrap.topology.ground import Ground
from ssh_bootstrap.topology.hearing import Sighting
from ssh_bootstrap.topology.rivals import RECKONING, Rivals
from ssh_bootstrap.topology.trail import LAP_ODDS, Trail

# No lap will show that a wall is the enclosing one, so that must be recognised however far out
# the reckoning is: in position, or in heading too.
SLID, TURNED = -5.0, -12.0
# Islands come in rows of one shape, so however vague the reckoning, one that is many times this
# far from a known one is taken to be new.
ALIKE = 0.65
IMPOSSIBLE = 0.7  # against being somewhere new, for a stride that would be inside a known wall


class Joins:
    def __init__(self, ground: Ground) -> None:
        self._ground, self.rivals = ground, Rivals(ground.chart)

    def look(self, trail: Trail, wall: Sighting) -> None:
        ground, rivals = self._ground, self.rivals
        if not len(ground.chart.stations):
            return
        rivals.see(wall)
        if ground.enclosed and trail.left is None and rivals.all["fits"].any():
            in_a_wall = ground.roads.are_in_walls(np.array([ground.reckoning.pose.point]))
            rivals.all["score"] += IMPOSSIBLE * (rivals.all["fits"] & in_a_wall)
        # Along a plain curve, the rivals that one stride starts would repeat those of the last.
        if len(trail) % 2 or trail.is_due(wall):
            self._start_rivals(trail, wall)
        rivals.thin(LAP_ODDS - 4)

    def _start_rivals(self, trail: Trail, wall: Sighting) -> None:
        ground, chart, rivals = self._ground, self._ground.chart, self.rivals
        stations, here, born = chart.stations, ground.reckoning.pose, len(trail) - 1
        facing = stations[np.abs(wrap(chart.normals[stations] - here.angle - wall.normal)) < 0.6]
        misfit, vagueness = self._reckon(facing)
        odds = -misfit / 2 - vagueness
        if ground.enclosed and trail.is_due(wall):
            slid = SLID - 3 * np.log1p(misfit / 4) - vagueness
            odds = np.where(chart.pieces[facing] == 0, np.maximum(odds, slid), odds)
            outer = ground.outer
            turns = chart.normals[outer] - wall.normal
            turned = TURNED - 1.5 * np.log1p((wrap(turns - here.angle) / 0.3) ** 2)
            rivals.spawn(outer, turns, turned, born, trust=0.7)
        likely = odds >= LAP_ODDS
        rivals.spawn(facing[likely], here.angle, odds[likely], born)

    def _reckon(self, stations: Ints) -> tuple[Floats, Floats]:
        """The squared deviations to each, and the log of how many places the doubt takes in."""
        chart, reckoning = self._ground.chart, self._ground.reckoning
        doubts, pieces = reckoning.doubts(), chart.pieces[stations]
        spreads = np.trace(doubts[1:], axis1=1, axis2=2)[:, None, None] / 2
        doubts[1:] *= ALIKE**2 / np.maximum(spreads, ALIKE**2)
        doubts += RECKONING**2 * np.eye(2)
        errors = pairs_of(chart.points[stations] - reckoning.pose.point)
        misfit = np.einsum("si,sij,sj->s", errors, np.linalg.inv(doubts)[pieces], errors)
        return misfit, np.log(np.linalg.det(doubts) / RECKONING**4)[pieces] * 0.75
