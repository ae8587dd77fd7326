"""Tests one scalar feature: how much of its change do the primitives explain (section 4.2)?"""

from typing import NamedTuple

import numpy as np

from ssh_bootstrap.control.changes import CONSTANT, Changes
from ssh_bootstrap.control.gain import fit_gain
from ssh_bootstrap.core.models import FeatureTest, Verdict
from ssh_bootstrap.core.numeric import Floats, robust_fit, weighted_fit

MIN_WINDOWS = 30
PREDICTABLE = 0.4  # the share of change that a model must explain
OUTRUNS = 1.2
LEAST_FIXED = 0.5  # of the windows
NEGLIGIBLE = 0.35  # an effect below this share of the largest is none


class Finding(NamedTuple):
    test: FeatureTest
    gains: Floats | None = None  # of a state variable, in each window


def examine(name: str, changes: Changes) -> Finding:
    """The three steps of section 4.2: with no action, by action, by action and context."""
    change = changes.change
    if len(change) < MIN_WINDOWS:
        return Finding(FeatureTest(feature=name, verdict="unpredictable"))
    if change.std() < CONSTANT:
        steady = abs(change.mean()) < CONSTANT
        return Finding(FeatureTest(feature=name, verdict="constant" if steady else "drifting"))

    terms = changes.terms
    design = terms.reshape(len(change), -1)
    gains = np.ones(len(change))
    if changes.turned is None:
        coefficients = weighted_fit(design, change, gains)
    else:
        gain = fit_gain(changes.value, change, design @ robust_fit(design, change, CONSTANT)[0])
        gains = np.interp(changes.value, gain.values, gain.gains)
        coefficients, _ = robust_fit(design * gains[:, None], change, CONSTANT)
    predicted = gains * (design @ coefficients)
    fit = explained(change, change - predicted)
    # A tracked thing that outruns any motion of the robot is somebody walking by.
    fixed = np.abs(change) <= OUTRUNS * np.quantile(np.abs(predicted), 0.95)
    if changes.turned is not None and fixed.mean() > LEAST_FIXED:
        fit = max(fit, explained(change[fixed], (change - predicted)[fixed]))
    if fit < PREDICTABLE:
        return Finding(FeatureTest(feature=name, verdict="unpredictable", fit=fit))

    sizes = np.sqrt((terms**2).mean(axis=0))
    by_primitive = coefficients.reshape(sizes.shape) * sizes / sizes[:, :1]
    negligible = NEGLIGIBLE * float(np.linalg.norm(by_primitive, axis=1).max())
    effects = [_effect(row, negligible) for row in by_primitive]
    return Finding(
        FeatureTest(feature=name, verdict="state variable", effects=effects, fit=fit), gains
    )


def explained(change: Floats, residual: Floats) -> float:
    """Like R², but with the largest tenth clipped, so that bumps and edges do not decide it."""
    sizes = np.abs([change, residual])
    before, after = (np.minimum(sizes, np.quantile(sizes[0], 0.9)) ** 2).mean(axis=1)
    return float(max(0.0, 1.0 - after / before)) if before > CONSTANT**2 else 0.0


def _effect(coefficients: Floats, negligible: float) -> Verdict:
    if np.linalg.norm(coefficients[1:]) > negligible:
        return "context"
    if abs(coefficients[0]) > negligible:
        return "increasing" if coefficients[0] > 0 else "decreasing"
    return "constant"
