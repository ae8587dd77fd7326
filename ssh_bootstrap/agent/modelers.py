"""The stages that keep a history and fit a model to it."""

from collections import deque
from collections.abc import Callable, Mapping

from ssh_bootstrap.agent.board import MODELS, POWER_ON, Board
from ssh_bootstrap.agent.stage import Setup, Stage, fit_interval
from ssh_bootstrap.core.models import Knowledge, Model
from ssh_bootstrap.core.samples import Episode, Experience, Sample
from ssh_bootstrap.core.threads import one_thread

MAX_EPISODES = 5000
FIRST_FIT_SECONDS = 10.0
SECOND_THOUGHTS_SECONDS = 15.0
# The next fit waits for so much more experience, and for up to thrice that if the draft is poor.
GROWTH = 0.1

Estimator = Callable[[Experience, Knowledge], Model]


class Modeler(Stage):
    """Fits whichever of its models is the first one missing, until that is settled."""

    def __init__(self, setup: Setup, estimators: Mapping[str, Estimator]) -> None:
        super().__init__(setup)
        self._estimators = estimators
        self._samples: deque[Sample] = deque(maxlen=setup.dimensions.steps(setup.method.memory))
        self._episodes: deque[Episode] = deque(maxlen=MAX_EPISODES)
        self._interval = fit_interval(setup.dimensions)
        self._step = -1
        self._episode: Episode | None = None  # the last heard
        self._due = 0  # the step for the next fit

    def step(self, board: Board) -> None:
        if board.episode is not self._episode and board.episode:
            self._episode = board.episode
            self._episodes.append(board.episode)
        sample = board.raw_sense
        if sample is None or (step := sample.step) <= self._step:
            return
        self._step = step
        self._samples.append(sample)
        if step % self._interval == 0:
            self._fit(board, step)

    def _fit(self, board: Board, step: int) -> None:
        dimensions = self.setup.dimensions
        knowledge = board.knowledge(step)
        name, parent = MODELS[knowledge.depth], knowledge.revision
        if knowledge.dynamic:
            # Only a retraction leads to another fit, and it voids all that went before it.
            self._episodes.clear()
            self._forget_before(step - self._interval)
        if name not in self._estimators:
            return
        void = board.progress.retracted[knowledge.depth] if board.progress else 0
        self._forget_before(void)
        episodes = [e for e in self._episodes if void <= e.started and e.ended < step]
        draft = board.draft(knowledge)
        scheduled = draft and draft.due is not None
        news = not scheduled and bool(episodes) and episodes[-1].ended >= step - self._interval
        if (
            len(self._samples) < dimensions.steps(FIRST_FIT_SECONDS)
            or (board.progress and board.progress.stage == "stuck")
            or (draft and step < self._due and not news)
        ):
            return
        experience = Experience.of(dimensions, self._samples, episodes)
        with one_thread():
            model = self._estimators[name](experience, knowledge)
        setattr(board, name, model.but(revision=step, parent=parent))
        growth = GROWTH * (3 - 2 * model.confidence)
        self._due = model.due or step + round(growth * len(experience))

    def _forget_before(self, step: int) -> None:
        while self._samples and self._samples[0].step < step:
            self._samples.popleft()


class SensoryModeler(Modeler):
    """A wrong layout shows only in that nothing can be built on it, so it has second thoughts."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, {"sensory_model": setup.method.sensory})

    def _fit(self, board: Board, step: int) -> None:
        super()._fit(board, step)
        dimensions, method, _ = self.setup
        knowledge = board.knowledge(step)
        if not (method.supersedes and knowledge.sensory) or knowledge.static:
            return
        waited = (step - knowledge.sensory.revision) / dimensions.steps(SECOND_THOUGHTS_SECONDS)
        progress = board.progress or POWER_ON
        # A layout that outlived a repair has proved itself.
        open_question = (
            progress.stage != "stuck" and max(progress.retracted) <= knowledge.sensory.revision
        )
        # A model that was loaded has waited long, but comes with no history.
        enough = len(self._samples) >= dimensions.steps(FIRST_FIT_SECONDS)
        if waited >= 1 and enough and step >= self._due and open_question:
            self._due = step + round(5 * GROWTH * len(self._samples))
            with one_thread():
                model = method.sensory(Experience.of(dimensions, self._samples), Knowledge())
            if model.settled and method.supersedes(model, knowledge.sensory):
                board.sensory_model = model.but(revision=step)


class MotorModeler(Modeler):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, {"motor_model": setup.method.motor})


class ActionModelLearner(Modeler):
    """It replays its history through the generators, so features are tested on all of it."""

    def __init__(self, setup: Setup) -> None:
        method = setup.method
        super().__init__(
            setup,
            {
                "static_model": lambda past, known: method.static(past, known, method.generators),
                "dynamic_model": lambda past, known: method.dynamic(past, known, method.generators),
            },
        )
