"""How unlike each other two channels are (section 2.3)."""

import numpy as np
from numpy.typing import NDArray

from ssh_bootstrap.core.numeric import Bools, Floats, Ints
from ssh_bootstrap.core.samples import Dimensions

BINS = 100
MAX_FRAMES = 900
BLOCK_SECONDS = 4.0  # alternate blocks make two halves of the data, which must agree
SPARSE = 14  # up to so many channels are also compared with a delay
DELAY_SECONDS = 0.4
DELAYED_BLOCK_SECONDS = 1.5
ALIKE = 1.2  # by chance, two channels of a kind differ hardly more than one does from itself
CACHED = 100_000  # so many differences at a time stay in the processor's cache

Singles = NDArray[np.float32]

_ROOTS = np.sqrt(np.abs(np.subtract.outer(*2 * [np.linspace(0.0, 1.0, BINS)])))


class Dissimilarity:
    """The mean of sqrt|a - b|, as a share of what it would be if a and b were unrelated.

    The root keeps a few large jumps from ruling. The share keeps a channel that has seen little
    from being near to all the others.
    """

    def __init__(self, values: Floats, dimensions: Dimensions) -> None:
        self._dimensions, self._stride = dimensions, -(-len(values) // MAX_FRAMES)
        self._rows = np.ascontiguousarray(values[:: self._stride].T, dtype=np.float32)
        later = np.arange(0, len(values), self._stride) // dimensions.steps(BLOCK_SECONDS) % 2 == 1
        sides = np.column_stack([~later, later if later.any() else ~later])
        self._halving = (sides / sides.sum(axis=0)).astype(np.float32)

        top = values.max()
        self._shares = histograms(values, 0.0, top, BINS)
        self._expected = np.sqrt(top) * self._shares @ _ROOTS + 1e-9  # from a value in each bin
        self._own = np.einsum("ij,ij->i", self._expected, self._shares)

    def __len__(self) -> int:
        return len(self._rows)

    def halves(self, channels: Ints) -> Floats:
        """(2, n, n): between all of them, in each half of the data."""
        rows = self._rows[channels]
        halves = _all_pairs(rows, self._halving)
        if len(channels) <= SPARSE:
            halves = (halves + self._delayed(rows)) / 2
        return halves / self._chance(channels, channels)

    def from_each(self, channels: Ints) -> Floats:
        """(all, n): from every channel to each of a few."""
        weights = self._halving.mean(axis=1)
        blocks = _blocks(len(self), len(channels) * len(weights))
        rows = self._rows[channels]
        means = [_roots(self._rows[block, None], rows) @ weights for block in blocks]
        return np.asarray(np.vstack(means) / self._chance(slice(None), channels))

    def paired(self, these: Ints, those: Ints) -> Floats:
        """(k, n): between n channels and, one for one, each of k rows of others."""
        rows, expected, weights = self._rows[these], self._expected[these], self._halving.mean(1)
        means = [_roots(rows, self._rows[others]) @ weights for others in those]
        chances = [np.einsum("ij,ij->i", expected, self._shares[others]) for others in those]
        return np.asarray(np.divide(means, chances))

    def same_kind(self, channels: Ints) -> Bools:
        """(all, n): whether two channels' readings are distributed alike."""
        own = np.sqrt(np.outer(self._own, self._own[channels]))
        return np.asarray(self._chance(slice(None), channels) < ALIKE * own)

    def _chance(self, these: Ints | slice, those: Ints) -> Floats:
        return np.asarray(self._expected[these] @ self._shares[those].T)

    def _delayed(self, rows: Singles) -> Floats:
        """Sparse neighbours are little alike at one instant, but one soon sees what the other saw.

        Which of the two is delayed is chosen anew in each block of frames.
        """
        delay, block = (
            max(1, self._dimensions.steps(seconds) // self._stride)
            for seconds in (DELAY_SECONDS, DELAYED_BLOCK_SECONDS)
        )
        roots = _roots(rows[:, None, delay:], rows[:, :-delay]).T
        means = np.add.reduceat(roots, np.arange(0, len(roots), block)) / block
        means = np.minimum(means, means.transpose(0, 2, 1)) * (1 - np.eye(len(rows)))
        parts = [means[side::2] if len(means) > 1 else means for side in (0, 1)]
        return np.array([part.mean(axis=0) for part in parts])


def mean_root_difference(values: Floats) -> Floats:
    """(n, n), from (frames, n) values, with no allowance for chance."""
    weights = np.full((len(values), 1), 1 / len(values), dtype=np.float32)
    return np.asarray(_all_pairs(values.T.astype(np.float32), weights)[0])


def histograms(values: Floats, low: float, high: float, bins: int) -> Floats:
    """(n, bins): the share of each channel's readings in equal intervals from low to high."""
    frames, channels = values.shape
    interval = ((values - low) / (high - low) * bins).astype(int).clip(0, bins - 1)
    counts = np.bincount((interval + bins * np.arange(channels)).ravel(), minlength=bins * channels)
    return np.asarray(counts.reshape(channels, bins) / frames)


def _all_pairs(rows: Singles, weights: Singles) -> Floats:
    """(k, n, n): a mean over the frames for each of (frames, k) sets of weights."""
    means = np.zeros((len(rows), len(rows), weights.shape[1]))
    for block in _blocks(len(rows), rows.size):
        means[block, block.start :] = _roots(rows[block, None], rows[block.start :]) @ weights
    return np.ascontiguousarray(np.maximum(means.T, means.transpose(2, 0, 1)))


def _blocks(count: int, each: int) -> list[slice]:
    size = max(1, CACHED // each)
    return [slice(start, start + size) for start in range(0, count, size)]


def _roots(these: Singles, those: Singles) -> Singles:
    roots = these - those
    np.sqrt(np.abs(roots, out=roots), out=roots)
    return roots
