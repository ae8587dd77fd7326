"""The stage that says how far learning has come, and when to give up."""

from ssh_bootstrap.agent.board import MODELS, STAGES, Board, Progress
from ssh_bootstrap.agent.stage import Setup, Stage

NO_PATH = (
    "no path could be followed; the room may be too tight, or the model may be another robot's"
)
POWER_ON = Progress()


class Supervisor(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._depth = -1
        self._since = 0  # the step of the last sign of progress

    def step(self, board: Board) -> None:
        before = board.progress or POWER_ON
        if board.raw_sense is None or before.stage == "stuck":
            return
        step, period = board.raw_sense.step, self.setup.dimensions.period
        knowledge = board.knowledge(step)
        depth = knowledge.depth
        stage = STAGES[depth]
        draft = getattr(board, MODELS[depth])
        if draft and draft.parent != knowledge.revision:
            draft = None
        done = depth - STAGES.index(stage) + (draft.confidence if draft else 0.0)
        confidence = done / STAGES.count(stage)

        doing = board.activity
        travelling = stage == "mapping" and doing and (doing.manual or doing.behavior == "follow")
        on_schedule = draft and draft.due is not None and draft.confidence > 0
        if depth != self._depth or travelling or on_schedule:
            self._depth, self._since = depth, step
        reason = None
        if (step - self._since) * period > self.setup.method.patience:
            missing = draft.missing if draft and draft.missing else NO_PATH
            stage, reason = "stuck", f"{stage} stage: {missing}"

        if not board.progress or (stage, confidence) != (before.stage, before.confidence):
            reached = before.reached | {stage: before.reached.get(stage, round(step * period, 6))}
            board.progress = Progress(
                stage=stage, reached=reached, confidence=confidence, reason=reason
            )
