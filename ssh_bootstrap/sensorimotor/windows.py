"""The pairs of frames that motion is regressed on, and the commands that acted between them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Bools, Floats, Ints, quantiles
from ssh_bootstrap.core.samples import Dimensions, Experience

LONGEST_SECONDS = 3.0
MAX_LAG_SECONDS = 0.6
INERTIA_SECONDS = (0.1, 0.2, 0.35)
TRIAL_SECONDS = 0.8
FOLDS = 10


class Window(NamedTuple):
    seconds: float
    gaps: int  # the least that it should cross, while turning
    pairs: int  # the most to use


class Pairs(NamedTuple):
    """In the order of their folds."""

    starts: Ints
    ends: Ints
    folds: Ints
    commands: Floats  # (responses, motors, pairs): their sum, if each response were the true one


class Windows:
    def __init__(self, array: SensorArray, experience: Experience) -> None:
        self._dimensions = experience.dimensions
        self.responses = _responses(experience.dimensions)
        longest = self.responses.shape[1]
        sent = np.vstack([np.zeros((longest - 1, self._dimensions.n_motors)), experience.applied])
        recent = sliding_window_view(np.cumsum(sent, axis=0), longest, axis=0)[..., ::-1]
        # (responses, motors, frames): the sum of what has taken effect so far.
        self.totals: Floats = np.tensordot(self.responses, recent.T, 1)
        self.trials = _trials(experience)
        lost = np.diff(experience.steps, prepend=experience.steps[0]) > 1
        values = experience.senses[:, array.channels]
        # How many elements have something in range, in each frame.
        self.seeing: Ints = ((values > array.limits[0]) & (values < array.limits[1])).sum(axis=1)
        self._breaks = np.cumsum(_at_an_extreme(array, experience) | lost)

    def pairs(self, window: Window, crossed: Floats | None) -> Pairs:
        """`crossed` counts the gaps that the image has turned by each frame, if that is known."""
        breaks, length = self._breaks, self._dimensions.steps(window.seconds)
        starts = np.flatnonzero((breaks[length:] == breaks[:-length]) & (self.seeing[:-length] > 1))
        starts = starts[:: -(-len(starts) // window.pairs) or 1]
        ends = starts + length
        if crossed is not None:
            longest = self._dimensions.steps(LONGEST_SECONDS)
            stretched = _ends_at_whole_gaps(crossed, starts, ends, window.gaps, longest)
            ends = np.where(breaks[stretched] == breaks[starts], stretched, ends)
        folds = self.trials[(starts + ends) // 2] % FOLDS
        order = np.argsort(folds, kind="stable")
        starts, ends = starts[order], ends[order]
        commands = self.totals.take(ends, axis=2) - self.totals.take(starts, axis=2)
        return Pairs(starts, ends, folds[order], commands)


def _ends_at_whole_gaps(
    crossed: Floats, starts: Ints, ends: Ints, least: int, longest: int
) -> Ints:
    """The ends, moved where possible so that elements look just where others did at the start.

    Nothing then rests on interpolation, which between few elements is mostly wrong.
    """
    whole = np.maximum(np.round(np.abs(crossed[ends] - crossed[starts])), least)
    later = np.minimum(starts[:, None] + np.arange(1, longest + 1), len(crossed) - 1)
    misses = np.abs(np.abs(crossed[later] - crossed[starts, None]) - whole[:, None])
    nearest = np.arange(len(starts)), misses.argmin(axis=1)
    return np.where(misses[nearest] < 0.2, later[nearest], ends)


def _at_an_extreme(array: SensorArray, experience: Experience) -> Bools:
    """The frames with a reading as low, or as high, as any: the robot may be against a wall."""
    values = experience.senses.T[array.channels]
    extreme = np.zeros(len(experience), dtype=bool)
    for sign, limit in zip((1, -1), array.limits, strict=True):
        lowest = np.fmin.reduce(sign * values)
        read = lowest[~np.isnan(lowest)]
        if len(read) and (not 0 <= limit <= 1 or np.mean(lowest < sign * limit) < 0.5):
            least, most = quantiles(read, 0.02, 0.98)
            there = lowest < least + 0.04 * (most - least)
            # What most frames have is a ray that runs out of range, and no contact.
            extreme |= there & (there.mean() < 0.5)
    return extreme


def _trials(experience: Experience) -> Ints:
    """Numbers the stretches of one command. Their errors are shared, so folds keep them whole."""
    starts, shortest = [0], experience.dimensions.steps(TRIAL_SECONDS)
    for row in (np.flatnonzero(np.diff(experience.applied, axis=0).any(axis=1)) + 1).tolist():
        if row - starts[-1] >= shortest:
            starts.append(row)
    return np.searchsorted(starts, np.arange(len(experience)), side="right")


@cache
def _responses(dimensions: Dimensions) -> Floats:
    """A row for each pure delay, alone and followed by each first-order lag."""
    shapes = [np.ones(1)]
    for seconds in INERTIA_SECONDS:
        decay = np.exp(-np.arange(dimensions.steps(3 * seconds) + 1) * dimensions.period / seconds)
        shapes.append(decay / decay.sum())
    delays = range(0, dimensions.steps(MAX_LAG_SECONDS) + 1, dimensions.steps(0.05))
    longest = delays[-1] + len(shapes[-1])
    return np.array(
        [np.pad(each, (delay, longest - delay - len(each))) for delay in delays for each in shapes]
    )
