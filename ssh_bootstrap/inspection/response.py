"""Lines up a laser's measured motion with the commands, at the delay that explains it best."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssh_bootstrap.core.numeric import Bools, Floats, Ints, Points
from ssh_bootstrap.inspection.matching import match
from ssh_bootstrap.inspection.recording import Commands
from ssh_bootstrap.robot.scans import Scan

Numbers = NDArray[Any]  # real for turning, complex for travel

WINDOW = 0.3  # seconds between the scans of a pair: enough to lift the motion out of the noise
LONGEST_WINDOW = 1.5
MAX_PAIRS = 900
MIN_PAIRS = 8
DELAYS = np.arange(-0.5, 2.001, 0.02)
TIMEOUTS = (np.inf, 0.5)  # some bases keep their last command, and some stop without a fresh one
BLOCK = 2.0  # seconds within which errors are shared
RESAMPLES = 200
NOISE = (0.015, 0.008)  # rad/s and m/s that no fit is expected to explain


class Response(NamedTuple):
    """One entry a pair of scans. A measurement is NaN where the scene did not show it."""

    times: Floats
    turning: Floats  # rad/s
    travel: Points  # m/s
    sent: Floats  # (pairs, 3): the mean command that was taking effect
    steady: Bools  # and had been the same for a while
    rivals: list[Floats]  # `sent` at each other delay that explains the motion nearly as well
    delay: float
    delay_error: float  # half the range that holds nine in ten resamples; inf if it is no estimate

    @property
    def blocks(self) -> Ints:
        return _blocks(self.times)


def measure_response(
    times: Floats, scan_at: Callable[[int], Scan], commands: Commands
) -> Response | None:
    """None if too few scans were taken while the robot was being driven."""
    firsts, seconds = _pairs(times, commands)
    if len(firsts) < MIN_PAIRS:
        return None
    starts, ends = times[firsts], times[seconds]
    moves = match({row: scan_at(row) for row in {*firsts, *seconds}}, firsts, seconds)
    turning, travel = moves.turn / (ends - starts), moves.shift / (ends - starts)

    accounts = [
        _best_delay(starts, ends, turning, travel, Totals(commands, timeout))
        for timeout in TIMEOUTS[: 1 + bool(np.any(np.diff(commands.times) > TIMEOUTS[1]))]
    ]
    return min(accounts, key=lambda account: account[0])[1]


def fit(design: Floats, measured: Numbers, scale: float) -> tuple[Numbers, Floats]:
    """Robust regression of (n,) on each of (..., n, k): its coefficients, and each row's misfit."""
    weights = np.ones(design.shape[:-1])
    for _ in range(5):
        weighted = np.swapaxes(design * weights[..., None], -1, -2)
        normal = weighted @ design + 1e-6 * np.eye(design.shape[-1])
        coefficients = np.linalg.solve(normal, weighted @ measured[:, None])
        misfits = np.abs(measured - (design @ coefficients)[..., 0]) ** 2 / scale**2
        weights = 1 / (1 + misfits)
    return coefficients[..., 0], np.log1p(misfits)


def scale_of(measured: Numbers, noise: float) -> float:
    """The misfit that is too large to be trusted: a share of the robot's usual speed."""
    return noise + 0.15 * float(np.quantile(np.abs(measured), 0.9))


class Totals:
    """The commands' integral over time."""

    def __init__(self, commands: Commands, timeout: float) -> None:
        held = np.minimum(np.diff(commands.times, append=commands.times[-1] + 1e4), timeout)
        amounts = np.nan_to_num(commands.values) * held[:, None]
        after = np.cumsum(amounts, axis=0)
        self._times = np.column_stack([commands.times, commands.times + held]).ravel()
        self._totals = np.stack([after - amounts, after], axis=1).reshape(len(self._times), -1)

    def mean(self, starts: Floats, ends: Floats) -> Floats:
        sums = [
            np.interp(ends, self._times, total) - np.interp(starts, self._times, total)
            for total in self._totals.T
        ]
        return np.stack(sums, axis=-1) / (ends - starts)[..., None]


def _pairs(times: Floats, commands: Commands) -> tuple[Ints, Ints]:
    """Scans a window apart, during or soon after a command to move, with none impossible."""
    firsts = np.unique(np.floor(times / 0.12), return_index=True)[1]
    seconds = np.searchsorted(times, times[firsts] + WINDOW).clip(max=len(times) - 1)
    starts, ends = times[firsts], times[seconds]

    def lately(flags: Bools, before: float, after: float) -> Bools:
        counts = np.append(0, np.cumsum(flags))
        since = (np.searchsorted(commands.times, starts - before) - 1).clip(0)
        return np.asarray(counts[np.searchsorted(commands.times, ends + after)] > counts[since])

    usable = (ends - starts >= WINDOW) & (ends - starts < LONGEST_WINDOW)
    # What was sent before the recording began is unknown.
    usable &= starts > commands.times[0] + DELAYS[-1]
    usable &= lately(np.abs(commands.values).sum(axis=1) > 0, DELAYS[-1] + 1, 1.0)
    usable &= ~lately(np.isnan(commands.values.sum(axis=1)), 1.0, 0.0)
    chosen = np.flatnonzero(usable)
    chosen = chosen[np.linspace(0, len(chosen) - 1, min(len(chosen), MAX_PAIRS)).astype(int)]
    return firsts[chosen], seconds[chosen]


def _best_delay(
    starts: Floats, ends: Floats, turning: Floats, travel: Points, totals: Totals
) -> tuple[float, Response]:
    sent = totals.mean(starts - DELAYS[:, None], ends - DELAYS[:, None])
    costs = np.zeros(sent.shape[:2])
    for measured, noise in zip((turning, travel), NOISE, strict=True):
        if (seen := ~np.isnan(measured)).sum() >= MIN_PAIRS:
            costs[:, seen] += fit(sent[:, seen], measured[seen], scale_of(measured[seen], noise))[1]
    whole = costs.sum(axis=1)
    # Of delays that fit alike, as when the command never changes, the usual one is taken.
    best = int(np.argmin(whole + 1e-3 * np.abs(DELAYS - 0.2)))
    delay = float(DELAYS[best])

    blocks = _blocks(starts)
    by_block = np.array([np.bincount(blocks, row) for row in costs])
    count = by_block.shape[1]
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    low, high = np.quantile(DELAYS[np.argmin(by_block @ draws.T, axis=0)], [0.05, 0.95])
    alike = np.flatnonzero(whole < 1.25 * whole[best] + 1.0)
    distinct = np.abs(DELAYS[alike] - delay).max() < 0.4 and 0 < best < len(DELAYS) - 1
    error = max(delay - low, high - delay) if distinct else np.inf

    earlier = totals.mean(starts - delay - 0.5, starts - delay)
    steady = (np.abs(earlier - sent[best]) <= 0.25 * np.abs(sent[best]) + 1e-4).all(axis=1)
    rivals = list(sent[alike[:: len(alike) // 20 + 1]])
    return whole[best], Response(starts, turning, travel, sent[best], steady, rivals, delay, error)


def _blocks(times: Floats) -> Ints:
    return np.unique(times // BLOCK, return_inverse=True)[1]
