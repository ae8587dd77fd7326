"""The static action model, in its three steps (section 4.2)."""

from collections.abc import Iterator, Sequence

import numpy as np

from ssh_bootstrap.control.static import anatomy_of
from ssh_bootstrap.core.models import (
    FeatureTest,
    Knowledge,
    StateVariable,
    StaticModel,
    Verdict,
)
from ssh_bootstrap.core.numeric import Bools, Floats, Ints, bearings_of, wrap
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.generators import is_val
from ssh_bootstrap.features.language import Feature, FeatureTree, Generator, Trace
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.correlator import Correlator, excursions_of
from ssh_bootstrap.paper.motion import nearest_vector
from ssh_bootstrap.sensorimotor.signals import Signals


class Study:
    """One scalar feature's points, each with the primitive that ran and the context."""

    def __init__(
        self, feature: Feature, trace: Trace, experience: Experience, primitives: Floats
    ) -> None:
        self.feature, self._trace, self._count = feature, trace, len(primitives)
        changed = np.diff(experience.applied, axis=0, prepend=0.0).any(axis=1)
        self._points = points = excursions_of(trace, experience.steps, np.cumsum(changed))
        self.elapsed, self.change = points.elapsed, points.change

        applied = experience.applied[trace.frames[points.entries]]
        signed = nearest_vector(applied, np.vstack([primitives, -primitives]))
        self.primitive = np.where(signed < 0, -1, signed % len(primitives))
        self.effort = np.einsum("ij,ij->i", applied, primitives[self.primitive]) * self.elapsed

        self.contexts: Floats = np.zeros((0, 2))
        self.context: Ints = np.full(len(applied), -1)
        if feature.array and trace.positions is not None:
            self.contexts = np.array(feature.array.positions)
            self.context = nearest_context(trace.positions[points.origins], self.contexts)

    def alone(self) -> Correlator:
        """Section 4.2.1."""
        return Correlator.of(self.elapsed, self.change)

    def by_action(self, primitive: int) -> Correlator:
        """Section 4.2.2."""
        return self._among(self.primitive == primitive)

    def by_context(self, primitive: int) -> list[Correlator]:
        """Section 4.2.3. Only the value of an image element has contexts."""
        running = self.primitive == primitive
        return [self._among(running & (self.context == k)) for k in range(len(self.contexts))]

    def spin(self, primitive: int) -> float:
        """How fast a primitive carries the context round the image."""
        assert self._trace.positions is not None
        bearings, running = bearings_of(self._trace.positions), self.primitive == primitive
        moved = wrap(bearings[self._points.entries] - bearings[self._points.origins])
        # Later in a fast turn, it may have gone more than half way round.
        early = running & (self.elapsed <= 3)
        return Correlator.of(self.effort[early], moved[early]).slope

    def test(self, constants: Constants) -> FeatureTest:
        name, alone = self.feature.name, self.alone()
        verdict = alone.verdict(constants.constant, constants.correlation)
        if verdict == "constant":
            return FeatureTest(feature=name, verdict="constant")
        if verdict != "unpredictable":
            return FeatureTest(feature=name, verdict="drifting")
        effects = [self._effect(primitive, constants) for primitive in range(self._count)]
        controllable = "unpredictable" not in effects and set(effects) != {"constant"}
        return FeatureTest(
            feature=name,
            verdict="state variable" if controllable else "unpredictable",
            effects=effects,
        )

    def verdicts(self, correlators: Sequence[Correlator], constants: Constants) -> list[Verdict]:
        """Under one action, a feature is constant if it changes much less than it does overall."""
        limit = constants.unaffected * self.alone().gamma
        return [correlator.verdict(limit, constants.correlation) for correlator in correlators]

    def _effect(self, primitive: int, constants: Constants) -> Verdict:
        (verdict,) = self.verdicts([self.by_action(primitive)], constants)
        if verdict != "unpredictable" or not (correlators := self.by_context(primitive)):
            return verdict
        predictable = np.array(self.verdicts(correlators, constants)) != "unpredictable"
        slopes = np.array([correlator.slope for correlator in correlators])
        # In and beside a constant context, the effect may be too large for the constant test and
        # too small for the correlation test.
        excused = np.add.outer(constant_contexts(slopes), [-1, 0, 1]) % len(slopes)
        predictable[excused] = ~np.isnan(slopes[excused])
        return "context" if predictable.all() else "unpredictable"

    def _among(self, chosen: Bools) -> Correlator:
        return Correlator.of(self.effort[chosen], self.change[chosen])


def nearest_context(positions: Floats, contexts: Floats) -> Ints:
    return np.asarray(np.linalg.norm(positions[:, None] - contexts, axis=2).argmin(axis=1))


def studies(
    experience: Experience, knowledge: Knowledge, generators: Sequence[Generator]
) -> Iterator[Study]:
    """One for each leaf of the tree of features."""
    assert knowledge.motor
    signals = Signals(knowledge.motor)
    tree = FeatureTree(generators, anatomy_of(knowledge, experience.dimensions.n_senses))
    traces = tree.evaluate([leaf.name for leaf in tree.scalars()], signals.frames(experience))
    for name, trace in traces.items():
        yield Study(tree.features[name], trace, experience, signals.vectors)


def constant_contexts(slopes: Floats) -> Ints:
    """Round a ring, at each change of the slope's sign, the context nearer to zero."""
    before = np.flatnonzero(slopes * np.roll(slopes, -1) <= 0)
    after = (before + 1) % len(slopes)
    return np.unique(np.where(np.abs(slopes[before]) <= np.abs(slopes[after]), before, after))


def fit_static(
    experience: Experience,
    knowledge: Knowledge,
    generators: Sequence[Generator],
    constants: Constants,
) -> StaticModel:
    tests, variable = [], None
    for study in studies(experience, knowledge, generators):
        tests.append(test := study.test(constants))
        variable = variable or (_variable(study, test) if is_val(study.feature) else None)
    if variable:
        return StaticModel(tests=tests, variable=variable)
    return StaticModel(
        confidence=0.0,
        tests=tests,
        missing="no generated feature is a local state variable that defines a path, predictable "
        "for every primitive in every context; lengthen the schedule, or use the default method",
    )


def _variable(study: Study, test: FeatureTest) -> StateVariable | None:
    """A path needs one primitive that only changes the context, and one that depends on it."""
    if test.verdict != "state variable" or not {"constant", "context"} <= set(test.effects):
        return None
    advance, turn = test.effects.index("context"), test.effects.index("constant")
    slopes, correlations, _ = np.array(study.by_context(advance)).T
    contexts, constant = study.contexts, constant_contexts(slopes)
    spin = np.nan_to_num(study.spin(turn))
    if not (len(constant) and slopes.any() and spin):
        return None
    return StateVariable(
        feature=test.feature,
        polarity=-1 if study.feature.polarity < 0 else 1,
        advance=advance,
        turn=turn,
        contexts=contexts.tolist(),
        slopes=slopes.tolist(),
        correlations=correlations.tolist(),
        constant_contexts=contexts[constant].tolist(),
        spin=spin,
    )
