"""The few kinds of marker that the pictures are made of. Each is drawn at a `level`, in metres."""

import cmath
from collections.abc import Iterable
from functools import cache

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ssh_bootstrap.ros.base_topics import WORLD_FRAME

# Heights, so that from above lines lie under dots, and dots under text.
FLOOR, LINES, DOTS, TEXT = 0.0, 0.02, 0.04, 0.3
BARBS = cmath.rect(0.35, 2.7), cmath.rect(0.35, -2.7)


def picture(name: str, markers: Iterable[Marker]) -> MarkerArray:
    """These markers in place of all that the topic showed before."""
    # RViz reports a list with no points as an error.
    drawn = [marker for marker in markers if marker.points or marker.text]
    for number, marker in enumerate(drawn):
        marker.ns, marker.id = name, number
    clear = Marker(action=Marker.DELETEALL)
    clear.header.frame_id = WORLD_FRAME
    return MarkerArray(markers=[clear, *drawn])


def lines(
    starts: Iterable[complex], ends: Iterable[complex], colour: str, width: float, z: float = LINES
) -> Marker:
    marker = blank(Marker.LINE_LIST, colour, width)
    marker.points = [point(p, z) for pair in zip(starts, ends, strict=True) for p in pair]
    return marker


def arrows(starts: Iterable[complex], ends: Iterable[complex], colour: str, width: float) -> Marker:
    """Any number of them in one marker; ROS's own ARROW takes one each."""
    tails, tips = np.array(list(starts)), np.array(list(ends))
    barbs = [tips + (tips - tails) * barb for barb in BARBS]
    return lines(np.concatenate([tails, *barbs]), np.tile(tips, 3), colour, width)


def dots(centres: Iterable[complex], colour: str, diameter: float, z: float = DOTS) -> Marker:
    marker = blank(Marker.SPHERE_LIST, colour, diameter)
    marker.scale.y = marker.scale.z = diameter
    marker.points = [point(centre, z) for centre in centres]
    return marker


def text(centre: complex, words: str, colour: str, height: float) -> Marker:
    # RViz 2 takes the width of a space from scale.x, and makes it far too wide if left alone.
    marker = blank(Marker.TEXT_VIEW_FACING, colour, 0.3 * height)
    marker.pose.position = point(centre, TEXT + height)
    marker.scale.z, marker.text = height, words
    return marker


def blank(kind: int, colour: str, width: float) -> Marker:
    # Its stamp stays zero, which RViz reads as now.
    marker = Marker(type=kind, color=rgba(colour))
    marker.header.frame_id = WORLD_FRAME
    marker.scale.x = width
    return marker


def point(place: complex, z: float) -> Point:
    return Point(x=float(place.real), y=float(place.imag), z=z)


@cache
def rgba(colour: str) -> ColorRGBA:
    """From #rrggbb."""
    red, green, blue = (byte / 255 for byte in bytes.fromhex(colour[1:]))
    return ColorRGBA(r=red, g=green, b=blue, a=1.0)
