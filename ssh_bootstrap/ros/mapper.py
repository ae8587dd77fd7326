"""The stage that maps, which also takes goals and names for places."""

import json

from ssh_bootstrap.agent.mapper import Mapper
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.maps import Goal
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.ros.learner_topics import GOAL, NAME, RESULT
from ssh_bootstrap.ros.stage_node import StageNode


class MapperNode(StageNode):
    stage: Mapper

    def start(self, dimensions: Dimensions) -> None:
        self._goal: Goal | None = None
        self._publish_result = self.advertise(RESULT)
        super().start(dimensions)
        self.subscribe(GOAL, self._on_goal)
        self.subscribe(NAME, self._on_name)

    def publish_changes(self) -> None:
        super().publish_changes()
        goal = where.goal if (where := self.board.located()) else None
        if goal is not self._goal and goal != self._goal:
            self._goal = goal
            self._say(dict(goal) if goal else {"state": "cancelled"})

    def _on_goal(self, text: str) -> None:
        try:
            self.stage.go_to(self.board, text if text.strip() else None)
        except InputError as error:
            self._say({"state": "refused", "reason": str(error)})
            return
        # Every request gets its answer, even one for the place where it already stands.
        self._goal = Goal(place=0)
        self.publish_changes()

    def _on_name(self, text: str) -> None:
        place, _, name = text.strip().partition(" ")
        try:
            self.stage.name(self.board, place, name)
        except InputError as error:
            self._say({"state": "refused", "reason": str(error)})
        self.publish_changes()

    def _say(self, result: dict[str, object]) -> None:
        text = json.dumps({key: value for key, value in result.items() if value is not None})
        self.get_logger().info(text)
        self._publish_result(text)
