"""Recorded readings as senses in 0..1, and the channels that show nothing."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import grey_closing

from ssh_bootstrap.core.numeric import TAU, Bools, Floats
from ssh_bootstrap.inspection.recording import Source
from ssh_bootstrap.robot.scans import scale

OTHER_UNITS = 8.0  # columns whose sizes are this factor apart are not readings of one kind
POST_WIDTH = np.radians(20.0)
SHADOW = 0.15  # of the returns that the beams on either side get
STEADY, LIVELY = 0.06, 0.15  # metres between a beam's low and high readings
FEW_BEAMS = 24  # fewer are too far apart to read alike
SWEPT = 0.75  # of the variance of all readings
WITHIN_BODY = 1.0  # metres


class Health(NamedTuple):
    """The arrays hold one flag a channel."""

    dead: Bools  # never varies
    blocked: Bools  # a beam that something on the robot is in the way of
    idle: Bools  # dead, but perhaps only for having had nothing in range
    copies: dict[int, int]  # a column that repeats an earlier one exactly, and which
    swept: bool  # the robot turned enough to tell a post on it from a gap in the room


def to_senses(source: Source) -> Floats:
    """Readings of one kind share a scale, since neighbours are known by reading alike."""
    senses = np.full(source.values.shape, np.nan)
    for kind in [np.arange(len(source.labels))] if source.scans else _kinds(source.values):
        values = source.values[:, kind]
        known = values[np.isfinite(values)]
        if not len(known):
            continue
        low = min(0.0, known.min())
        above, below = known[known > low], known[known < known.max()]
        if len(above) and low >= -1 and above.min() > 0.02 * np.median(above):
            # Nothing reads near the lowest value, so that is a code for no echo.
            values, low = np.where(values > low, values, np.nan), 0.0
        # The highest value may be a code too, far above any reading.
        reach = min(
            np.quantile(known, 0.98), 1.5 * np.quantile(below, 0.98) if len(below) else np.inf
        )
        reach = reach if reach > low else known.max()
        senses[:, kind] = scale(values - low, reach - low or 1.0).clip(0.0)
    return senses


def check_health(source: Source, senses: Floats) -> Health:
    highest, lowest = np.fmax.reduce(source.values), np.fmin.reduce(source.values)
    dead = ~(highest > lowest)
    blocked = _blocked(source) if source.scans else np.zeros(len(dead), bool)
    idle = dead & ~blocked & ~(np.fmin.reduce(senses) < 1)
    # Turning shows every beam the same things, so that their means come to differ little.
    seen = senses[:: len(senses) // 2000 + 1, ~(dead | blocked)]
    seen = seen[:, ~np.isnan(seen).all(axis=0)]
    swept = bool(seen.size and np.nanmean(seen, axis=0).var() < SWEPT * np.nanvar(seen))
    swept &= bool(blocked.mean() < 0.5)  # more is a robot that stands by a wall while people pass
    # A laser's driver may repeat beams to fill its array, which is no fault.
    live = [] if source.scans else np.flatnonzero(~dead).tolist()
    firsts: dict[bytes, int] = {}
    originals = {c: firsts.setdefault(source.values[:, c].tobytes(), c) for c in live}
    copies = {channel: first for channel, first in originals.items() if first != channel}
    return Health(dead, blocked, idle, copies, swept)


def in_declared_order(senses: Floats) -> bool:
    """Whether each beam reads more like the next than like one anywhere else."""
    if senses.shape[1] < FEW_BEAMS:
        return True
    rows = senses[:: len(senses) // 200 + 1]
    near, far = (np.abs(rows - np.roll(rows, hop, axis=1)) for hop in (1, rows.shape[1] // 3))
    known = ~np.isnan(near + far)
    return bool(near[known].sum() <= 0.7 * far[known].sum())


def _kinds(values: Floats) -> list[Bools]:
    sizes = np.zeros(values.shape[1])
    for channel, column in enumerate(values.T):
        distinct = np.unique(np.abs(column[np.isfinite(column)]))
        sizes[channel] = np.median(distinct) if len(distinct) else 0.0
    ranked = np.sort(sizes)
    kind = np.searchsorted(ranked[1:][ranked[1:] > OTHER_UNITS * ranked[:-1]], sizes, "right")
    # A column that goes below zero is a position or a speed, unless all do.
    signed = np.count_nonzero(values < 0, axis=0) > np.count_nonzero(values == -1, axis=0)
    kind = 2 * kind + signed
    return [kind == each for each in np.unique(kind)]


def _blocked(source: Source) -> Bools:
    """Beams that give next to no returns, or one short range, beside beams that see the room."""
    assert source.angles is not None
    count = len(source.angles)
    step = np.ptp(source.angles) / max(count - 1, 1) + 1e-9
    closed = step * (count + 1.5) > TAU
    returned = np.isfinite(source.values)
    rates = returned.mean(axis=0)
    width = int(min(POST_WIDTH / step, count)) | 1
    beside = grey_closing(rates, width, mode="wrap" if closed else "nearest")
    blocked: Bools = (rates < SHADOW * beside) & (beside > 0.1)

    if step > POST_WIDTH / 4:
        return blocked  # between beams so far apart, every wall ends in an edge

    ranges = source.values[:: len(returned) // 2000 + 1].clip(max=2 * WITHIN_BODY + 10)
    low, high = np.full((2, count), np.inf)
    for beam in np.flatnonzero(~np.isnan(ranges).all(axis=0)):
        low[beam], high[beam] = np.nanquantile(ranges[:, beam], [0.05, 0.9])
    steady = (high < WITHIN_BODY) & (high < low + STEADY)
    lively = high > low + LIVELY
    # A wall that the robot keeps beside is steady too, but fades into the rest with no edge.
    around = np.roll(np.arange(count), -int(np.argmin(steady)) * int(closed))
    for run in np.split(around, np.flatnonzero(np.diff(steady[around])) + 1):
        if steady[run[0]]:
            flanks = np.array([[run[0] - 1, run[0] - 2], [run[-1] + 1, run[-1] + 2]])
            flanks = flanks[closed | ((flanks >= 0) & (flanks < count)).all(axis=1)] % count
            edges = lively[flanks].any(axis=1)
            blocked[run] |= len(edges) > 0 and edges.all()
    return blocked
