"""Shares and medians, with their confidence intervals."""

import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scipy.stats import binom, binomtest


class Estimate(NamedTuple):
    """With its 95% confidence interval."""

    value: float
    low: float
    high: float


def share(successes: Sequence[bool]) -> Estimate:
    """With Wilson's interval."""
    test = binomtest(sum(successes), len(successes))
    return Estimate(*map(float, (test.statistic, *test.proportion_ci(method="wilson"))))


def median(values: Iterable[float | None]) -> Estimate | None:
    """With the order-statistic interval, which is the whole range below six values."""
    ordered = sorted(value for value in values if value is not None)
    if not ordered:
        return None
    outside = max(0, int(binom.ppf(0.025, len(ordered), 0.5)) - 1)
    return Estimate(statistics.median(ordered), ordered[outside], ordered[-1 - outside])
