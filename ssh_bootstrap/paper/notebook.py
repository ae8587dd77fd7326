"""The paper's intermediate results, as arrays. docs/paper.md gives their names and shapes."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.agent.stage import find_method, settings_of
from ssh_bootstrap.core.models import Knowledge, Model
from ssh_bootstrap.core.samples import Episode, Experience, Sample
from ssh_bootstrap.paper import dynamic, groups, image, motion, primitives, static
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.schedule import between
from ssh_bootstrap.sensorimotor.scaling import metric_scaling

Arrays = dict[str, NDArray[Any]]


class Notebook:
    """Keeps all that an agent of the `paper` method experiences, to work its fits out again."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._constants = settings_of(agent.method, Constants)
        self._generators = find_method(agent.method).generators
        self._samples: list[Sample] = []
        self._episodes: dict[int, Episode] = {}

    def record(self) -> None:
        """Call after each step of the agent."""
        board = self._agent.board
        if board.raw_sense:
            self._samples.append(board.raw_sense)
        if board.episode:
            self._episodes[board.episode.ended] = board.episode

    def arrays(self, plotted: Collection[str] = ()) -> Arrays:
        """What lay behind each model's last fit, settled or not, if that was recorded.

        For the `plotted` features, it includes every point that their correlators were given.
        """
        if not self._samples:
            return {}
        board, known = self._agent.board, self._agent.board.knowledge()
        history = Experience.of(self._agent.dimensions, self._samples, [*self._episodes.values()])

        def behind(model: Model | None) -> Experience | None:
            return between(history, model.parent, model.revision) if model else None

        arrays: Arrays = {}
        if own := behind(board.sensory_model):
            arrays |= self._sensory(own)
        if own := behind(board.motor_model):
            arrays |= self._motor(own, known)
        if own := behind(board.static_model):
            arrays |= self._static(own, known, plotted)
        if own := behind(board.dynamic_model):
            arrays |= self._dynamic(own, known)
        return arrays

    def _sensory(self, experience: Experience) -> Arrays:
        values = groups.readings(experience)
        classes = groups.groups(values, self._constants)
        labels = np.zeros(values.shape[1], dtype=int)
        for label, members in enumerate(classes):
            labels[members] = label
        distances = groups.d1(values[:, classes[0]])
        scaled, variances = metric_scaling(distances)
        return {
            "d1": groups.d1(values),
            "d2": groups.d2(values, self._constants.bins),
            "groups": labels,
            "scree": variances,
            "scaled": scaled,
            "relaxed": image.relax(scaled[:, : image.DIMENSIONS], distances),
        }

    def _motor(self, experience: Experience, known: Knowledge) -> Arrays:
        array, constants = known.arrays[0], self._constants
        vectors = motion.representative_vectors(experience.dimensions.n_motors, constants.vectors)
        fields = motion.average_motion_fields(experience, array, vectors, constants)
        eigenvectors, deviations = primitives.principal_components(fields)
        return {
            "channels": np.array(array.channels),
            "positions": np.array(array.positions),
            "vectors": vectors,
            "fields": fields,
            "eigenvectors": eigenvectors,
            "deviations": deviations,
            "matches": np.array([primitives.cosines(axis, fields) for axis in eigenvectors]),
        }

    def _static(self, experience: Experience, known: Knowledge, plotted: Collection[str]) -> Arrays:
        assert known.motor
        actions, arrays = range(len(known.motor.primitives)), {}
        for study in static.studies(experience, known, self._generators):
            name = study.feature.name
            arrays[f"alone/{name}"] = np.array(study.alone())
            arrays[f"by_action/{name}"] = np.array([study.by_action(j) for j in actions])
            if len(study.contexts):
                correlators = [study.by_context(j) for j in actions]
                verdicts = [study.verdicts(row, self._constants) for row in correlators]
                arrays[f"by_context/{name}"] = np.array(correlators)
                arrays[f"verdicts/{name}"] = np.array(verdicts)
            if name in plotted:
                arrays[f"points/{name}"] = np.column_stack(
                    [study.elapsed, study.effort, study.change, study.primitive, study.context]
                )
        return arrays

    def _dynamic(self, experience: Experience, known: Knowledge) -> Arrays:
        sides = dynamic.regressor_points(experience, known, self._generators, self._constants)
        return {
            "regressors": np.array([dynamic.regressors(points) for points in sides]),
            **{f"path/{side}": points.T for side, points in enumerate(sides)},
        }
