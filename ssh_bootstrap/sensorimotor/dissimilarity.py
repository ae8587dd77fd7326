"""How unlike each other two channels are, and the groups that this makes (section 2.3)."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from ssh_bootstrap.core.numeric import Bools, Floats, Ints

BINS = 100


def mean_root_difference(values: Floats) -> Floats:
    """(n, n): the mean of sqrt|a - b|. The root keeps a few large jumps from ruling."""
    rows = np.ascontiguousarray(values.T, dtype=np.float32)
    upper = np.zeros((len(rows), len(rows)))
    scratch = np.empty_like(rows)
    for index, row in enumerate(rows[:-1]):
        roots = np.subtract(rows[index + 1 :], row, out=scratch[: len(rows) - index - 1])
        upper[index, index + 1 :] = np.sqrt(np.abs(roots, out=roots), out=roots).mean(axis=1)
    return upper + upper.T


def delayed_difference(values: Floats, delay: int, block: int) -> Floats:
    """(blocks, n, n): the same with one channel delayed, whichever suits each block of frames."""
    roots = np.sqrt(np.abs(values[delay:, :, None] - values[:-delay, None, :]))
    means = np.add.reduceat(roots, np.arange(0, len(roots), block)) / block
    return np.asarray(np.minimum(means, means.transpose(0, 2, 1)) * (1 - np.eye(values.shape[1])))


def by_chance(values: Floats) -> Floats:
    """What `mean_root_difference` would be if the channels had nothing to do with each other."""
    top = values.max()
    shares = histograms(values, 0.0, top, BINS)
    centres = np.linspace(0.0, top, BINS)
    return np.asarray(shares @ np.sqrt(np.abs(centres[:, None] - centres)) @ shares.T + 1e-9)


def histograms(values: Floats, low: float, high: float, bins: int) -> Floats:
    """(n, bins): the share of each channel's readings in equal intervals from low to high."""
    frames, channels = values.shape
    interval = ((values - low) / (high - low) * bins).astype(int).clip(0, bins - 1)
    counts = np.bincount((interval + bins * np.arange(channels)).ravel(), minlength=bins * channels)
    return np.asarray(counts.reshape(channels, bins) / frames)


def closed_groups(similar: Bools) -> list[Ints]:
    """The classes of the transitive closure of a symmetric relation, largest first."""
    count, labels = connected_components(similar, directed=False)
    return sorted(
        (np.flatnonzero(labels == label) for label in range(count)), key=len, reverse=True
    )
