"""How the laser moved between scans, in metres and radians of its declared frame.

Scans are aligned point to line. No command or odometry is used as a first guess, so
the result cannot lean toward what it will be compared with.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ssh_bootstrap.core.numeric import TAU, Bools, Floats, Ints, Points
from ssh_bootstrap.robot.scans import Bins, Scan

CELL = 0.05  # metres; returns this close are averaged, or noise would hide a wall's direction
MAX_POINTS = 150  # of the second scan
FARTHEST = 30.0
APART = 1000.0  # scans are laid this far from each other, so that one tree holds them all
BATCH = 64  # pairs aligned at once
NEIGHBOURS = 5
TOLERANCES = (0.3, 0.2, 0.12, 0.08, 0.05, 0.03, 0.03, 0.02, 0.02)  # metres, round by round
SECTORS = Bins(120)
MAX_SHIFT = 25  # sectors between two scans
MIN_MATCHED = 0.5  # of the points that have a wall near them
PERSON = 0.22  # metres, RMS; anything smaller may be a person, who does not keep still
MIN_EXTENT = 0.35  # and the least for the scene as a whole
MIN_SUPPORT = 3.0  # points that resist a motion, beyond the share that noise would give
NOISE_SHARE = 0.02


class Moves(NamedTuple):
    """One entry a pair. NaN where the scene did not show it, as along a bare corridor."""

    turn: Floats
    shift: Points  # along the arc, in the laser's frame: x + iy


def match(scans: dict[int, Scan], firsts: Ints, seconds: Ints) -> Moves:
    """The motion from each of the first scans to its second."""
    batches = (slice(start, start + BATCH) for start in range(0, len(firsts), BATCH))
    turns, shifts = zip(*(_align(scans, firsts[b], seconds[b]) for b in batches), strict=True)
    return Moves(np.concatenate(turns), np.concatenate(shifts))


def _align(scans: dict[int, Scan], firsts: Ints, seconds: Ints) -> Moves:
    clouds = {row: _cloud(scans[row]) for row in {*firsts.tolist(), *seconds.tolist()}}
    walls = _Walls([clouds[row] for row in firsts])
    thinned = [clouds[row][:: len(clouds[row]) // MAX_POINTS + 1] for row in seconds]
    points, pairs = np.concatenate(thinned), _owners(thinned)
    count = len(firsts)
    turn, shift = _rough_turns(scans, firsts, seconds), np.zeros(count, complex)
    if not (len(points) and len(walls.points)):
        return Moves(np.full(count, np.nan), np.full(count, np.nan, complex))

    for tolerance in TOLERANCES:
        turned = points * np.exp(1j * turn)[pairs]
        gaps, normals, near = walls.beside(turned + shift[pairs], pairs, 0.15 + 2 * tolerance)
        # A laser's error grows with range.
        misfits = gaps / (tolerance + 0.005 * np.abs(points))
        weights = near / (1 + misfits**2) ** 2
        rows = np.array([(normals.conj() * 1j * turned).real, normals.real, normals.imag, -gaps])
        sums = np.array(
            [[np.bincount(pairs, a * b, count) for b in rows] for a in rows[:3] * weights]
        )
        information = sums[:, :3].transpose(2, 0, 1)
        step = np.linalg.solve(information + 0.1 * np.eye(3), sums[:, 3].T[..., None])[..., 0]
        turn, shift = turn + step[:, 0], shift + step[:, 1] + 1j * step[:, 2]

    on_wall = near & (np.abs(misfits) < 1.5)
    matched, nearby, total = (np.bincount(pairs, term, count) for term in (on_wall, near, None))
    fits = (matched > MIN_MATCHED * nearby) & (matched > 0.25 * total)
    fits &= _extent(points[on_wall], pairs[on_wall], count) > MIN_EXTENT
    shows_turn, shows_shift, weakest = _shown(information)
    # Beside one bare wall, a passer-by would decide how far the robot went along it.
    across = on_wall & (np.abs((normals.conj() * weakest[pairs]).real) > 0.5)
    shows_shift &= _extent(points[across], pairs[across], count) > PERSON
    along_arc = shift * np.exp(-0.5j * turn) / np.sinc(turn / TAU)
    return Moves(
        np.where(fits & shows_turn, turn, np.nan),
        np.where(fits & shows_turn & shows_shift, along_arc, np.nan),
    )


class _Walls:
    """The points of each first scan that lie on a surface, with its normal."""

    def __init__(self, clouds: list[Points]) -> None:
        points, owners = np.concatenate(clouds), _owners(clouds)
        self.points = points
        if not len(points):
            return
        self._tree = KDTree(_laid_out(points, owners))
        distances, found = self._tree.query(self._tree.data, NEIGHBOURS, distance_upper_bound=2.0)
        close = distances < 3 * CELL + 0.07 * np.abs(points)[:, None]
        around = points[found.clip(max=len(points) - 1)]
        offsets = (
            around - (around * close).sum(axis=1, keepdims=True) / close.sum(axis=1)[:, None]
        ) * close
        # Squaring doubles the angles, so that the two ends of a line add up.
        axis, spread = (offsets**2).sum(axis=1), (np.abs(offsets) ** 2).sum(axis=1)
        self._flat = (close.sum(axis=1) >= 3) & (np.abs(axis) > 0.85 * spread)
        self._normals = 1j * np.exp(0.5j * np.angle(axis))

    def beside(self, points: Points, owners: Ints, reach: float) -> tuple[Floats, Points, Bools]:
        """Each point's distance from the nearest surface, its normal, and whether there is one."""
        _, found = self._tree.query(_laid_out(points, owners), distance_upper_bound=reach)
        near, found = found < len(self.points), found.clip(max=len(self.points) - 1)
        normals = self._normals[found]
        return (
            ((points - self.points[found]) * normals.conj()).real,
            normals,
            near & self._flat[found],
        )


