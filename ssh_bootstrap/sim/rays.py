"""Casts a fan of rays at walls. Nearness is one over distance, so that a miss is zero."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Floats, Ints, Points
from ssh_bootstrap.sim.walls import CORNER, Nearby, Walls

# From an origin and a heading to each ray's nearness, which is at least that of its reach.
View = Callable[[complex, float], Floats]

FEW_PAIRS = 12_000  # of a ray and a face; up to here it is quickest to try them all
OVERHANG = 1e-9  # of a face's length, so that no ray slips through a corner
STEEP = 1e12
EDGE_ON = 1e-11  # metres; it keeps a face that is seen edge-on from dividing rounding by zero


class Rays:
    """Rays at these angles from the heading. Those that meet no wall read `reach`.

    A ray is lost, too, where the cosine of its incidence is below `glancing`.
    """

    def __init__(self, walls: Walls, angles: Floats, reach: float, glancing: float = 0.0) -> None:
        self.directions: Points = np.exp(1j * angles)
        self._least, self._glancing = 1.0 / reach, glancing
        self._views = Nearby(*walls.faces(), reach, self._view)

        # The rays in order of angle, three times round, so that no span of them has to wrap.
        order = np.argsort(angles % TAU)
        self._rays = np.tile(order, 3)
        self._angles = np.add.outer([-TAU, 0.0, TAU], (angles % TAU)[order]).ravel()
        self._even = bool(np.ptp(np.diff(self._angles)) < 1e-12)

    def cast(self, origin: complex, heading: float) -> Floats:
        return np.reciprocal(self._views(origin)(origin, heading))

    def _view(self, starts: Points, ends: Points, centre: complex) -> View:
        normals = 1j * (ends - starts) / np.abs(ends - starts)
        facing = ((centre - starts) * normals.conj()).real > -CORNER
        starts, ends, normals = starts[facing], ends[facing], normals[facing]
        # Times (x, y, 1), these give a point's height above each face.
        lines = np.column_stack([normals.real, normals.imag, -(starts * normals.conj()).real])
        if len(starts) * len(self.directions) <= FEW_PAIRS and not self._glancing:
            return self._all_pairs(starts, ends, lines)
        return self._sweep(starts, ends, lines)

    def _all_pairs(self, starts: Points, ends: Points, lines: Floats) -> View:
        """A ray's nearness to a face is the least of three forms that are linear in the ray.

        The first is its nearness to the face's line. The others rise steeply from zero as the
        ray passes within either end.
        """
        along = ends - starts
        points = np.array([along, ends + OVERHANG * along, OVERHANG * along - starts])
        weights = np.array([[0.0], [1.0], [-1.0]]).repeat(len(along), axis=1)
        scale = np.array([[1.0], [STEEP], [STEEP]]) / np.abs(along)
        a, b, c = (np.array([points.imag, -points.real, weights]) * scale).reshape(3, -1)
        # Each form's weights on a ray in the body's frame, and its face's height, are linear in
        # the numbers of `pose`.
        forms, heights = np.zeros((2, len(a), 2, 7))
        forms[:, 0, :3], forms[:, 1, [0, 1, 3]] = np.transpose([a, b, c]), np.transpose([b, -a, c])
        heights[:, :, 4:] = np.tile(lines + np.array([0.0, 0.0, EDGE_ON]), (3, 1))[:, None]
        forms, heights = forms.reshape(-1, 7), heights.reshape(-1, 7)
        rays = np.array([self.directions.real, self.directions.imag])
        shape, least = (3, len(starts), len(self.directions)), self._least

        def view(origin: complex, heading: float) -> Floats:
            x, y, cos, sin = origin.real, origin.imag, math.cos(heading), math.sin(heading)
            pose = np.array((cos, sin, x * sin - y * cos, x * cos + y * sin, x, y, 1.0))
            turned = (forms.dot(pose) / heights.dot(pose)).reshape(-1, 2)
            nearness = np.minimum.reduce(turned.dot(rays).reshape(shape))
            nearest: Floats = np.maximum.reduce(nearness, initial=least)
            return nearest

        return view

    def _sweep(self, starts: Points, ends: Points, lines: Floats) -> View:
        """Each face is tried only against the rays that lie between its two ends."""
        corners = np.array([starts, ends])
        lines = np.asfortranarray(lines)  # long columns multiply faster than short rows
        xs, ys, normals = corners.real.copy(), corners.imag.copy(), lines[:, 0] - 1j * lines[:, 1]
        missed = np.full(len(self.directions), self._least)

        def view(origin: complex, heading: float) -> Floats:
            x, y = origin.real, origin.imag
            bearings = np.arctan2(ys - y, xs - x)
            wraps = bearings[1] < bearings[0]
            before = self._rays_before(bearings, math.remainder(heading, TAU))
            first, last = before[0], before[1]
            np.add(last, len(missed), out=last, where=wraps)
            heights = lines.dot((x, y, 1.0))
            # In a large map, most faces lie between two rays.
            (met,) = ((first != last) & (heights > 100 * EDGE_ON)).nonzero()
            last = last[met]
            counts = last - first[met]
            faces = met.repeat(counts)
            rays = self._rays[(last - counts.cumsum()).repeat(counts) + np.arange(len(faces))]

            cosines = (normals[faces] * (self.directions * -cmath.rect(1.0, heading))[rays]).real
            nearness = cosines / heights[faces]
            nearest = missed.copy()
            np.maximum.at(nearest, rays, nearness)
            if self._glancing:
                lost = (nearness == nearest[rays]) & (cosines < self._glancing)
                nearest[rays[lost]] = self._least
            return nearest

        return view

    def _rays_before(self, bearings: Floats, heading: float) -> Ints:
        """How many of the rays lie before each of these bearings, which it overwrites."""
        if not self._even:
            return self._angles.searchsorted(bearings - heading)
        per_radian = len(self.directions) / TAU
        bearings *= per_radian
        bearings += 1.0 - (heading + self._angles[0]) * per_radian
        return bearings.astype(np.intp)
