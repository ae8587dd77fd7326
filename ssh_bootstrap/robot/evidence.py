"""What the scans of a survey show: the body, the way that the room turns, and the way ahead."""

import cmath
import math

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Bools, Floats, robust_fit
from ssh_bootstrap.robot.lookout import BINS, RAYS, widened

PRECISION = 0.2  # radians
LEAST_EFFECT = 0.25  # of the distance commanded
INDEPENDENT, SPARSE = 24, 4  # beams of a nudge whose errors are their own, with slants and without
STEEPEST = 2.5  # times as fast as the robot moves, that a range may change; faster is an edge
NOISE = 0.03  # metres
OFF_AXLE = 0.07  # metres by which the room may seem nearer to one bin than to another
STEADY = 0.015  # metres


class Nudges:
    """Nudges along one axis. A range shrinks by the motion's part along the normal of its wall."""

    def __init__(self) -> None:
        self.rays: list[complex] = []
        self._shrinkage: list[float] = []
        self._independent = 0

    def add(self, before: Floats, after: Floats, metres: float) -> None:
        shrinkage, logs = (before - after) / metres, np.log(before * after) / 2
        slant = (np.roll(logs, -1) - np.roll(logs, 1)) * BINS.size / (2 * TAU)
        # Beams with no neighbours are taken to meet their walls square on, as on average they do.
        normals = RAYS * (1 - 1j * np.nan_to_num(slant))
        usable = (np.abs(shrinkage) < STEEPEST + NOISE / abs(metres)) & (np.abs(normals) < STEEPEST)
        self.rays += normals[usable].tolist()
        self._shrinkage += shrinkage[usable].tolist()
        sparse = np.count_nonzero(np.isfinite(slant)) < np.count_nonzero(usable) / 2
        self._independent += min(int(np.count_nonzero(usable)), SPARSE if sparse else INDEPENDENT)

    def fit(self) -> tuple[complex, float]:
        """The motion for each metre commanded, and its standard error."""
        design = np.column_stack([np.real(self.rays), np.imag(self.rays)])
        motion, weights = robust_fit(design, np.array(self._shrinkage), floor=0.5)
        scatter = np.average((self._shrinkage - design @ motion) ** 2, weights=weights)
        weakest = np.linalg.eigvalsh(design.T @ design / len(design))[0]
        return complex(*motion), math.sqrt(scatter / (weakest * self._independent + 1e-9))

    def direction(self) -> complex:
        """A unit vector, or zero while it is unsure."""
        if self._independent < INDEPENDENT:
            return 0j
        motion, error = self.fit()
        sure = abs(motion) > LEAST_EFFECT and error < PRECISION * abs(motion)
        return cmath.rect(1.0, cmath.phase(motion)) if sure else 0j


def body_bins(images: Floats, radius: float) -> Bools:
    """In a full turn every bin sees the same room, so one that often sees nearer sees the body."""
    near, usual = np.quantile(np.fmin(images, 2 * radius + OFF_AXLE), [0.2, 0.5], axis=0)
    read = ~np.isnan(images).all(axis=0)
    room = np.quantile(near[read], 0.75) if read.any() else 0.0
    own = (near < radius) & ((near < room - OFF_AXLE) | (usual < near + STEADY))
    return widened(own, TAU / BINS.size)


def handedness(turned: Floats, images: Floats) -> float:
    """1 if a positive turn is anticlockwise in the scan: the room then moves clockwise in it."""
    read = np.isfinite(images).any(axis=0)
    if not read.any():
        return 1.0
    # Far enough apart for the room to have moved from one beam to the next.
    apart = np.searchsorted(turned, turned + max(TAU / np.count_nonzero(read), TAU / 18))
    starts = np.flatnonzero(apart < len(turned))
    angles, nearness = BINS.angles()[read], np.nan_to_num(1 / images[:, read])

    def misfit(hand: float) -> float:
        total = 0.0
        for start, end in zip(starts, apart[starts], strict=True):
            sources = angles + hand * (turned[end] - turned[start])
            moved = np.interp(sources, angles, nearness[start], period=TAU)
            total += np.abs(moved - nearness[end]).sum()
        return total

    return min((1.0, -1.0), key=misfit)
