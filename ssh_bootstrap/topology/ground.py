"""A site while it is in use: its chart, its spots, and what has been seen of it."""

import numpy as np

from ssh_bootstrap.core.maps import Contours, Route, Site
from ssh_bootstrap.core.numeric import Ints, pairs_of, wrap
from ssh_bootstrap.topology.chart import Chart, Pose, far_outside
from ssh_bootstrap.topology.coverage import Coverage
from ssh_bootstrap.topology.hearing import Heard
from ssh_bootstrap.topology.reckoning import Reckoning
from ssh_bootstrap.topology.roads import Roads
from ssh_bootstrap.topology.spots import MAX_EXAMPLES, SAME, SHALLOWEST, Spot, Spots


class Ground:
    def __init__(self) -> None:
        self.chart = Chart()
        self.spots, self.coverage = Spots(self.chart), Coverage(self.chart)
        self.reckoning = Reckoning(self.chart)
        self.enclosed = False  # the contour round it all is known
        self.complete = False
        self._roads: Roads | None = None
        self._saved: tuple[object, Contours] | None = None

    @classmethod
    def of(cls, site: Site) -> "Ground":
        ground = cls()
        chart, points = ground.chart, np.array(site.contours.points) @ np.array([1, 1j])
        chart.use(chart.extend(points, np.array(site.contours.normals), 0))
        chart.links = list(site.contours.links)
        ground.spots.all = [Spot.of(place) for place in site.places]
        ground.enclosed, ground.complete = True, site.complete
        # Corners that were not yet places show as two stations at one point.
        for start, end in () if site.complete else chart.links:
            step = chart.pose(start).to(chart.pose(end))
            cornered = abs(step.point) < 0.1 and wrap(step.angle) < -SHALLOWEST
            if cornered and not ground.spots.near(complex(points[end]), SAME):
                ground.spots.all.append(Spot(end))
        return ground

    @property
    def roads(self) -> Roads:
        if not self._roads or self._roads.revision != self.chart.revision:
            self._roads = Roads(self.chart)
        return self._roads

    @property
    def outer(self) -> Ints:
        """The stations of the enclosing contour, which was the first."""
        return self.roads.contour_of(int(self.chart.stations[0]))

    def was_a_pocket(self, point: complex) -> bool:
        """Whether the robot, at this point, is far outside what seemed to enclose it."""
        outside = far_outside(np.array([point]), self.chart.points[self.outer], 1.5)[0]
        return bool(outside and not any(spot.name for spot in self.spots.all))

    def enter(
        self, heard: Heard, station: int, pose: Pose, sure: bool, fresh: bool = False
    ) -> Spot | None:
        """Note what a stride shows, near this station. Returns the corner that has stopped it.

        A `fresh` stride is the first along its stretch of contour.
        """
        stride, spots, spot = heard.stride, self.spots, None
        if not self.complete:
            self.coverage.add(station, pose.turned(stride.heading), stride.sight)
        if not sure or stride.wall is None:
            return None
        if stride.corner is not None:
            new = Spot(station, heard.ripe, pinched=heard.is_pinched)
            spot = spots.stopped(pose.point, None if self.complete else new)
            if spot and stride.way > 0 and len(spot.senses) < MAX_EXAMPLES and not self.complete:
                spot.senses = [*spot.senses, stride.sense]
        elif fresh and heard.has_turned_in and not spots.near(pose.point, 1.0):
            # Somebody was in the way when it stopped. The corner is checked like any other.
            spots.all.append(Spot(station, heard.ripe))
        spots.passed(pose.turned(stride.wall))
        return spot

    def drop(self, stations: Ints) -> None:
        self.chart.drop(stations)
        self.spots.all = [spot for spot in self.spots.all if spot.station not in stations]

    def finish(self) -> None:
        self.complete = True
        self.reckoning.freeze()

    def site(self) -> Site:
        """It is asked for at each new place, so what has not changed is not made again."""
        chart, stations = self.chart, self.chart.stations
        if not self._saved or self._saved[0] != (chart.revision, self.complete):
            contours = Contours(
                points=pairs_of(chart.points[stations]).round(3).tolist(),
                normals=chart.normals[stations].round(3).tolist(),
                links=stations.searchsorted(chart.links).tolist(),
            )
            self._saved = (chart.revision, self.complete), contours
        places = [spot.place(int(stations.searchsorted(spot.station))) for spot in self.spots.named]
        return Site(contours=self._saved[1], places=places, complete=self.complete)

    def paths(self) -> list[Route]:
        ids = {spot.station: spot.id for spot in self.spots.named if spot.id}
        lengths = self.roads.between(list(ids)) if ids else {}
        return [Route(start=ids[a], end=ids[b], length=size) for (a, b), size in lengths.items()]
