"""Array types, and the few pieces of mathematics that several layers need."""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Points = NDArray[np.complex128]  # x + iy
Angle = TypeVar("Angle", float, Floats)

TAU = math.tau
MAD_TO_SIGMA = 1.4826
ZERO = np.zeros(())  # numpy takes it faster than it does a float


def wrap(angle: Angle) -> Angle:
    """The same direction, in [-pi, pi)."""
    return (angle + math.pi) % TAU - math.pi


def clip(value: float, limit: float) -> float:
    """The value held within ±limit; much quicker than numpy on one number."""
    return limit if value > limit else -limit if value < -limit else value


def is_outside(senses: Floats) -> bool:
    """Whether any reading lies outside 0..1. NaN is no reading."""
    lowest, highest = senses.item(senses.argmin()), senses.item(senses.argmax())
    if math.isnan(lowest):
        lowest, highest = np.fmin.reduce(senses), np.fmax.reduce(senses)
    return lowest < 0.0 or highest > 1.0


def on_circle(bearings: ArrayLike) -> Floats:
    """Unit vectors, shape (..., 2)."""
    angles = np.asarray(bearings)
    vectors = np.empty((*angles.shape, 2))
    vectors[..., 0], vectors[..., 1] = np.cos(angles), np.sin(angles)
    return vectors


def pairs_of(points: Points) -> Floats:
    """Shape (n, 2)."""
    return np.array(points, complex).view(float).reshape(-1, 2)


def bearings_of(positions: ArrayLike) -> Floats:
    """The direction of each position about the origin, from its first two coordinates."""
    points = np.asarray(positions, dtype=float)
    return np.asarray(np.arctan2(points[..., 1], points[..., 0]))


def quarter_turn(vectors: Floats) -> Floats:
    """(n, 2) vectors, each turned a right angle anticlockwise."""
    return np.column_stack([-vectors[:, 1], vectors[:, 0]])


def hat_functions(values: Floats, knots: Floats) -> Floats:
    """(values, knots): the basis of the functions that are linear between knots."""
    return np.stack([np.interp(values, knots, row) for row in np.eye(len(knots))], axis=1)


def bridge_gaps(values: Floats, lasting: int | None = None, otherwise: float = 0.0) -> Floats:
    """The values with each NaN interpolated from its neighbours in the same row, as on a ring.

    A run of `lasting` or more is no dropout but a lack of anything to read, and becomes
    `otherwise`, as does a row with no reading at all.
    """
    missing = np.isnan(values)
    if not np.count_nonzero(missing):
        return values
    filled = np.where(missing, otherwise, values)
    places = np.arange(values.shape[1])
    for row in np.flatnonzero(missing.any(axis=1) & ~missing.all(axis=1)):
        known = ~missing[row]
        filled[row] = np.interp(places, places[known], values[row, known], period=len(places))
    if lasting:
        width = lasting | 1
        cores = minimum_filter1d(missing, width, mode="wrap")
        filled[maximum_filter1d(cores, width, mode="wrap")] = otherwise
    return filled


def spikes(values: Floats) -> Floats:
    """(2, frames, n): how far each element dips below, and peaks above, both its neighbours."""
    lower, higher = _neighbours(values)
    return np.array([lower - values, values - higher])


def despiked(values: Floats) -> Floats:
    """The median of each element and its two neighbours."""
    lower, higher = _neighbours(values)
    return np.minimum(np.maximum(values, lower), higher)


def _neighbours(values: Floats) -> tuple[Floats, Floats]:
    """The lower and the higher of each element's two, in rows that are rings."""
    ring = np.concatenate([values[:, -1:], values, values[:, :1]], axis=1)
    return np.minimum(ring[:, :-2], ring[:, 2:]), np.maximum(ring[:, :-2], ring[:, 2:])


def median(values: Floats) -> float:
    """Of values without NaN. On a fit's small arrays a sort is far quicker than `np.median`."""
    ordered, count = np.sort(values, axis=None), values.size
    return float(ordered[(count - 1) // 2] + ordered[count // 2]) / 2 if count else math.nan


def quantiles(values: Floats, *shares: float) -> Floats:
    """(shares, rows): the same for `np.quantile`, along each row."""
    ordered, places = np.sort(values), np.array(shares) * (values.shape[-1] - 1)
    below, above = ordered[..., places.astype(int)], ordered[..., np.ceil(places).astype(int)]
    return np.asarray((below + (above - below) * (places % 1)).T)


def robust_weights(residuals: Floats, floor: float) -> Floats:
    """Cauchy weights, at the residuals' own scale or `floor` if that is larger."""
    scale = max(MAD_TO_SIGMA * median(np.abs(residuals)), floor)
    return 1.0 / (1.0 + (residuals / (2.0 * scale)) ** 2)


def weighted_fit(design: Floats, target: Floats, weights: Floats) -> Floats:
    """Weighted least squares; coefficients that the data leave open come out as zero."""
    weighted = design.T * weights
    return np.asarray(np.linalg.lstsq(weighted @ design, weighted @ target, rcond=1e-12)[0])


def robust_fit(
    design: Floats, target: Floats, floor: float, penalty: Floats | None = None
) -> tuple[Floats, Floats]:
    """Least squares reweighted to shed outliers. Returns the coefficients and the weights.

    The rows of `penalty` are combinations of the coefficients to keep small.
    """
    extra = np.zeros((0, design.shape[1])) if penalty is None else penalty
    rows, goals = np.vstack([design, extra]), np.append(target, np.zeros(len(extra)))
    weights = robust_weights(target, floor)
    for _ in range(4):
        coefficients = weighted_fit(rows, goals, np.append(weights, np.ones(len(extra))))
        weights = robust_weights(target - design @ coefficients, floor)
    return coefficients, weights
