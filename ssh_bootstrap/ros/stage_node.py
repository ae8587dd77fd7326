"""Any stage of the learner as a node, wired from its row of `WIRING`."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.agent.stage import Setup, find_method
from ssh_bootstrap.agent.wiring import WIRING
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.models import Model
from ssh_bootstrap.core.samples import Dimensions, Features, Sample
from ssh_bootstrap.ros.learner_topics import DIMENSIONS, EVENTS, board_topics
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.pacing import Ready, follows_fit, ready_topic, roll_call_topic
from ssh_bootstrap.ros.topic import EVERY, Topic

T = TypeVar("T")

PER_STEP = ("raw_sense", "features")
SEARCH_SECONDS = 0.1
# Every call into numpy or ROS gives up the interpreter, and waits this long to get it from a fit.
SWITCH_SECONDS = 0.00005


class StageNode(Node):
    """Keeps a board of its own: what it hears goes on it, and what its stage writes goes out."""

    def open(self) -> None:
        saved = self.settings.saved_model()
        self.board = saved.board() if saved else Board()
        self.method = saved.method if saved else self.settings.method or "fast"
        self.seed = saved.seed if saved else self.settings.seed
        self.steps = saved.steps if saved else 0  # the step that it expects next
        self.dimensions: Dimensions | None = None
        self._method = find_method(self.method)
        self._worker: ThreadPoolExecutor | None = None
        self.subscribe(DIMENSIONS, self._on_dimensions)
        if self.settings.real_time:
            self._worker = ThreadPoolExecutor(1, self.role)
            sys.setswitchinterval(SWITCH_SECONDS)

    def subscribe(self, topic: Topic[T], callback: Callable[[T], None]) -> None:
        """A real robot does not wait, so there a stage works on a thread of its own."""
        if not (worker := self._worker):
            super().subscribe(topic, callback)
            return

        def note_failure(work: Future[None]) -> None:
            self.failure = self.failure or (None if work.cancelled() else work.exception())

        # After a restart, the steps and events that are still on offer have been acted on.
        super().subscribe(
            topic.live() if topic.qos is EVERY else topic,
            lambda value: worker.submit(callback, value).add_done_callback(note_failure),
        )

    def settle(self) -> None:
        if self._worker:
            self._worker.shutdown(cancel_futures=True)

    def start(self, dimensions: Dimensions) -> None:
        """Make the stage and its topics, now that the robot's dimensions are known."""
        wiring, topics = WIRING[self.role], board_topics(dimensions)
        self.stage = wiring.stage(Setup(dimensions, self._method, self.seed))
        self._outputs = {name: self.advertise(topics[name]) for name in wiring.writes}
        self._published: dict[str, object] = dict.fromkeys(wiring.writes)
        self._say_ready = self.advertise(ready_topic(dimensions))

        self._inputs = wiring.inputs
        self._expected = {name: self.steps for name in wiring.inputs if name in PER_STEP}
        roll_call, makes_events = roll_call_topic(dimensions), set(EVENTS) & set(wiring.writes)
        self._call_roll = self.advertise(roll_call) if makes_events else None
        if not self._expected:
            self.subscribe(roll_call, lambda step: self._say_ready(Ready(self.role, step)))
        self.publish_changes()
        for name in self._inputs:
            self.subscribe(topics[name], partial(self._on_input, name))
        self._search = self.every(SEARCH_SECONDS, self._look_for_peers)

    def publish_changes(self) -> None:
        for name, publish in self._outputs.items():
            if (value := getattr(self.board, name)) is not self._published[name]:
                self._published[name] = value
                publish(value)

    def _on_dimensions(self, dimensions: Dimensions) -> None:
        if self.dimensions:
            return
        try:
            self.settings.saved_model(fitting=dimensions)
        except InputError as error:
            self.failure = error
        else:
            self.dimensions = dimensions
            self.start(dimensions)

    def _look_for_peers(self) -> None:
        if all(self.count_publishers(self.resolve_topic_name(name)) for name in self._inputs):
            self._search.cancel()
            self._say_ready(Ready(self.role, self.steps))

    def _on_input(self, name: str, value: object) -> None:
        # A peer repeats the models that both loaded; a stage would take a copy for a new model.
        if isinstance(value, Model) and value == getattr(self.board, name):
            return
        setattr(self.board, name, value)
        self.stage.step(self.board)
        self.publish_changes()
        if isinstance(value, Sample | Features):
            sample = value if isinstance(value, Sample) else value.sample
            self._expected[name] = sample.step + 1
            self.steps = min(self._expected.values())
            if follows_fit(self.steps, self.stage.setup.dimensions):
                self._say_ready(Ready(self.role, self.steps))
                if self._call_roll:
                    self._call_roll(self.steps)