def _cloud(scan: Scan) -> Points:
    returned = scan.ranges < FARTHEST
    points = scan.ranges[returned] * np.exp(1j * scan.angles[returned])
    cells = np.floor(points.real / CELL) * APART**2 + np.floor(points.imag / CELL)
    _, cell, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    return np.asarray(
        (np.bincount(cell, points.real) + 1j * np.bincount(cell, points.imag)) / sizes
    )


def _owners(clouds: list[Points]) -> Ints:
    return np.repeat(np.arange(len(clouds)), [len(cloud) for cloud in clouds])


def _laid_out(points: Points, owners: Ints) -> Floats:
    return np.column_stack([points.real + APART * owners, points.imag])


def _rough_turns(scans: dict[int, Scan], firsts: Ints, seconds: Ints) -> Floats:
    """The whole number of sectors by which each second scan is best turned onto the first."""
    before, after = (
        np.log([SECTORS.mean(scans[row]).clip(max=FARTHEST) for row in rows])
        for rows in (firsts, seconds)
    )
    shifts = np.arange(-MAX_SHIFT, MAX_SHIFT + 1)
    costs = []
    for shift in shifts:
        differences = np.abs(before - np.roll(after, shift, axis=1)).clip(max=0.3)
        known = np.count_nonzero(~np.isnan(differences), axis=1)
        costs.append((np.nansum(differences, axis=1) + 0.6) / (known + 2) + 4e-4 * abs(shift))
    return np.asarray(shifts[np.argmin(costs, axis=0)] * TAU / SECTORS.size)


def _extent(points: Points, owners: Ints, count: int) -> Floats:
    """The RMS distance of each owner's points from their centre."""
    sizes = np.bincount(owners, minlength=count).clip(1)
    x, y, square = (
        np.bincount(owners, term, count) / sizes
        for term in (points.real, points.imag, np.abs(points) ** 2)
    )
    return np.asarray(np.sqrt((square - x**2 - y**2).clip(0.0)))


def _shown(information: Floats) -> tuple[Bools, Bools, Points]:
    """Whether the scene fixes the turn whatever the shift, and the shift whatever the turn.

    Last comes the direction in which it fixes the shift least.
    """
    spin, cross, slide = information[:, 0, 0] + 1e-9, information[:, 1:, 0], information[:, 1:, 1:]
    through = np.linalg.solve(slide + 0.1 * np.eye(2), cross[..., None])[..., 0]
    points = np.trace(slide, axis1=1, axis2=2)
    leverage = spin - (cross * through).sum(axis=1)
    support, axes = np.linalg.eigh(slide - cross[:, :, None] * cross[:, None] / spin[:, None, None])
    return (
        (points > 3 * MIN_SUPPORT) & (leverage > 0.02 * points),
        support[:, 0] > MIN_SUPPORT + NOISE_SHARE * points,
        axes[:, 0, 0] + 1j * axes[:, 1, 0],
    )
