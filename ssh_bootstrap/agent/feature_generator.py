"""The stage that grows the tree of features and tracks them, step by step."""

import cmath

import numpy as np

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.agent.stage import Setup, Stage
from ssh_bootstrap.control.forecast import Forecast
from ssh_bootstrap.control.static import anatomy_of
from ssh_bootstrap.core.models import FeatureModel, Knowledge
from ssh_bootstrap.core.samples import Features, Sample, Track
from ssh_bootstrap.features.generators import is_val
from ssh_bootstrap.features.language import FeatureTree, Frames
from ssh_bootstrap.sensorimotor.signals import Signals


class FeatureGenerator(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._tracking: Tracking | None = None

    def step(self, board: Board) -> None:
        sample = board.raw_sense
        if sample is None or (board.features and board.features.sample.step >= sample.step):
            return
        knowledge = board.knowledge(sample.step)
        if not knowledge.motor:
            board.features = Features(sample, ())
            return
        if not (self._tracking and self._tracking.rests_on(knowledge)):
            self._tracking = Tracking(self.setup, knowledge)
        if not (knowledge.feature or board.draft(knowledge)):
            board.feature_model = FeatureModel(
                revision=sample.step,
                parent=knowledge.motor.revision,
                features={name: f.kind.value for name, f in self._tracking.tree.features.items()},
            )
        board.features = Features(sample, self._tracking.tracks(sample))


class Tracking:
    """Follows every image element until one is chosen as the state variable, then only that."""

    def __init__(self, setup: Setup, knowledge: Knowledge) -> None:
        assert knowledge.motor
        self._knowledge = knowledge
        anatomy = anatomy_of(knowledge, setup.dimensions.n_senses)
        if knowledge.static and setup.method.filtered:
            anatomy = anatomy._replace(predictor=Forecast(knowledge, setup.dimensions.period))
        self._predict = anatomy.predictor.expect
        self.tree = FeatureTree(setup.method.generators, anatomy)
        chosen = knowledge.static.variable if knowledge.static else None
        # By element, the scalar that is its value.
        self._scalars = {
            scalar.parent.name: scalar.name
            for scalar in self.tree.scalars()
            if scalar.parent and is_val(scalar)
            if not chosen or scalar.name == chosen.feature
        }

        response = np.array(knowledge.motor.response)
        # From the recent commands, newest first: the signals acting now, and those yet to act.
        shares = np.array([response, 1.0 - np.cumsum(response)])
        self._signals = np.kron(shares, Signals(knowledge.motor).decompose.T)
        self._recent = np.zeros(self._signals.shape[1])

    def rests_on(self, knowledge: Knowledge) -> bool:
        mine = self._knowledge
        return (
            knowledge.motor is mine.motor
            and knowledge.static is mine.static
            and knowledge.dynamic is mine.dynamic
        )

    def tracks(self, sample: Sample) -> tuple[Track, ...]:
        """The tracks as they will be once the commands in flight have acted."""
        step, sense, applied = sample
        self._recent = np.concatenate((applied, self._recent[: -len(applied)]))
        signals = self._signals.dot(self._recent).reshape(2, -1)
        frames = Frames(np.array((step,)), sense[None], signals[:1])
        in_flight = signals[1].tolist()
        tracks = []
        for name, (elements,) in self.tree.evaluate(self._scalars, frames).items():
            for key, (value, place) in elements.items():
                if any(in_flight):
                    value, place = self._predict(value, place, in_flight)
                tracks.append(Track(self._scalars[name], key, value, *cmath.polar(place)))
        return tuple(tracks)
