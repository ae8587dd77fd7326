"""The gaps in a sparse ring or arc, from how long each element takes to see what its neighbour saw.

Dissimilarity tells a wide gap from a very wide one poorly, and regression corrects only a gap that
is nearly right. A search needs no first guess.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Floats, bearings_of, bridge_gaps, on_circle
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.sensorimotor.motion import Motion
from ssh_bootstrap.sensorimotor.windows import Windows

SPARSE = 12  # elements; with more, the first guess is near enough unless it missed an arc's ends
MOST = 20  # and with more than this it misses none
WIDEST = 4.0  # even gaps; the search goes no further
BINS = 60
BLIND = 2.6  # usual gaps; a wider one is the back of an arc
UNRELATED = 0.45  # the misfit, one usual gap on, of elements that are no neighbours
PLAINLY = 0.15  # of a misfit
LEEWAY = 1.04  # the factor by which a gap that is found so may be out
LONGEST_SECONDS = 4.0
MAX_STARTS = 600
MIN_PAIRS = 30


def respaced(
    array: SensorArray, experience: Experience, windows: Windows, motion: Motion
) -> tuple[SensorArray, Motion] | None:
    """The array with the gaps that turning shows, and the turning on their scale; if it shows."""
    count = len(array.channels)
    if array.shape == "grid" or count > MOST:
        return None
    misfits = _misfits(array, experience, motion.effect @ windows.totals[motion.response])
    best = misfits.min(axis=1)
    if best.max() > 1:
        return None
    common = int(np.median(misfits.argmin(axis=1)))
    # Long turns are few, so one may match by luck: a gap is usual unless that fits plainly worse.
    dips = np.where(misfits[:, common] > best + PLAINLY, misfits.argmin(axis=1), common)
    basins = np.where(np.abs(np.arange(BINS) - dips[:, None]) <= 1 + dips[:, None] / 4, misfits, 2)
    floors = (basins.min(axis=1, keepdims=True) + 0.03 - basins).clip(0.0)
    gaps = floors @ (np.arange(BINS) + 0.5) / floors.sum(axis=1)
    usual = np.median(gaps)
    apart = misfits[:, common] > max(UNRELATED, 2.5 * np.median(best))
    unfound = best > 2 * np.median(best) + 0.05
    gaps[unfound] = np.where(apart, BINS, usual)[unfound]
    blind = bool((apart & (gaps == gaps.max()) & (gaps > BLIND * usual)).any())
    if np.count_nonzero(apart & unfound) > 1 or (count > SPARSE and not blind):
        return None

    spread = (np.cumsum(gaps) - gaps) * TAU / gaps.sum()
    bearings = spread + np.mean(np.unwrap(bearings_of(array.positions)) - spread)
    order = np.roll(np.arange(count), -1 - int(gaps.argmax()) if blind else 0)
    better = array.but(
        channels=np.array(array.channels)[order].tolist(),
        shape="arc" if blind else "ring",
        positions=on_circle(bearings[order]).tolist(),
    )
    scale = count * BINS / WIDEST / gaps.sum()
    return better, motion._replace(effect=motion.effect * np.array([[scale], [0.0], [0.0]]))


def _misfits(array: SensorArray, experience: Experience, totals: Floats) -> Floats:
    """(gaps, BINS): how unlike the two sides of a gap read, with so much turning in between."""
    turned, travelled = totals[0], np.cumsum(np.hypot(*np.diff(totals[1:], prepend=0.0)))
    lengths = np.arange(1, experience.dimensions.steps(LONGEST_SECONDS))
    rows = np.arange(0, len(experience), -(-len(experience) // MAX_STARTS))
    starts = np.repeat(rows, len(lengths))
    ends = (starts + np.tile(lengths, len(rows))).clip(0, len(experience) - 1)
    turns = (turned[ends] - turned[starts]) * len(array.channels) / TAU
    bins = (np.abs(turns) * BINS / WIDEST).astype(int)
    # Of the pairs with each turn, those that strayed least from the spot.
    unbroken = experience.steps[ends] - experience.steps[starts] == ends - starts
    order = np.lexsort((travelled[ends] - travelled[starts], bins))
    order = order[(unbroken & (bins < BINS) & (ends < len(experience) - 1))[order]]
    sizes = np.bincount(bins[order], minlength=BINS)
    rank = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[bins[order]]
    kept = order[rank < np.maximum(sizes / 4, MIN_PAIRS)[bins[order]]]

    values = bridge_gaps(experience.senses[:, array.channels].T)
    values = values - np.median(values)
    forward = turns[kept] > 0
    one = values[:, np.where(forward, starts[kept], ends[kept])]
    other = np.roll(values, -1, axis=0)[:, np.where(forward, ends[kept], starts[kept])]
    by_bin = np.eye(BINS)[bins[kept]]
    unlike, varied = uniform_filter1d(
        np.array([np.abs(one - other), np.abs(one) + np.abs(other)]) @ by_bin, 3, mode="constant"
    )
    return np.where((sizes >= MIN_PAIRS) & (varied > 1e-9), unlike / (varied + 1e-12), np.inf)
