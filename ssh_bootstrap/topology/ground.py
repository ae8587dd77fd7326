"""A site while it is in use: its chart, its spots, and what has been seen of it."""

import numpy as np

from ssh_bootstrap.core.maps import Route, Site
from ssh_bootstrap.core.numeric import pairs_of
from ssh_bootstrap.topology.chart import Chart
from ssh_bootstrap.topology.coverage import Coverage
from ssh_bootstrap.topology.roads import Roads, loose_ends
from ssh_bootstrap.topology.spots import Spot, Spots


class Ground:
    def __init__(self) -> None:
        self.chart = Chart()
        self.spots, self.coverage = Spots(self.chart), Coverage(self.chart)
        self.enclosed = False  # the contour round it all is known
        self.complete = False
        self._roads: Roads | None = None

    @classmethod
    def of(cls, site: Site) -> "Ground":
        ground = cls()
        chart = ground.chart
        chart.points = np.array(site.points) @ np.array([1, 1j])
        chart.normals, chart.links = np.array(site.normals), list(site.links)
        chart.kept, chart.remoteness = np.ones(len(chart), dtype=bool), np.zeros(len(chart))
        chart.changed()
        ground.spots.all = [Spot.of(place) for place in site.places]
        ground.enclosed, ground.complete = True, site.complete
        return ground

    @property
    def roads(self) -> Roads:
        if not self._roads or self._roads.revision != self.chart.revision:
            self._roads = Roads(self.chart)
        return self._roads

    def truncate(self, count: int) -> None:
        self.chart.truncate(count)
        self.coverage.truncate(count)
        self.spots.prune()

    def tidy(self) -> None:
        self.chart.drop(loose_ends(self.chart))
        self.spots.prune()

    def site(self) -> Site:
        """Only its loops: a trail that has not closed yet is left out."""
        chart, stations = self.chart, self.roads.stations
        number = {old: new for new, old in enumerate(stations.tolist())}
        return Site(
            points=pairs_of(chart.points[stations]).round(3).tolist(),
            normals=chart.normals[stations].round(3).tolist(),
            links=[
                link._replace(start=number[link.start], end=number[link.end])
                for link in chart.links
                if link.start in number and link.end in number
            ],
            places=[s.place().but(station=number[s.station]) for s in self.spots.named],
            complete=self.complete,
        )

    def paths(self) -> list[Route]:
        ids = {spot.station: spot.id for spot in self.spots.named if spot.id}
        lengths = self.roads.between(list(ids)) if ids else {}
        return [Route(start=ids[a], end=ids[b], length=size) for (a, b), size in lengths.items()]
