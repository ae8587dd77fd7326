"""Tells when a source has fallen silent, by its own measured rate."""

import math
from collections import deque
from statistics import fmean

PATIENCE = 2.4  # periods: one lost message is forgiven, and zero is out before the third is due
INTERVALS = 20
FEWEST = 4


class Watchdog:
    """Times are seconds on a steady clock, at which messages arrived; stamps are not trusted."""

    def __init__(self, expected: float | None = None) -> None:
        self.period = expected  # until enough has been heard to measure it
        self.last = -math.inf
        self._intervals: deque[float] = deque(maxlen=INTERVALS)

    def feed(self, now: float) -> None:
        if -math.inf < self.last < now:
            self._intervals.append(now - self.last)
        self.last = now
        if len(self._intervals) >= FEWEST:
            # A mean, as messages can come in bursts, but one that an outage cannot stretch.
            longest = sorted(self._intervals)[len(self._intervals) * 3 // 4 - 1]
            self.period = fmean([min(interval, longest) for interval in self._intervals])

    def is_fresh(self, now: float) -> bool:
        return self.period is not None and now - self.last <= PATIENCE * self.period
