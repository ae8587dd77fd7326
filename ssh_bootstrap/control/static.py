"""The default static action model: test every generated feature, and model the best."""

from collections.abc import Sequence

import numpy as np

from ssh_bootstrap.control.feature_tests import CONSTANT, Changes, changes_of, examine
from ssh_bootstrap.core.models import FeatureTest, Knowledge, StateVariable, StaticModel
from ssh_bootstrap.core.numeric import TAU, bearings_of, on_circle, robust_fit
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.language import Anatomy, Feature, FeatureTree, Generator
from ssh_bootstrap.sensorimotor.signals import Signals

WINDOW_SECONDS = 0.5
PRECISION = np.radians(2.5)  # the standard error at which the constant contexts are known


def anatomy_of(knowledge: Knowledge, n_senses: int) -> Anatomy:
    """The arrays as best known, with a tracker that expects only what turning does."""
    assert knowledge.motor
    return Anatomy(n_senses, knowledge.arrays, Signals(knowledge.motor))


def fit_static(
    experience: Experience, knowledge: Knowledge, generators: Sequence[Generator]
) -> StaticModel:
    assert knowledge.motor
    tree = FeatureTree(generators, anatomy_of(knowledge, experience.dimensions.n_senses))
    frames = Signals(knowledge.motor).frames(experience)
    length = experience.dimensions.steps(WINDOW_SECONDS)
    traces = tree.evaluate([feature.name for feature in tree.scalars()], frames)
    changes = {name: changes_of(trace, frames, length) for name, trace in traces.items()}
    tests = [examine(name, changes[name]) for name in changes]

    # A path needs one primitive that only changes the context, and one whose effect
    # depends on it. Of such variables, the one that is most often there and best explained.
    usable = [test for test in tests if {"constant", "context"} <= set(test.effects)]
    if not usable:
        return StaticModel(
            confidence=0.0,
            tests=tests,
            missing="no generated feature responds predictably to the primitives; the robot "
            "needs a wall or obstacle that stays within range",
        )
    best = max(usable, key=lambda test: test.fit * len(set(changes[test.feature].frames)))
    variable, error = _model(tree.features[best.feature], best, changes[best.feature], length)
    confidence = min(1.0, float(PRECISION / (error + 1e-12)))
    missing = f"{best.feature} responds to the primitives, but too erratically to steer by"
    return StaticModel(
        confidence=confidence,
        missing=missing * (confidence < 1),
        tests=tests,
        variable=variable,
    )


def _model(
    feature: Feature, test: FeatureTest, changes: Changes, length: int
) -> tuple[StateVariable, float]:
    """The variable, and the standard error of the bearing of its constant contexts."""
    assert feature.array
    assert changes.turned is not None
    advance, turn = test.effects.index("context"), test.effects.index("constant")
    moving = [index for index, effect in enumerate(test.effects) if effect == "context"]
    design = changes.terms()[:, moving, 1:].reshape(len(changes.change), -1)
    coefficients, weights = robust_fit(design, changes.change, CONSTANT)
    gradient = coefficients[:2]

    residual = changes.change - design @ coefficients
    # Windows overlap, so only one in `length` is news.
    variance = length * np.average(residual**2, weights=weights)
    covariance = variance * np.linalg.inv(
        (design.T * weights) @ design + 1e-9 * np.eye(len(design.T))
    )
    error = np.sqrt(np.trace(covariance[:2, :2])) / np.linalg.norm(gradient)

    contexts = on_circle(bearings_of(feature.array.positions))
    slopes = contexts @ gradient
    scatter = np.sqrt(variance / length / np.mean(changes.signals[:, advance] ** 2))
    variable = StateVariable(
        feature=feature.name,
        polarity=-1 if feature.polarity < 0 else 1,
        advance=advance,
        turn=turn,
        contexts=contexts.tolist(),
        slopes=slopes.tolist(),
        correlations=(slopes / np.hypot(slopes, scatter + 1e-12)).tolist(),
        constant_contexts=on_circle(bearings_of(gradient) + np.array([TAU, -TAU]) / 4).tolist(),
        spin=robust_fit(changes.signals, changes.turned, CONSTANT)[0][turn],
    )
    return variable, float(error)
