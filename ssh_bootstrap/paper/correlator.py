"""The correlator of section 4.2.1, and the points that it is given."""

from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.models import Verdict
from ssh_bootstrap.core.numeric import Floats, Ints
from ssh_bootstrap.features.language import Trace

MIN_POINTS = 10


class Correlator(NamedTuple):
    """The statistics of a set of points (x, y); NaN if they are too few."""

    slope: float = np.nan
    correlation: float = np.nan
    gamma: float = np.nan  # std(y) / std(x)

    @classmethod
    def of(cls, x: Floats, y: Floats) -> "Correlator":
        if len(x) < MIN_POINTS or np.ptp(x) == 0:
            return cls()
        slope = float(np.mean((x - x.mean()) * (y - y.mean())) / x.var())
        gamma = float(y.std() / x.std())
        return cls(slope, slope / gamma if gamma else 0.0, gamma)

    def verdict(self, constant: float, correlation: float) -> Verdict:
        if self.gamma < constant:
            return "constant"
        if abs(self.correlation) > correlation:
            return "increasing" if self.correlation > 0 else "decreasing"
        return "unpredictable"


class Excursions(NamedTuple):
    """How far a feature has come since the command last changed: figures 10 to 12."""

    origins: Ints  # the entry of the trace at which the command began
    entries: Ints
    elapsed: Floats  # steps
    change: Floats


def excursions_of(trace: Trace, steps: Ints, commands: Ints) -> Excursions:
    """`commands` numbers the command that led to each frame; a new number starts from zero."""
    order = np.lexsort((trace.frames, trace.ids))
    frames = trace.frames[order]
    joined = (np.diff(trace.ids[order]) == 0) & (np.diff(steps[frames]) == 1)
    command = commands[frames[1:]]
    carries_on = np.zeros_like(joined)
    carries_on[1:] = joined[:-1] & (command[1:] == command[:-1])
    moves = np.arange(len(joined))
    first = np.maximum.accumulate(np.where(carries_on, 0, moves))[joined]
    origins, entries = order[first], order[1:][joined]
    elapsed = (moves[joined] + 1 - first).astype(float)
    return Excursions(origins, entries, elapsed, trace.values[entries] - trace.values[origins])
