"""The true contours of a room at some clearance, and their concave corners."""

from typing import NamedTuple

import contourpy
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ssh_bootstrap.core.numeric import Points, pairs_of
from ssh_bootstrap.sim.walls import Walls

CELL = 0.025  # metres
# A corner that turns the contour by at least the first must be a place; by the second, it may be.
SHARP, SLIGHT = np.radians([60, 15])


class Contour(NamedTuple):
    points: Points  # closed
    corners: Points
    bends: Points  # the corners, and those too slight to insist on

    @property
    def length(self) -> float:
        return float(np.abs(np.diff(self.points)).sum())


def contours_of(walls: Walls, clearance: float, inside: complex) -> list[Contour]:
    """Those that a robot near `inside` can reach, keeping that far from every wall."""
    counts = np.ceil(np.abs(walls.ends - walls.starts) / (CELL / 2)).astype(int) + 1
    samples = np.concatenate(list(map(np.linspace, walls.starts, walls.ends, counts)))
    tree = KDTree(pairs_of(samples))
    low, high = walls.bounds()
    xs, ys = (
        np.arange(low.real, high.real + CELL, CELL),
        np.arange(low.imag, high.imag + CELL, CELL),
    )
    grid = xs + 1j * ys[:, None]
    room = tree.query(pairs_of(grid.ravel()), distance_upper_bound=clearance + 3 * CELL)[0]
    room = np.minimum(room, clearance + 3 * CELL).reshape(grid.shape)
    areas, _ = ndimage.label(room > clearance)
    mine = areas.flat[np.where(areas > 0, np.abs(grid - inside), np.inf).argmin()]
    room[(areas > 0) & (areas != mine)] = 0.0

    contours = []
    for line in contourpy.contour_generator(xs, ys, room).lines(clearance):
        points = np.asarray(line) @ np.array([1, 1j])
        # At a corner, the nearest wall jumps from one spot to another.
        feet = samples[tree.query(pairs_of(points))[1]]
        turns = 2 * np.arcsin(np.minimum(np.abs(np.diff(feet)) / (2 * clearance), 1.0))
        middles = (points[1:] + points[:-1]) / 2
        contours.append(Contour(points, middles[turns >= SHARP], middles[turns >= SLIGHT]))
    return contours
