"""What an experiment measures besides the usual scores, in the robot file's own numbering."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssh_bootstrap.core.models import StaticModel
from ssh_bootstrap.core.numeric import bearings_of, wrap
from ssh_bootstrap.evaluation.sweep.plan import Row, result_of
from ssh_bootstrap.evaluation.trial import Trial
from ssh_bootstrap.paper.image import scree_choice
from ssh_bootstrap.paper.notebook import Arrays, Notebook

LMIN = "s-g-im-lmin-tr-val"
PLOTTED_SENSES = (0, 24)  # the front sonar and the battery, as in figures 10 and 11
BEHAVIORS = ("wander", "home", "turn", "follow", "idle")
TRAIL_STEPS = 3000  # the most that is kept of each level of competence
MAX_POINTS = 4000


def is_paper(method: str) -> bool:
    return method.split(",")[0] == "paper"


class Observer:
    """Watches one trial."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._order: list[int] = trial.harness.order.tolist()
        self._notebook = Notebook(trial.agent) if is_paper(trial.agent.method) else None
        self._first_step = trial.agent.steps

    def record(self) -> None:
        if self._notebook:
            self._notebook.record()

    def row(self, exhibited: bool, plotted: bool) -> Row:
        """An `exhibited` row holds the arrays; a `plotted` one, the correlators' points too."""
        row = result_of(self._trial) | dict(self._from_models())
        if self._notebook:
            senses = [f"s{self._order.index(sense)}" for sense in PLOTTED_SENSES]
            arrays = self._notebook.arrays([LMIN, *senses] if exhibited and plotted else [])
            row |= dict(_from_arrays(arrays))
            if exhibited:
                arrays |= self._ground_truth()
                row["arrays"] = {name: _thinned(array).tolist() for name, array in arrays.items()}
        return row

    def _from_models(self) -> Iterator[tuple[str, object]]:
        board = self._trial.agent.board
        sensory, motor, feature, _, dynamic = knowledge = board.knowledge()
        yield "models", knowledge.depth
        if sensory:
            yield "array", sorted(self._order[channel] for channel in knowledge.arrays[0].channels)
            yield "groups", len(self._order) - sum(len(a.channels) - 1 for a in knowledge.arrays)
        if motor:
            mix = self._trial.harness.mix
            yield "primitives", [(p.kind, (mix @ p.vector).tolist()) for p in motor.primitives]
        if feature:
            yield "features", sorted(feature.features)
        if board.static_model:
            yield from self._from_static(board.static_model)
        if dynamic:
            yield "orders", [correction.order for correction in dynamic.corrections]
        if causal := board.views():
            yield "views", len(causal.views)

    def _from_static(self, model: StaticModel) -> Iterator[tuple[str, object]]:
        renamed = {f"s{channel}": f"s{sense}" for channel, sense in enumerate(self._order)}
        for key, verdict in (("constants", "constant"), ("state_variables", "state variable")):
            names = [test.feature for test in model.tests if test.verdict == verdict]
            yield key, sorted(renamed.get(name, name) for name in names)
        if model.settled and model.variable:
            array = self._trial.agent.board.knowledge().arrays[0]
            constant = bearings_of(model.variable.constant_contexts)
            nearest = np.abs(wrap(bearings_of(array.positions) - constant[:, None])).argmin(axis=1)
            yield "constant_contexts", sorted(self._order[array.channels[k]] for k in nearest)

    def _ground_truth(self) -> Arrays:
        """The wiring, and the trail at each level of competence of figure 20."""
        trial = self._trial
        moments = trial.log.moments
        *_, static, dynamic = trial.agent.board.knowledge()
        trail = np.array(
            [(m.position.real, m.position.imag, BEHAVIORS.index(m.behavior)) for m in moments]
        ).round(3)
        arrays: Arrays = {"wiring/senses": trial.harness.order, "wiring/motors": trial.harness.mix}
        arrays["trail/random"] = trail[:TRAIL_STEPS]
        if static and static.revision > self._first_step:
            arrays["trail/open_loop"] = trail[static.revision - self._first_step :][:TRAIL_STEPS]
        if dynamic:
            start = max(0, dynamic.revision - self._first_step)
            arrays["trail/closed_loop"] = trail[start:][:TRAIL_STEPS]
            arrivals = [(a.moment - start, a.view) for a in trial.log.arrivals]
            arrays["trail/views"] = np.array([a for a in arrivals if a[0] < TRAIL_STEPS])
        return arrays


def _thinned(array: NDArray[Any]) -> NDArray[Any]:
    # A prime stride does not fall in step with the ten steps of a command.
    return array[::7] if len(array) > MAX_POINTS else array


def _from_arrays(arrays: Arrays) -> Iterator[tuple[str, object]]:
    if "groups" in arrays:
        yield "groups", int(arrays["groups"].max()) + 1
    if len(arrays.get("scree", ())) > 1:
        yield "scree_choice", scree_choice(arrays["scree"])
    if len(deviations := arrays.get("deviations", np.zeros(0))) > 1:
        yield "first_over_second_deviation", float(deviations[0] / deviations[1])
    if (verdicts := arrays.get(f"verdicts/{LMIN}")) is not None:
        # The test as published, without the mend for contexts in and beside a constant one.
        yield "every_context_predictable", bool((verdicts != "unpredictable").all())
        yield (
            "unvisited_contexts",
            int(np.isnan(arrays[f"by_context/{LMIN}"]).any(axis=(0, 2)).sum()),
        )
