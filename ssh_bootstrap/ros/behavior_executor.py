"""The stage that drives, which also takes requests for actions (section 7)."""

from std_msgs.msg import Empty

from ssh_bootstrap.agent.executor import BehaviorExecutor
from ssh_bootstrap.agent.stage import fit_interval
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.ros.learner_topics import ACTION, ANSWER, HEARTBEAT
from ssh_bootstrap.ros.stage_node import StageNode


class BehaviorExecutorNode(StageNode):
    stage: BehaviorExecutor

    def start(self, dimensions: Dimensions) -> None:
        super().start(dimensions)
        self.stage.lockstep = not self.settings.real_time
        self._answer = self.advertise(ANSWER)
        self.subscribe(ACTION, self._on_action)
        if self.settings.real_time:
            beat = self.advertise(HEARTBEAT)
            self.every(dimensions.period, lambda: beat(Empty()))

    def publish_changes(self) -> None:
        """Somebody may be picking actions, so those on offer are kept under a second old."""
        board, interval = self.board, fit_interval(self.stage.setup.dimensions)
        begun = board.activity is not self._published["activity"]
        if begun or (board.raw_motor and board.raw_motor.step % interval == 0):
            self.stage.show(board)
        super().publish_changes()

    def _on_action(self, action: str) -> None:
        try:
            self.stage.request(self.board, action)
        except InputError as error:
            answer = f"refused: {error}"
        else:
            answer = f"accepted: {action}"
        self.publish_changes()
        self.get_logger().info(answer)
        self._answer(answer)
