"""What happened to a scalar feature over short windows of time."""

from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import Floats, Ints, bearings_of, wrap
from ssh_bootstrap.features.language import Frames, Trace

CONSTANT = 1e-6  # a smaller change a step is none
WINDOW_SECONDS = 1.0


class Changes(NamedTuple):
    """One row a window. Changes and signals are per step."""

    frames: Ints  # where each window starts
    value: Floats  # the mean
    change: Floats
    # (windows, primitives, k): each signal, alone and times the two coordinates of the context.
    terms: Floats
    turned: Floats | None = None  # the change in the context's bearing

    @property
    def signals(self) -> Floats:
        return self.terms[:, :, 0]


def changes_of(trace: Trace, frames: Frames, length: int, polarity: int = 0) -> Changes:
    """Every window of `length` steps through which one track lasts, with no gap in the data.

    Of minima or maxima only the foremost counts, as behaviours act on that one, and not where it
    touches the most extreme value ever seen: the robot may have been against a wall.
    """
    order = np.lexsort((trace.frames, trace.ids))
    rows, ids, values = trace.frames[order], trace.ids[order], trace.values[order]
    steps = frames.steps[rows]
    whole = (ids[length:] == ids[:-length]) & (steps[length:] - steps[:-length] == length)
    first = np.flatnonzero(whole)
    if polarity and len(first):
        stride = np.quantile(np.abs(values[first + length] - values[first]), 0.75) / 4
        touches = np.cumsum(polarity * values < np.quantile(polarity * values, 0.01) + stride)
        foremost = np.full(len(frames.steps), np.inf)
        np.minimum.at(foremost, rows, polarity * values)
        leads = polarity * values == foremost[rows]
        last = first + length
        first = first[(touches[last] == touches[first]) & (leads[first] | leads[last])]

    def over_windows(per_step: Floats) -> Floats:
        totals = np.cumsum(per_step, axis=0)
        return np.asarray(totals[first + length] - totals[first]) / length

    context, turned = np.ones((len(rows), 1)), None
    if trace.positions is not None:
        positions = trace.positions[order]
        context = np.hstack([context, (positions + np.roll(positions, 1, axis=0)) / 2])
        turned = over_windows(wrap(np.diff(bearings_of(positions), prepend=0.0)))
    return Changes(
        rows[first],
        over_windows(values),
        (values[first + length] - values[first]) / length,
        over_windows(frames.signals[rows][:, :, None] * context[:, None, :]),
        turned,
    )
