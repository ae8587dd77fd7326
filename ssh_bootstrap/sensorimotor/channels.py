"""What each channel is like on its own, before it is compared with any other."""

import math
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import MAD_TO_SIGMA, Bools, Floats
from ssh_bootstrap.core.samples import Experience

PILE_UP = 0.05  # a value that holds this share of an array's readings is where it saturates


class Characters(NamedTuple):
    """One flag a channel. Exactly one is set, or none for a switch such as a compass point."""

    dead: Bools
    unsteady: Bools  # noise or drift
    graded: Bools  # varies smoothly over a range, so it may belong to an array


def characterise(senses: Floats) -> Characters:
    """`senses` is (frames, channels), with NaN only in channels that never had a reading."""
    senses = np.nan_to_num(senses)
    low, span = senses.min(axis=0), np.ptp(senses, axis=0)
    dead = span == 0
    scaled = (senses - low) / np.where(dead, 1.0, span)
    variance = scaled.var(axis=0) + 1e-12
    # White noise has steps of twice its variance.
    noise = np.diff(scaled, axis=0).var(axis=0) > 1.5 * variance
    clock = np.linspace(-1.0, 1.0, len(senses))
    trend = (clock @ (scaled - scaled.mean(axis=0)) / len(clock)) ** 2 / clock.var()
    drift = trend > 0.9 * variance
    switch = (np.abs(scaled - 0.5) < 0.2).mean(axis=0) < 0.002
    unsteady = (noise | drift) & ~dead
    return Characters(dead, unsteady, ~(dead | unsteady | switch))


def noise_level(experience: Experience, channels: list[int]) -> float:
    """The deviation of a reading, from third differences, which smooth motion barely reaches."""
    values = experience.senses[:, channels]
    low, high = np.nanquantile(values, [0.01, 0.99])
    starts = experience.windows(3)
    runs = np.stack([values[starts + offset] for offset in range(4)])
    # Saturated readings hide their noise.
    middling = np.abs(runs.mean(axis=0) - (low + high) / 2) < 0.35 * (high - low)
    jerks = np.abs(np.diff(runs, 3, axis=0)[0][middling])
    return MAD_TO_SIGMA * float(np.median(jerks)) / math.sqrt(20) if len(jerks) else 0.0


def saturation_limits(values: Floats, noise: float) -> tuple[float, float]:
    """The readings beyond which an array has run out of range; outside 0..1 where it never has."""
    readings = values[~np.isnan(values)]
    band = 3 * noise + 1e-6

    def upper(x: Floats, default: float) -> float:
        top = x[x >= np.quantile(x, 0.999) - 2 * band]
        centre = float(np.median(top))
        below = np.count_nonzero((x < centre - band) & (x >= centre - 3 * band))
        piled = len(top) > PILE_UP * len(x) and len(top) > 2 * below
        return centre - band if piled else default

    return -upper(-readings, 1.0), upper(readings, 2.0)
