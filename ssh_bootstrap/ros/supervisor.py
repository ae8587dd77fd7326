"""The stage that sees all that is learned, and so also reports and saves it."""

import json
from pathlib import Path

from ssh_bootstrap.agent.board import MODELS, Progress
from ssh_bootstrap.agent.keeper import MODEL_FILE, SavedModel
from ssh_bootstrap.agent.status import status_of
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import make_folder, new_run_folder
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.report import words
from ssh_bootstrap.ros.learner_topics import CHOICES, STATUS
from ssh_bootstrap.ros.stage_node import StageNode

REPEAT_SECONDS = 1.0
TASKS = {
    "sensory": "moving at random, to find how its senses are arranged",
    "motor": "finding what its motors do",
    "control": "finding what it can steer by",
    "mapping": "exploring by its own actions, or finding itself on its map",
    "ready": "nothing is left to explore; it waits for a goal",
}


class SupervisorNode(StageNode):
    def open(self) -> None:
        super().open()
        self._folder = make_folder(Path(self.settings.out or new_run_folder())).absolute()
        self._loaded = self.settings.model_to_load()
        self._publish_status = self.advertise(STATUS)
        self._publish_choices = self.advertise(CHOICES)
        self._reported: tuple[object, ...] = ()
        self._choices = ""
        self._announced: tuple[object, ...] = ()
        self._told: set[str] = set()
        self._saved = self._milestone()
        # `ros2 topic echo` asks for a latched message only if it has already found the publisher.
        self.every(REPEAT_SECONDS, self._repeat_choices)

    def start(self, dimensions: Dimensions) -> None:
        self.get_logger().info(f"What is learned will be saved in {self._folder}")
        if self._loaded:
            self.get_logger().info(f"Carrying on from {self._loaded}")
        super().start(dimensions)

    def close(self) -> None:
        if self.board.raw_sense and self._save():
            self.get_logger().info(f"Saved {self._folder / MODEL_FILE}")

    def publish_changes(self) -> None:
        super().publish_changes()
        board = self.board
        news = (board.progress, board.activity, *(getattr(board, name) for name in MODELS))
        if where := board.located():
            news += board.map_model, where.place, where.goal, where.symmetry
        if not board.progress or news == self._reported:
            return
        self._reported = news
        self._report()
        if (turn := (board.progress.stage, board.progress.repairs)) != self._announced:
            self._announced = turn
            self._announce(board.progress)
        if (milestone := self._milestone()) != self._saved:
            self._saved = milestone
            try:
                self._save()
            except InputError as error:
                # The run is worth more than one checkpoint, and the next may succeed.
                self.get_logger().error(str(error))

    def _report(self) -> None:
        status = status_of(self.board)
        self._publish_status(json.dumps(status))
        # Short enough for `ros2 topic echo` to print whole.
        choices = json.dumps({key: status[key] for key in ("view", "action", "actions")})
        if choices != self._choices:
            self._choices = choices
            self._publish_choices(choices)

    def _repeat_choices(self) -> None:
        if self._choices:
            self._publish_choices(self._choices)

    def _announce(self, progress: Progress) -> None:
        logger = self.get_logger()
        for part in (words.repairs, words.senses, words.motors, words.control, words.places):
            for sentence in part(self.board):
                if sentence not in self._told:
                    self._told.add(sentence)
                    logger.info(sentence)
        if progress.reason:
            logger.error(f"Stuck in the {progress.reason}.")
        else:
            logger.info(f"Stage {progress.stage}: {TASKS[progress.stage]}.")

    def _milestone(self) -> tuple[object, ...]:
        """It changes when there is something new to save."""
        progress, causal = self.board.progress, self.board.views()
        counts = causal and (len(causal.views), len(causal.schemas))
        return (
            progress and progress.stage,
            self.board.knowledge().revision,
            counts,
            self.board.map(),
        )

    def _save(self) -> bool:
        """False if there is nothing to save yet."""
        if not self.dimensions:
            return False
        # A model can get here before the sample at which it was fitted does.
        steps = max(self.steps, self.board.knowledge().revision + 1)
        saved = SavedModel.of(self.board, self.dimensions, self.method, self.seed, steps)
        return bool(saved.keep_in(self._folder))
