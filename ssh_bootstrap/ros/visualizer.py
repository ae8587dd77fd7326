"""Draws the room and the learner for RViz. Nothing waits for it, and nothing learns from it."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

from visualization_msgs.msg import Marker, MarkerArray

from ssh_bootstrap.agent.board import MODELS, Activity, Board, Progress
from ssh_bootstrap.core.models import CausalModel
from ssh_bootstrap.ros.base_topics import Pose, odom_topic
from ssh_bootstrap.ros.learner_topics import board_topics
from ssh_bootstrap.ros.markers import panel, room
from ssh_bootstrap.ros.markers.shapes import picture
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.sensor_topics import Reading, sensor_topics
from ssh_bootstrap.ros.topic import EVERY, LATEST
from ssh_bootstrap.sim.simulator import Simulator

FRAME_SECONDS = 0.05

# Each layer is a topic, markers/<layer>, and is drawn again when one of these has news.
LAYERS = {
    "room": (),
    "robot": ("odom",),
    "trail": ("odom",),
    "views": ("causal_model",),
    "stage": ("progress", "activity"),
    "models": ("sensory_model", "motor_model"),
    "tracks": ("features",),
}


class Visualizer(Node):
    def open(self) -> None:
        scene = Simulator.from_files(self.settings.world, self.settings.robot, self.settings.seed)
        self._robot, self._walls = scene.robot, scene.walls
        self._corner = panel.corner_beside(self._walls)
        self._board = Board()
        self._poses: deque[Pose] = deque(maxlen=EVERY.depth)
        self._scans: dict[int, Reading] = {}  # by the sensor's place in the robot file
        self._trail = room.Trail()
        self._places: dict[int, Pose] = {}  # by view, the latest last
        self._stale = set(LAYERS)

        self._publishers_by_layer = {
            layer: self.create_publisher(MarkerArray, f"markers/{layer}", LATEST)
            for layer in LAYERS
        }
        topics = board_topics(self._robot.dimensions())
        for name in (*MODELS, "progress", "activity", "episode"):
            self.subscribe(topics[name], partial(self._on_board, name))
        self.subscribe(odom_topic(self._robot), self._on_pose)
        self._watched = False
        self.every(FRAME_SECONDS, self._draw)

    def _on_first_watcher(self) -> None:
        """These come every step and leave no trace, so a headless run is spared their cost."""
        self._watched = True
        features = board_topics(self._robot.dimensions())["features"]
        self.subscribe(features, partial(self._on_board, "features"))
        for index, topic in enumerate(sensor_topics(self._robot)):
            if self._robot.sensors[index].ranges:
                self.subscribe(topic, partial(self._scans.__setitem__, index))

    def _on_board(self, name: str, value: object) -> None:
        setattr(self._board, name, value)
        episode = self._board.episode
        arrived = isinstance(value, CausalModel) and value.current
        if arrived and episode and (pose := self._pose_at(episode.ended)):
            self._places.pop(arrived, None)
            self._places[arrived] = pose
        self._note(name)

    def _on_pose(self, pose: Pose) -> None:
        self._poses.append(pose)
        self._trail.extend(pose.position, (self._board.activity or Activity()).behavior)
        self._note("odom")

    def _note(self, news: str) -> None:
        self._stale.update(layer for layer, sources in LAYERS.items() if news in sources)

    def _draw(self) -> None:
        for layer, publisher in self._publishers_by_layer.items():
            if layer in self._stale and publisher.get_subscription_count():
                if not self._watched:
                    self._on_first_watcher()
                self._stale.remove(layer)
                publisher.publish(picture(layer, self._markers(layer)))

    def _markers(self, layer: str) -> Iterable[Marker]:
        board, corner = self._board, self._corner
        match layer:
            case "room":
                return room.walls(self._walls)
            case "robot":
                return self._robot_markers()
            case "trail":
                return self._trail.markers()
            case "views":
                return room.views(self._places, (board.views() or CausalModel()).current)
            case "stage":
                return panel.stage(
                    corner, board.progress or Progress(), board.activity or Activity()
                )
            case "models":
                return panel.models(corner, board)
            case _:
                return panel.tracks(corner, board)

    def _robot_markers(self) -> Iterator[Marker]:
        if self._poses:
            yield from room.body(self._poses[-1], self._robot.radius)
        for index, scan in self._scans.items():
            if (sensor := self._robot.sensors[index].ranges) and (pose := self._pose_at(scan.step)):
                yield from room.scan(pose, sensor, scan.values)

    def _pose_at(self, step: int) -> Pose | None:
        return next((pose for pose in reversed(self._poses) if pose.step <= step), None)
