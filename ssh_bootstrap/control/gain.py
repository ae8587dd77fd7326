"""A sensor need not be linear: the same motion changes it more at some values than at others."""

from bisect import bisect

import numpy as np

from ssh_bootstrap.control.changes import CONSTANT
from ssh_bootstrap.core.models import Gain
from ssh_bootstrap.core.numeric import Floats, hat_functions, robust_fit

KNOTS = 5
LEAST = 0.05  # of the largest gain
END = 0.5  # of its neighbour, the least gain at an end
STEPS = 64


def fit_gain(values: Floats, changes: Floats, expected: Floats) -> Gain:
    """The factor, by value, that takes the `expected` changes to those seen."""
    quantiles = np.quantile(values, np.linspace(0.0, 1.0, KNOTS))
    # Halfway to even spacing, since the robot lingers at some values and hurries through others.
    knots = (quantiles + np.linspace(quantiles[0], quantiles[-1] + 1e-9, KNOTS)) / 2
    design = hat_functions(values, knots) * expected[:, None]
    # Where there is little to go on, a gain is like its neighbours'.
    stiffness = 0.02 * np.linalg.norm(expected) * np.diff(np.eye(KNOTS), axis=0)
    gains, _ = robust_fit(design, changes, CONSTANT, penalty=stiffness)
    gains = gains.clip(LEAST * np.abs(gains).max() + 1e-9)
    # Pushing against a wall looks like a gain of nothing, at one end of the range.
    gains[[0, -1]] = np.maximum(gains[[0, -1]], END * gains[[1, -2]])
    return Gain(values=knots.tolist(), gains=gains.tolist())


class Ruler:
    """Converts between a value and a distance, which a steady motion changes steadily."""

    def __init__(self, gain: Gain | None) -> None:
        knots, gains = (gain.values, gain.gains) if gain else ([0.0, 1.0], [1.0, 1.0])
        edges = np.interp(np.linspace(0, len(knots) - 1, STEPS + 1), range(len(knots)), knots)
        cell_gains = np.interp((edges[1:] + edges[:-1]) / 2, knots, gains)
        self._values: list[float] = edges[:-1].tolist()
        self._gains: list[float] = cell_gains.tolist()
        lengths = np.diff(edges) / cell_gains
        self._distances: list[float] = (edges[0] + np.cumsum(lengths) - lengths).tolist()

    def gain(self, value: float) -> float:
        return self._gains[bisect(self._values, value, 1) - 1]

    def distance(self, value: float) -> float:
        cell = bisect(self._values, value, 1) - 1
        return self._distances[cell] + (value - self._values[cell]) / self._gains[cell]

    def value(self, distance: float) -> float:
        cell = bisect(self._distances, distance, 1) - 1
        return self._values[cell] + (distance - self._distances[cell]) * self._gains[cell]
