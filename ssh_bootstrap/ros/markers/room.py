"""Ground truth, which the learner never sees: the room, and the robot's way through it."""

import cmath
from collections import deque
from collections.abc import Iterator, Mapping

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.report.palette import ACCENT, BEHAVIOR_COLOURS, CONTRAST, INK
from ssh_bootstrap.ros.base_topics import Pose
from ssh_bootstrap.ros.markers import shapes
from ssh_bootstrap.sim.sensors import Ranges
from ssh_bootstrap.sim.walls import Walls

MIN_RADIUS = 0.07  # a point robot has to be seen too
RAY_COLOUR = "#b9dcc4"
HIT_COLOUR = "#009e73"
MAX_RAYS = 90
TRAIL_POINTS = 3000
TRAIL_SPACING = 0.03
NAMED_VIEWS = 3  # any more would bury the map's places


def walls(room: Walls) -> Iterator[Marker]:
    yield shapes.lines(room.starts, room.ends, INK, 0.04)


def body(pose: Pose, radius: float) -> Iterator[Marker]:
    radius = max(radius, MIN_RADIUS)
    nose = pose.position + cmath.rect(radius + 0.16, pose.heading)
    yield shapes.dots([pose.position], INK, 2 * radius)
    yield shapes.arrows([pose.position], [nose], INK, 0.025)


def scan(pose: Pose, sensor: Ranges, ranges: Floats) -> Iterator[Marker]:
    """Each ray as far as it reaches, with a dot where it met something."""
    directions = np.exp(1j * (pose.heading + sensor.angles()))
    ends = pose.position + np.fmin(ranges, sensor.max_range) * directions
    shown = ends[:: -(-len(ends) // MAX_RAYS)]
    yield shapes.lines([pose.position] * len(shown), shown, RAY_COLOUR, 0.01, shapes.FLOOR)
    yield shapes.dots(ends[ranges < 0.999 * sensor.max_range], HIT_COLOUR, 0.07)


def views(places: Mapping[int, Pose], current: int | None) -> Iterator[Marker]:
    """Each view where it was last seen. The last few are named, behind the robot as it stood."""
    yield shapes.dots([pose.position for pose in places.values()], ACCENT, 0.07)
    for view, pose in list(places.items())[-NAMED_VIEWS:]:
        behind = pose.position - cmath.rect(0.22, pose.heading - 0.5)
        yield shapes.text(behind, f"v{view}", CONTRAST if view == current else ACCENT, 0.14)


class Trail:
    """The latest stretch of the robot's path. It keeps ROS points, which are slow to make."""

    def __init__(self) -> None:
        self._points: deque[Point] = deque(maxlen=TRAIL_POINTS)
        self._colours: deque[ColorRGBA] = deque(maxlen=TRAIL_POINTS)
        self._end = complex("inf")

    def extend(self, position: complex, behavior: str) -> None:
        if abs(position - self._end) >= TRAIL_SPACING:
            self._end = position
            self._points.append(shapes.point(position, shapes.LINES / 2))
            self._colours.append(shapes.rgba(BEHAVIOR_COLOURS[behavior]))

    def markers(self) -> Iterator[Marker]:
        if len(self._points) > 1:
            marker = shapes.blank(Marker.LINE_STRIP, INK, 0.025)
            marker.points, marker.colors = list(self._points), list(self._colours)
            yield marker
