"""The stage that says how far learning has come, when to go back, and when to give up."""

from collections.abc import Callable

from ssh_bootstrap.agent.board import POWER_ON, STAGES, Board, Repair
from ssh_bootstrap.agent.stage import Setup, Stage, fit_interval
from ssh_bootstrap.agent.watch import Watch
from ssh_bootstrap.core.models import CausalModel, Knowledge

NO_PATH = (
    "no path could be followed; the room may be too tight, or the model may be another robot's"
)


class Supervisor(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._watch = Watch(setup)
        self._step = -1
        self._interval = fit_interval(setup.dimensions)
        self._news: tuple[object, ...] = ()  # what cannot wait for the next interval
        self._depth = -1  # the furthest that learning has come
        self._since = 0  # the step of the last sign of progress
        self._measured: tuple[CausalModel | None, float] = None, 0.0

    def step(self, board: Board) -> None:
        sample, before = board.raw_sense, board.progress or POWER_ON
        if sample is None or sample.step <= self._step or before.stage == "stuck":
            return
        self._step = step = sample.step
        knowledge, where = board.knowledge(step), board.whereabouts
        news = knowledge, board.causal_model, where and (where.explored >= 1, where.trouble)
        if news != self._news or step % self._interval == 0:
            self._news = news
            self._assess(board, step, knowledge)

        doubt, fault = self._watch.look(sample, knowledge, board.activity)
        if fault:
            self.retract(board, step, *fault)
        elif doubt:
            board.progress = (board.progress or before).but(
                doubted=step, blocked=doubt == "blocked"
            )

    def _assess(self, board: Board, step: int, knowledge: Knowledge) -> None:
        before = board.progress or POWER_ON
        depth, draft, doing = knowledge.depth, board.draft(knowledge), board.activity
        stage = STAGES[depth]
        done = depth - STAGES.index(stage) + (draft.confidence if draft else 0.0)
        confidence = done / STAGES.count(stage)

        where = board.located()
        if stage == "mapping":
            confidence = where.explored if where else float(before.stage == "ready")
            if confidence < 1 and (explored := self.setup.method.explored):
                confidence = max(confidence, self._explored(board.views(), explored))
            stage = "ready" if confidence >= 1 else stage

        travelling = stage == "mapping" and doing and (doing.manual or doing.behavior == "follow")
        travelling = travelling or stage == "ready" or bool(where and where.goal)
        # A method's own actions always end, and each brings `explored` nearer to 1.
        travelling = travelling or (stage == "mapping" and bool(self.setup.method.explored))
        on_schedule = draft and draft.due is not None and draft.confidence > 0
        if depth > self._depth or travelling or on_schedule:
            self._depth, self._since = max(depth, self._depth), step
        reason = None
        if stage == "mapping" and where and where.trouble:
            stage, reason = "stuck", f"{stage} stage: {where.trouble}"
        elif step > self._since and self._seconds(step - self._since) > self.setup.method.patience:
            missing = draft.missing if draft and draft.missing else NO_PATH
            stage, reason = "stuck", f"{stage} stage: {missing}"
        if not board.progress or (stage, confidence) != (before.stage, before.confidence):
            reached = before.reached | {stage: before.reached.get(stage, self._seconds(step))}
            board.progress = before.but(
                stage=stage, reached=reached, confidence=confidence, reason=reason
            )

    def retract(self, board: Board, step: int, depth: int, cause: str) -> None:
        """Void the model at this depth and all above it, with the experience that led to them."""
        before = board.progress or POWER_ON
        stage = STAGES[min(depth, board.knowledge().depth)]
        self._depth, self._since, self._news = -1, step, ()
        board.progress = before.but(
            stage=stage,
            confidence=0.0,
            reason=None,
            retracted=before.retracted[:depth] + [step] * (len(before.retracted) - depth),
            repairs=[
                *before.repairs,
                Repair(seconds=self._seconds(step), stage=stage, cause=cause),
            ],
        )

    def _explored(
        self, causal: CausalModel | None, measure: Callable[[CausalModel], float]
    ) -> float:
        if causal is not self._measured[0]:
            self._measured = causal, measure(causal) if causal else 0.0
        return self._measured[1]

    def _seconds(self, steps: int) -> float:
        return round(steps * self.setup.dimensions.period, 6)
