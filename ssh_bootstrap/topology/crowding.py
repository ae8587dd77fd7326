"""Where gap after gap is only just wide enough, the robot maps from nearer to the walls.

Its target was chosen at one spot. It might be shut into a pocket that its body could well leave.
"""

import cmath
import math

from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.topology.chart import Pose
from ssh_bootstrap.topology.hearing import BEND, Heard
from ssh_bootstrap.topology.spots import Spot

GAPS = 3
APART = 1.6  # margins
SHUT = 0.28 * TAU  # a gap that stops it at a sharper corner would let a smaller margin through
TIGHT = 0.2  # margins to spare
ROUNDING = 0.3  # radians; a gap has a post or a jamb beside it, unlike most passers-by


class Crowding:
    def __init__(self) -> None:
        self._gaps: list[Pose] = []  # each with the direction across it
        self._rounded = -math.inf  # the travel when it was last on a curve

    def is_crowded(self, spots: list[Spot]) -> bool:
        """Whether it is worth starting again, with so many spots on the map."""
        return len(self._gaps) >= max(GAPS, len(spots) / 2) and not any(s.name for s in spots)

    def hear(self, heard: Heard) -> None:
        if not heard.walls:
            return
        wall = heard.walls[0]
        if BEND < wall.bend < 1.0 and wall.bent > ROUNDING:
            self._rounded = heard.stride.travel
        squeezed = any(
            (complex(x, y) * cmath.rect(1, -normal)).real < TIGHT
            and abs(wrap(normal - wall.normal)) > 0.4 * TAU
            for x, y, normal in heard.stride.glimpses
        )
        shut = heard.walls[-1].bend > SHUT
        across = wall.normal + heard.stride.way * shut * (TAU / 2 - heard.walls[-1].bend) / 2
        new = all(
            abs(gap.point - heard.point) > APART or math.cos(2 * (gap.angle - across)) < 0
            for gap in self._gaps
        )
        if new and heard.stride.travel < self._rounded + 0.8 and (squeezed or shut):
            self._gaps.append(Pose(heard.point, across))
