"""The learned map, laid over the robot's track so that it can be seen in the room."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from visualization_msgs.msg import Marker

from ssh_bootstrap.core.maps import MapModel, Point, Whereabouts
from ssh_bootstrap.core.numeric import Points
from ssh_bootstrap.report.palette import CONTRAST, INK
from ssh_bootstrap.ros.markers import shapes

CONTOUR_COLOUR = "#ddd3ee"  # pale and wide, as the trail runs along it
USUAL_MARGIN = 0.35  # metres; the scale until there is a track to go by
MEMORY = 300  # strides


class Overlay:
    """The turn, scale, shift and perhaps mirroring that best takes the map's track to the true."""

    def __init__(self) -> None:
        self._pairs: deque[tuple[complex, complex]] = deque(maxlen=MEMORY)
        self._scale, self._shift, self._mirrored = complex(USUAL_MARGIN), 0j, False

    def add(self, on_map: complex, truly: complex) -> None:
        if not self._pairs or abs(on_map - self._pairs[-1][0]) > 0.3:
            self._pairs.append((on_map, truly))

    def clear(self) -> None:
        self._pairs.clear()

    def fit(self) -> None:
        if len(self._pairs) < 10:
            return
        on_map, truly = np.array(self._pairs).T
        fits = []
        for mirrored, points in ((False, on_map), (True, on_map.conj())):
            design = np.column_stack([points, np.ones_like(points)])
            terms = np.linalg.lstsq(design, truly, rcond=None)[0]
            # Along one straight wall both fit, and then the last answer stands.
            error = np.abs(design @ terms - truly).mean() * (1 + (mirrored != self._mirrored))
            fits.append((error, mirrored, *terms))
        _, self._mirrored, self._scale, self._shift = min(fits, key=lambda fit: fit[0])

    def __call__(self, points: list[Point]) -> Points:
        on_map = np.array(points).reshape(-1, 2) @ np.array([1, -1j if self._mirrored else 1j])
        return np.asarray(self._shift + self._scale * on_map)


def spots(model: MapModel, overlay: Overlay) -> dict[int, complex]:
    """Where each place of the last site is drawn."""
    return {
        place.id: complex(overlay([site.point(place)])[0])
        for site in model.sites[-1:]
        for place in site.places
    }


def places(model: MapModel, where: Whereabouts, overlay: Overlay) -> Iterator[Marker]:
    if not model.sites:
        return
    site, drawn = model.sites[-1], spots(model, overlay)
    starts, ends = overlay(site.contours.points)[np.array(site.contours.links).T]
    yield shapes.lines(starts, ends, CONTOUR_COLOUR, 0.12, shapes.FLOOR)
    paths = [path for path in model.paths if path.start in drawn]
    yield shapes.lines([drawn[p.start] for p in paths], [drawn[p.end] for p in paths], INK, 0.01)
    for place in site.places:
        wanted = where.goal and where.goal.place == place.id
        colour = CONTRAST if wanted or where.place == place.id else INK
        yield shapes.dots([drawn[place.id]], colour, 0.14)
        yield shapes.text(drawn[place.id] + 0.2j, place.name or str(place.id), colour, 0.2)
