"""The default static action model: test every generated feature, and model the best."""

from collections.abc import Sequence

import numpy as np

from ssh_bootstrap.control.changes import CONSTANT, WINDOW_SECONDS, Changes, changes_of
from ssh_bootstrap.control.feature_tests import Finding, examine, explained
from ssh_bootstrap.control.gain import fit_gain
from ssh_bootstrap.core.models import Knowledge, MotorModel, StateVariable, StaticModel
from ssh_bootstrap.core.numeric import TAU, Floats, bearings_of, on_circle, robust_fit, wrap
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.generators import is_val
from ssh_bootstrap.features.language import Anatomy, Feature, FeatureTree, Generator, Trace
from ssh_bootstrap.sensorimotor.signals import Signals

# The standard error at which the constant contexts are known. As with the primitives, a poor
# sensor is allowed more as experience grows; following corrects the rest.
PRECISION = np.radians([3.5, 8.0])
PRECISION_SECONDS = (120.0, 300.0)
CONTEXTS = 24
BLIND = TAU / 11  # a wall cannot be followed so far from any element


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
    changes = {
        name: changes_of(trace, frames, length, tree.features[name].polarity)
        for name, trace in traces.items()
    }
    findings = {name: examine(name, changes[name]) for name in changes}
    tests = [finding.test for finding in findings.values()]

    # A path needs a translation whose effect depends on the context, which turning changes. Turning
    # may have an effect too, on a sensor that is off the axle.
    kinds = [primitive.kind for primitive in knowledge.motor.primitives]
    roles = kinds.index("translate"), kinds.index("rotate")
    # The whole image tells this better than a track, which lingers on elements and leaps the gaps.
    spin = knowledge.motor.primitives[roles[1]].spin
    candidates = [
        _model(tree.features[name], traces[name], finding, changes[name], length, roles, spin)
        for name, finding in findings.items()
        # Only in the array that showed the motion is it known which way things go.
        if tree.features[name].array is knowledge.motor.image
        and is_val(tree.features[name])
        and finding.test.effects
        and finding.test.effects[roles[0]] == "context"
    ]
    candidates = [found for found in candidates if _is_near(found[1], knowledge.motor)]
    if not candidates:
        return StaticModel(
            confidence=0.0,
            tests=tests,
            missing="no generated feature responds predictably to the primitives; the robot "
            "needs a wall or obstacle that stays within range",
        )
    _, variable, error = max(candidates, key=lambda candidate: candidate[0])
    seconds = len(experience) * experience.dimensions.period
    wanted = np.interp(seconds, PRECISION_SECONDS, PRECISION)
    confidence = min(1.0, float(wanted / (error + 1e-12)))
    missing = f"{variable.feature} responds to the primitives, but too erratically to steer by"
    return StaticModel(
        confidence=confidence, missing=missing * (confidence < 1), tests=tests, variable=variable
    )


def _is_near(variable: StateVariable, motor: MotorModel) -> bool:
    """A variable that grows more extreme as the robot heads for it is about something near."""
    heading = motor.primitives[variable.advance].heading
    if heading is None:
        return True
    ahead = np.dot(variable.slopes, np.array(variable.contexts) @ heading)
    return bool(variable.polarity * ahead < 0)


def _in_sight(sides: Floats, feature: Feature) -> Floats:
    """Only one of the two, if the other lies in a wide gap between elements."""
    assert feature.array
    apart = np.abs(wrap(sides[:, None] - bearings_of(feature.array.positions))).min(axis=1)
    seen = apart < BLIND
    return sides[seen] if seen.any() and feature.array.shape != "grid" else sides


def _model(
    feature: Feature,
    trace: Trace,
    finding: Finding,
    changes: Changes,
    length: int,
    roles: tuple[int, int],
    spin: float,
) -> tuple[float, StateVariable, float]:
    """Its merit, the variable, and the standard error of its constant contexts' bearing.

    The best variable is the one most often there, whose value and context are best predicted.
    """
    assert finding.gains is not None
    assert trace.positions is not None
    assert changes.turned is not None
    effects = finding.test.effects
    advance, turn = roles
    moving = [
        advance,
        *(i for i, effect in enumerate(effects) if effect == "context" and i != advance),
    ]
    terms = changes.terms[:, moving, 1:].reshape(len(changes.change), -1)
    design = terms * finding.gains[:, None]
    coefficients, weights = robust_fit(design, changes.change, CONSTANT)
    gradient = coefficients[:2]

    scatter = np.average((changes.change - design @ coefficients) ** 2, weights=weights)
    information = (design.T * weights) @ design + 1e-12 * np.eye(len(coefficients))
    # Windows overlap, so only one in `length` is news.
    variance = length * scatter * np.trace(np.linalg.inv(information)[:2, :2])
    spins, _ = robust_fit(changes.signals, changes.turned, CONSTANT)
    steering = explained(changes.turned, changes.turned - changes.signals @ spins)

    radius = np.median(np.linalg.norm(trace.positions, axis=1))
    contexts = radius * on_circle(np.linspace(0, TAU, CONTEXTS, endpoint=False))
    slopes = contexts @ gradient
    blur = np.sqrt(scatter / np.mean(changes.signals[:, advance] ** 2)) + 1e-12
    sides = bearings_of(gradient) + np.array([TAU, -TAU]) / 4
    sides = _in_sight(sides, feature)
    variable = StateVariable(
        feature=feature.name,
        polarity=-1 if feature.polarity < 0 else 1,
        advance=advance,
        turn=turn,
        contexts=contexts.tolist(),
        slopes=slopes.tolist(),
        correlations=(slopes / np.hypot(slopes, blur)).tolist(),
        constant_contexts=(radius * on_circle(sides)).tolist(),
        spin=spin,
        gain=fit_gain(changes.value, changes.change, terms @ coefficients),
    )
    merit = (finding.test.fit * steering) ** 2 * len(set(changes.frames))
    return merit, variable, float(np.sqrt(variance) / np.linalg.norm(gradient))
