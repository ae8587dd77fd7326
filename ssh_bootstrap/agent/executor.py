"""The stage that drives: it runs one behaviour at a time, and reports each that ends."""

from typing import NamedTuple

import numpy as np

from ssh_bootstrap.agent.board import POWER_ON, Activity, Board, Progress
from ssh_bootstrap.agent.stage import Setup, Stage
from ssh_bootstrap.control.behaviors import Behavior
from ssh_bootstrap.control.policies import Policy, Tour
from ssh_bootstrap.control.probes import SELF_TEST
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.maps import MapModel, Order, Stride
from ssh_bootstrap.core.models import Knowledge, Model
from ssh_bootstrap.core.samples import Command, Episode, Features, readings_of
from ssh_bootstrap.topology.gauge import plant_at
from ssh_bootstrap.topology.surveyor import Surveyor
from ssh_bootstrap.topology.traveller import Traveller

PAUSE, RESUME = "pause", "resume"


class Run(NamedTuple):
    """A behaviour under way."""

    action: str
    behavior: Behavior
    started: int
    chained: bool
    context: list[float] | None


class BehaviorExecutor(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._rng = np.random.default_rng(setup.seed)
        self._knowledge = Knowledge()
        self._map: MapModel | None = None
        self._traveller: Traveller | None = None  # the policy, if it maps
        self._policy = self._make_policy()
        self._run: Run | None = None
        self._last: str | None = None  # the action that ended where the robot now stands
        self._draft: Model | None = None
        self._doubted: int | None = None
        self._manual = False
        self._errand = 0
        self.lockstep = False  # a step waits for the mapper, as it must in `Agent`
        self._shown_run: Run | None = None
        self._shown: tuple[object, ...] = ()

    def step(self, board: Board) -> None:
        now = board.features
        if now is None or (board.raw_motor and board.raw_motor.step >= now.sample.step):
            return
        step = now.sample.step
        self._keep_up(board, step)
        if traveller := self._traveller:
            if self._awaits(board.stride, board.order):
                return
            traveller.observe(now, self._run.behavior if self._run else None, board.order)
        progress = board.progress or POWER_ON
        if progress.stage == "stuck":
            self._run = None
        else:
            self._carry_on(board, now, progress)
            if traveller and (stride := traveller.stride) and stride.step == step:
                board.stride = stride.but(manual=True) if self._manual else stride
        run = self._run
        motor = run.behavior.output(now) if run else np.zeros(self.setup.dimensions.n_motors)
        if not run:
            self.show(board)
        elif run is not self._shown_run or run.behavior.label != self._shown[0]:
            # While it drives itself, what else it could do is found only if somebody asks.
            self._post(board, [])
        board.raw_motor = Command(step, motor)

    def _keep_up(self, board: Board, step: int) -> None:
        """Make the policy again if the models have changed, and tell it of any new draft."""
        knowledge = board.knowledge(step)
        remapped = board.map_model is not self._map and self._is_outdated(board.map())
        if knowledge != self._knowledge or remapped:
            self._knowledge = knowledge
            self._policy, self._run, self._last = self._make_policy(board.map()), None, None
        self._map = board.map_model
        draft = None if self._traveller else board.draft(knowledge)
        if draft and draft is not self._draft and draft.revision < step:
            self._draft = draft
            self._policy.advise(draft)

    def _carry_on(self, board: Board, now: Features, progress: Progress) -> None:
        """End the running behaviour if it is over, and start the next."""
        traveller, learned = self._traveller, self._knowledge.dynamic
        if progress.doubted not in (self._doubted, now.sample.step) and learned:
            self._doubted = progress.doubted
            self._start(SELF_TEST, now)
            if progress.blocked:
                self._policy.blocked()
        overruled = traveller and not self._manual and traveller.interrupts()
        if self._run and (self._run.behavior.done(now) or overruled):
            self._finish(board, self._run, now, cut_short=bool(overruled))
        # A traveller has orders to carry out when it is ready; any other has nothing to do.
        idle = self._manual or (not traveller and progress.stage == "ready")
        if not self._run and not (idle and learned):
            self._start(self._policy.choose(now, self._last), now)

    def request(self, board: Board, action: str) -> None:
        """Run an applicable action and then wait; or PAUSE at the next view, or RESUME."""
        if action not in (PAUSE, RESUME):
            offered = self.offered(board)
            if action not in offered or not board.features:
                choice = (
                    f"pick one of {', '.join(offered)}" if offered else "none can be picked now"
                )
                raise InputError(f"action '{action}' is not applicable; {choice}")
            self._start(action, board.features)
        self._manual = action != RESUME
        self.show(board)

    def _awaits(self, stride: Stride | None, order: Order | None) -> bool:
        """Whether time is simulated, and can wait for the answer to the last stride."""
        if order and order.errand != self._errand:
            self._errand, self._manual = order.errand, False
        return bool(stride and self.lockstep and not (order and order.answers >= stride.step))

    def _is_outdated(self, known: MapModel | None) -> bool:
        """Whether the map asks for another margin, or has come late with its calibration."""
        if not (known and self._traveller):
            return False
        uncalibrated = known.calibration and not self._traveller.surveyor.odometer.has_veered
        return known.gauge != self._gauge or bool(uncalibrated)

    def _make_policy(self, known: MapModel | None = None) -> Policy:
        dimensions, method, _ = self.setup
        self._traveller, self._gauge = None, known.gauge if known else None
        if self._knowledge.dynamic and method.options:
            return method.options(dimensions, self._knowledge, self._rng)
        if self._knowledge.dynamic and method.laws:
            plant = plant_at(self._gauge, self._knowledge, dimensions.period)
            image = plant.signals.model.image
            if method.maps and image and image.shape != "grid" and len(plant.sides) > 1:
                surveyor = Surveyor(plant, image, known.calibration if known else None)
                self._traveller = Traveller(plant, method.laws, self._rng, surveyor)
                return self._traveller
            return Tour(plant, method.laws, self._rng)
        return method.explorer(dimensions, self._knowledge, self._rng)

    def _start(self, action: str, now: Features) -> None:
        behavior = self._policy.begin(action, now)
        context = list(behavior.track.position) if behavior.track else None
        self._run = Run(action, behavior, now.sample.step, self._last is not None, context)
        if behavior.distinctive:
            self._last = None

    def _finish(self, board: Board, run: Run, now: Features, cut_short: bool) -> None:
        self._run = None
        if cut_short or not run.behavior.distinctive:
            return
        self._last = run.action
        board.episode = Episode(
            action=run.action,
            started=run.started,
            ended=now.sample.step,
            sense=readings_of(now.sample.sense),
            chained=run.chained,
            context=run.context,
            value=run.behavior.track.value if run.behavior.track else None,
        )

    def offered(self, board: Board) -> list[str]:
        """The actions that could be picked now. Asking changes nothing."""
        stuck = board.progress and board.progress.stage == "stuck"
        # While a picked action runs, the interface is undefined (section 7).
        busy = self._run and self._manual
        learned = self._knowledge.dynamic and board.knowledge().dynamic
        if stuck or busy or not (learned and board.features):
            return []
        return self._policy.applicable(board.features)

    def show(self, board: Board) -> None:
        """Bring the board's `activity` up to date."""
        self._post(board, self.offered(board))

    def _post(self, board: Board, actions: list[str]) -> None:
        self._shown_run = run = self._run
        behavior, action = (run.behavior.label, run.action) if run else ("idle", None)
        if (shown := (behavior, action, actions, self._manual)) != self._shown:
            self._shown = shown
            board.activity = Activity(
                behavior=behavior, action=action, actions=actions, manual=self._manual
            )
