"""What each channel is like on its own, before it is compared with any other."""

import math
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import MAD_TO_SIGMA, Bools, Floats, median
from ssh_bootstrap.core.samples import Experience

PILE_UP = 0.02  # an extreme that this share of the readings equal exactly is a saturation
LAPSING = 0.1  # if this share of saturated readings have a lapse beside them, it is noise
MAX_READINGS = 30_000  # enough to tell the noise by


class Characters(NamedTuple):
    """One flag a channel. Exactly one is set, or none for a switch such as a compass point."""

    dead: Bools
    unsteady: Bools  # noise or drift
    graded: Bools  # varies smoothly over a range, so it may belong to an array


def characterise(senses: Floats, read: Bools) -> Characters:
    """Both are (frames, channels). Where there was no reading, `senses` has been filled in."""
    low = senses.min(axis=0, where=read, initial=1.0)
    span = senses.max(axis=0, where=read, initial=0.0) - low
    dead = span <= 0
    scaled = (senses - low) / np.where(dead, 1.0, span)
    variance = scaled.var(axis=0) + 1e-12
    # White noise has steps of twice its variance.
    noise = np.diff(scaled, axis=0).var(axis=0) > 1.5 * variance
    clock = np.linspace(-1.0, 1.0, len(senses))
    trend = (clock @ (scaled - scaled.mean(axis=0)) / len(clock)) ** 2 / clock.var()
    drift = trend > 0.9 * variance
    two_valued = ((scaled == 0) | (scaled == 1) | ~read).all(axis=0)
    switch = two_valued | (span > 0.98) & (
        ((np.abs(scaled - 0.5) < 0.3) & read).mean(axis=0) < 0.002
    )
    unsteady = (noise | drift) & ~dead
    return Characters(dead, unsteady, ~(dead | unsteady | switch))


def without_saturated_noise(senses: Floats) -> Floats:
    """Readings within the noise of either end of the scale, put at that end.

    Otherwise a channel that is mostly out of range is compared with the others by its noise.
    """
    for end in (0.0, 1.0):
        at_end = senses == end
        lapses = senses[1:-1][at_end[:-2] & at_end[2:] & ~at_end[1:-1]]
        if len(lapses) > LAPSING * np.count_nonzero(at_end):
            noise = MAD_TO_SIGMA * median(np.abs(lapses - end))
            senses = np.where(np.abs(senses - end) < min(3.5 * noise, 0.15), end, senses)
    return senses


def noise_levels(experience: Experience, channels: list[int]) -> tuple[float, float, float]:
    """The deviation of the low, middle and high readings of channels in their physical order.

    A smooth signal barely reaches its third differences. They are taken in time and along the
    array, and the smoother of the two counts.
    """
    values = experience.senses[:, channels]
    # Saturated readings hide their noise.
    values = np.where((values > np.nanmin(values)) & (values < np.nanmax(values)), values, np.nan)
    stride = values.size // MAX_READINGS + 1
    starts = experience.windows(3)[::stride]
    in_time = [values[starts + offset] for offset in range(4)]
    along = [values[::stride, offset : len(channels) - 3 + offset] for offset in range(4)]
    levels = [level for runs in (in_time, along) if (level := _jerks(*runs))]
    low, middle, high = MAD_TO_SIGMA / math.sqrt(20) * np.min(levels or [[0.0] * 3], axis=0)
    return float(low), float(middle), float(high)


def _jerks(first: Floats, second: Floats, third: Floats, fourth: Floats) -> list[float]:
    """The median third difference in each third of the runs of four, by value; none if too few."""
    jerks = np.abs(fourth - first + 3 * (second - third))
    known = ~np.isnan(jerks)
    count = np.count_nonzero(known)
    if count < 30:
        return []
    jerks = jerks[known][np.argsort((first + second + third + fourth)[known])]
    return [median(jerks[part * count // 3 : (part + 1) * count // 3]) for part in range(3)]


def saturation_limits(values: Floats, noise: tuple[float, float]) -> tuple[float, float]:
    """The readings beyond which an array has run out of range; outside 0..1 where it never has."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    return (
        low + 2.5 * noise[0] + 1e-9 if np.mean(values == low) > PILE_UP else -1.0,
        high - 2.5 * noise[1] - 1e-9 if np.mean(values == high) > PILE_UP else 2.0,
    )
