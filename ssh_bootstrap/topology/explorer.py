"""What to find out next: the nearest corner to check, or spot to look at."""

from typing import NamedTuple

import numpy as np

from ssh_bootstrap.topology.ground import Ground
from ssh_bootstrap.topology.locator import Locator
from ssh_bootstrap.topology.spots import Spot

TURNING_BACK = 3.0  # what it costs, in margins of travel
LEAVING = 4.0
MAX_DOUBT = 1.2  # margins; in the open, it goes back to a wall before it is less sure than this
SIGHT_LINES = 12


class Task(NamedTuple):
    cost: float
    station: int | None  # to go to first
    spot: Spot | None = None  # to find again there
    point: complex | None = None  # to cross to from there


def add_anchors(ground: Ground, here: int) -> None:
    """Give each contour that has no corner one spot, near by, but not in a narrow gap."""
    chart, roads = ground.chart, ground.roads
    contours = roads.contours[roads.stations]
    taken = roads.contours[[spot.station for spot in ground.spots.all]]
    for contour in np.setdiff1d(contours, taken).tolist():
        stations = roads.stations[contours == contour]
        room = np.array([ground.coverage.room_at(station) for station in stations.tolist()])
        distances = np.abs(chart.points[stations] - chart.points[here])
        nearest = stations[(distances - 10 * np.minimum(room, 2.0)).argmin()]
        ground.spots.all.append(Spot(int(nearest), is_corner=False))


def next_task(locator: Locator, step: int, heading: complex, checks: bool) -> Task | None:
    """`heading` is the direction of travel on the chart. Without `checks`, spots are left be."""
    ground, point = locator.ground, locator.pose.point
    chart, roads = ground.chart, ground.roads
    start = locator.nearest if locator.station is None else locator.station
    lengths, befores = roads.to(start)
    costs = lengths + abs(chart.points[start] - point)

    def cost(station: int) -> float:
        first = station
        while lengths[first] > 1.0 and befores[first] >= 0:
            first = befores[first]
        behind = ((chart.points[first] - point) / heading).real < -0.2
        return float(costs[station] + TURNING_BACK * behind)

    tasks = []
    points = ground.coverage.unexplained(roads)
    # In a round room only dead reckoning holds a place, so it is named when the driving is done.
    if checks and (ground.spots.all or not len(points)):
        add_anchors(ground, start)
        ripe = [spot for spot in ground.spots.all if not spot.id and step >= spot.ripe]
        nearest = sorted(ripe, key=lambda spot: costs[spot.station])[:3]
        tasks += [Task(cost(spot.station), spot.station, spot) for spot in nearest]

    if len(points):
        stations = roads.nearest(points)
        best = int((costs[stations] + np.abs(points - chart.points[stations])).argmin())
        station, there = int(stations[best]), complex(points[best])
        tasks.append(
            Task(cost(station) + abs(there - chart.points[station]) + LEAVING, station, None, there)
        )
        doubt = np.trace(ground.reckoning.doubts()[chart.pieces[start]])
        if locator.station is not None or doubt < MAX_DOUBT**2:
            nearby = points[np.argsort(np.abs(points - point))[:SIGHT_LINES]].tolist()
            for there in (there for there in nearby if roads.is_clear(point, there)):
                leaving = LEAVING * (locator.station is not None)
                tasks.append(Task(abs(there - point) + leaving - 0.6, None, None, there))
                break
    return min(tasks, key=lambda task: task.cost, default=None)
