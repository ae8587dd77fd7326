"""What a trail adds to a site once it has closed: a new contour, a branch, or nothing.

Each function returns the station at which the robot then is. No contour is bent once it is charted.
"""

import numpy as np

from ssh_bootstrap.core.numeric import Floats, Ints, Points
from ssh_bootstrap.topology.chart import Pose
from ssh_bootstrap.topology.ground import Ground
from ssh_bootstrap.topology.rivals import Rivals
from ssh_bootstrap.topology.trail import Trail

BRANCH = 0.4  # margins from the chart that a trail must get, to be added to it
TAIL = 10  # and for so many stations, if it began elsewhere: a gap has led it onto the chart
BRANCH_LEAP = 1.5  # with any more, the robot was not where it thought when the trail began
ON_A_LAP = np.diag([0.15, 0.15, 0.03]) ** 2
BY_ITS_CENTRE = np.diag([0.25, 0.25, 1.0]) ** 2
ROUGH = np.diag([0.05, 0.05, 0.04]) ** 2  # added to a rival's doubt, which has a head start


def add_loop(ground: Ground, trail: Trail) -> int:
    chart, reckoning, loop, last = ground.chart, ground.reckoning, trail.loop(), trail.heard[-1]
    frame = reckoning.frame if ground.enclosed else Pose(0j, 0.0)
    points, normals = frame.carry(loop.points), loop.normals + frame.angle
    if ground.enclosed and loop.is_island and (twin := _twin(ground, points)) is not None:
        shift, robot = chart.points[twin].mean() - points.mean(), frame.of(loop.robot)
        station = chart.nearest_to(Pose(points[0] + shift, normals[0]))
        there = Pose(complex(robot.point + shift), robot.angle)
        reckoning.fix(last, there, int(chart.pieces[station]), BY_ITS_CENTRE)
        return station

    piece = 0
    if ground.enclosed:
        piece = reckoning.add_piece(loop.robot)
    else:
        reckoning.start(last, loop.robot, piece, ON_A_LAP)
    stations = chart.extend(points, normals, piece)
    chart.link(np.append(stations, stations[0]), last.stride.way)
    ground.enclosed |= not loop.is_island
    _enter(ground, trail, loop.first, stations, points, normals)
    return int(stations[0])


def add_join(ground: Ground, trail: Trail, rivals: Rivals) -> int:
    chart, last, robot = ground.chart, trail.heard[-1], rivals.pose()
    born, station = int(rivals.all["born"][0]), int(rivals.all["station"][0])
    frame, piece = robot.frame_with(last.point), int(chart.pieces[station])
    points, normals = frame.carry(trail.chart.points), trail.chart.normals + frame.angle
    stations = chart.nearest(points, normals)
    away = np.flatnonzero((np.abs(points - chart.points[stations]) > BRANCH)[:born])
    leap = abs(robot.point - ground.reckoning.pose.point)
    # Whatever has led it from one contour to another, they are still two.
    contours = ground.roads.contours
    rejoins = trail.left is not None and contours[trail.left] == contours[station]
    if len(away) >= (2 if rejoins else TAIL) and leap < BRANCH_LEAP:
        count = int(away[-1]) + 1
        early = (1 - np.arange(count) / count) * rejoins
        points[:count] += early * (trail.frame.carry(trail.chart.points[:count]) - points[:count])
        normals[:count] += early * (trail.frame.angle - frame.angle)
        stations[:count] = chart.extend(points[:count], normals[:count], piece)
        before = [trail.left] if rejoins else []
        chart.link(np.array([*before, *stations[: count + 1]]), last.stride.way)
        born = 0
    _enter(ground, trail, born, stations[born:-1], points[born:-1], normals[born:-1])
    ground.reckoning.fix(last, robot, piece, rivals.all["doubt"][0] + ROUGH)
    return station


def _twin(ground: Ground, points: Points) -> Ints | None:
    """The stations of a contour that this island would cross, and so must be."""
    chart, roads, centre = ground.chart, ground.roads, points.mean()
    radius = np.abs(points - centre).mean()
    for contour in np.unique(roads.contours[roads.nearest(points)]).tolist():
        stations = np.flatnonzero(roads.contours == contour)
        other = chart.points[stations]
        alike = abs(np.abs(other - other.mean()).mean() - radius) < 0.3 * radius
        if alike and abs(other.mean() - centre) < 1.2 * radius:
            return stations
    return None


def _enter(
    ground: Ground, trail: Trail, first: int, stations: Ints, points: Points, normals: Floats
) -> None:
    """What was seen along the trail from its station `first`, now that it is known where."""
    turns = (normals - trail.chart.normals[first:-1]).tolist()
    for index, (station, point) in enumerate(zip(stations.tolist(), points.tolist(), strict=True)):
        heard, after = trail.heard[first + index : first + index + 2]
        if heard is not after:
            ground.enter(heard, station, Pose(point, turns[index]), sure=True, fresh=True)
