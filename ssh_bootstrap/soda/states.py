"""Distinctive states and their slopes, in place of the static and dynamic action models."""

from collections.abc import Sequence

import numpy as np

from ssh_bootstrap.causal.states import States
from ssh_bootstrap.core.models import DynamicModel, Gas, Knowledge, StaticModel
from ssh_bootstrap.core.numeric import Floats, Ints
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.language import Generator
from ssh_bootstrap.sensorimotor.signals import Signals
from ssh_bootstrap.soda.gas import grow
from ssh_bootstrap.soda.stillness import has_changed

SECONDS_PER_UNIT = 10.0  # of changing senses
CHANGE_SECONDS = 0.5
SLOPE_SECONDS = 0.2
LONE_SHARE = 0.5  # the variance of all lone channels together, where an array's is 1
DECIMALS = 6


def fit_states(
    experience: Experience, knowledge: Knowledge, _: Sequence[Generator], units: int
) -> StaticModel:
    """Moments at which nothing changes are left out, or open space would draw most units."""
    dimensions = experience.dimensions
    lively = _lively(experience, knowledge, dimensions.steps(CHANGE_SECONDS))
    confidence = len(lively) / dimensions.steps(SECONDS_PER_UNIT * units)
    if confidence < 1:
        missing = "the senses seldom change; the room may be too open, or the robot held fast"
        return StaticModel(confidence=confidence, missing=missing)
    senses = experience.senses[lively]
    weights = _weights(senses, knowledge)
    found, edges = grow(senses * weights, units, np.random.default_rng(len(experience)))
    prototypes = np.divide(found, weights, out=np.zeros_like(found), where=weights > 0)
    return StaticModel(
        gas=Gas(
            weights=weights.tolist(), prototypes=prototypes.round(DECIMALS).tolist(), edges=edges
        )
    )


def fit_slopes(
    experience: Experience, knowledge: Knowledge, _: Sequence[Generator]
) -> DynamicModel:
    """Regresses the arrays' change on the primitives' signals, near each prototype."""
    assert knowledge.motor
    states, length = States.of(knowledge), experience.dimensions.steps(SLOPE_SECONDS)
    # Pushing against a wall says nothing of what a primitive does.
    starts = _lively(experience, knowledge, length)
    if len(starts) < len(states.prototypes):
        return DynamicModel(confidence=0.0, missing="the senses no longer change as it moves")
    totals = np.cumsum(Signals(knowledge.motor).frames(experience).signals, axis=0)
    signals = totals[starts + length] - totals[starts]
    before, after = experience.senses[starts], experience.senses[starts + length]
    channels = [channel for array in knowledge.arrays for channel in array.channels]
    changes = np.zeros_like(before)
    changes[:, channels] = np.nan_to_num(after - before)[:, channels]

    squares = np.array([states.distances(middle) for middle in (before + after) / 2]) ** 2
    # Heavy tails, so that a state borrows from its neighbours a primitive never tried in it.
    nearness = (1.0 + squares / (np.median(squares.min(axis=1)) + 1e-12)) ** -4.0
    slopes = [
        np.linalg.pinv(signals.T * near @ signals) @ (signals.T * near @ changes)
        for near in nearness.T
    ]
    return DynamicModel(slopes=np.round(slopes, DECIMALS).tolist())


def mismatch(sense: Floats, views: Floats, knowledge: Knowledge) -> Floats:
    """The views are the prototypes, and the nearest always matches."""
    distances = States.of(knowledge).distances(sense)
    return distances / (1.0 + distances)


def _lively(experience: Experience, knowledge: Knowledge, length: int) -> Ints:
    """The rows after which the image changes within so many steps."""
    assert knowledge.motor
    assert knowledge.motor.image
    starts, senses = experience.windows(length), experience.senses
    return starts[has_changed(knowledge.motor.image, senses[starts], senses[starts + length])]


def _weights(senses: Floats, knowledge: Knowledge) -> Floats:
    """Each array counts alike, however many elements it has. Noise and drift do not count."""
    assert knowledge.sensory
    variances = np.ma.masked_invalid(senses).var(axis=0).filled(0.0)
    weights, lone = np.zeros(len(variances)), np.ones(len(variances), dtype=bool)
    lone[knowledge.sensory.dead + knowledge.sensory.unsteady] = False
    for array in knowledge.arrays:
        lone[array.channels] = False
        weights[array.channels] = (variances[array.channels].sum() + 1e-6) ** -0.5
    # One that barely varies is not made to matter.
    weights[lone] = (LONE_SHARE / max(variances[lone].sum(), LONE_SHARE)) ** 0.5
    return weights
