"""Tests one scalar feature: how much of its change do the primitives explain (section 4.2)?"""

from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.models import FeatureTest, Verdict
from ssh_bootstrap.core.numeric import Floats, Ints, bearings_of, on_circle, robust_fit, wrap
from ssh_bootstrap.features.language import Frames, Trace

MIN_WINDOWS = 30
PREDICTABLE = 0.5  # the share of change that a model must explain
NEGLIGIBLE = 0.3  # an effect below this share of the largest is none
CONSTANT = 1e-4  # a smaller change a step is none


class Changes(NamedTuple):
    """What happened to a feature over short windows, per step."""

    frames: Ints  # where each window starts
    value: Floats  # in the middle of the window
    change: Floats
    signals: Floats  # (windows, primitives)
    bearing: Floats | None = None  # of its context, in the middle
    turned: Floats | None = None  # the change in that bearing

    def terms(self) -> Floats:
        """(windows, primitives, k): each signal, alone and times the context's coordinates."""
        context = np.ones((len(self.change), 1))
        if self.bearing is not None:
            context = np.hstack([context, on_circle(self.bearing)])
        return self.signals[:, :, None] * context[:, None, :]


def changes_of(trace: Trace, frames: Frames, length: int) -> Changes:
    """Every window of `length` steps through which one track lasts, with no gap in the data."""
    order = np.lexsort((trace.frames, trace.ids))
    first, last = order[:-length], order[length:]
    steps = frames.steps[trace.frames]
    whole = (trace.ids[first] == trace.ids[last]) & (steps[last] - steps[first] == length)
    first, last = first[whole], last[whole]
    totals = np.cumsum(frames.signals, axis=0)
    changes = Changes(
        trace.frames[first],
        (trace.values[first] + trace.values[last]) / 2,
        (trace.values[last] - trace.values[first]) / length,
        (totals[trace.frames[last]] - totals[trace.frames[first]]) / length,
    )
    if trace.positions is None:
        return changes
    bearings = bearings_of(trace.positions)
    turned = wrap(bearings[last] - bearings[first])
    return changes._replace(bearing=bearings[first] + turned / 2, turned=turned / length)


def explained(change: Floats, residual: Floats) -> float:
    """Like R², but on upper quartiles, so that bumps and edges do not decide it."""
    before, after = np.quantile(np.abs([change, residual]), 0.75, axis=1)
    return float(max(0.0, 1.0 - (after / before) ** 2)) if before > 0 else 0.0


def examine(name: str, changes: Changes) -> FeatureTest:
    """The three steps of section 4.2: with no action, by action, by action and context."""
    change = changes.change
    if len(change) < MIN_WINDOWS:
        return FeatureTest(feature=name, verdict="unpredictable")
    if change.std() < CONSTANT:
        steady = abs(change.mean()) < CONSTANT
        return FeatureTest(feature=name, verdict="constant" if steady else "drifting")

    terms = changes.terms()
    design = terms.reshape(len(change), -1)
    coefficients, _ = robust_fit(design, change, CONSTANT)
    fit = explained(change, change - design @ coefficients)
    if fit < PREDICTABLE:
        return FeatureTest(feature=name, verdict="unpredictable", fit=fit)
    by_primitive = coefficients.reshape(terms.shape[1:])
    negligible = NEGLIGIBLE * float(np.linalg.norm(by_primitive, axis=1).max())
    effects = [_effect(row, negligible) for row in by_primitive]
    return FeatureTest(feature=name, verdict="state variable", effects=effects, fit=fit)


def _effect(coefficients: Floats, negligible: float) -> Verdict:
    if np.linalg.norm(coefficients[1:]) > negligible:
        return "context"
    if abs(coefficients[0]) > negligible:
        return "increasing" if coefficients[0] > 0 else "decreasing"
    return "constant"
