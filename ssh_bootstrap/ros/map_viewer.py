"""Draws the map for RViz, and turns a click into a goal. Only this display hears odometry."""

from collections import deque

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from visualization_msgs.msg import MarkerArray

from ssh_bootstrap.core.maps import MapModel, Whereabouts
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.ros.learner_topics import DIMENSIONS, GOAL, schema_topic
from ssh_bootstrap.ros.markers import places
from ssh_bootstrap.ros.markers.shapes import picture
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.topic import EVERY, LATEST, VOLATILE, Timebase, plain_topic

FRAME_SECONDS = 0.2
CLICK_METRES = 1.0


class MapViewer(Node):
    def open(self) -> None:
        self._model, self._where = MapModel(), Whereabouts()
        self._overlay = places.Overlay()
        self._odometry: deque[Odometry] = deque(maxlen=EVERY.depth)
        self._time: Timebase | None = None
        self._stale = True
        self._publish = self.advertise(plain_topic("markers/map", MarkerArray, LATEST))
        self._send_goal = self.advertise(GOAL)
        self.subscribe(DIMENSIONS, self._on_dimensions)
        self.subscribe(schema_topic("map_model", MapModel), self._on_model)
        self.subscribe(schema_topic("whereabouts", Whereabouts), self._on_whereabouts)
        self.subscribe(plain_topic("clicked_point", PointStamped, VOLATILE), self._on_click)
        self.subscribe(
            plain_topic("odom", Odometry, qos_profile_sensor_data), self._odometry.append
        )
        self.every(FRAME_SECONDS, self._draw)

    def _on_dimensions(self, dimensions: Dimensions) -> None:
        self._time = Timebase(dimensions.period)

    def _on_model(self, model: MapModel) -> None:
        self._model, self._stale = model, True

    def _on_whereabouts(self, where: Whereabouts) -> None:
        self._stale |= (where.place, where.goal) != (self._where.place, self._where.goal)
        self._where = where
        if not where.pose:
            self._overlay.clear()
        elif self._odometry and (time := self._time):
            # Simulated time is stamped in steps. A real robot's latest position is near enough.
            then = (m for m in reversed(self._odometry) if time.step(m.header) == where.step)
            position = next(then, self._odometry[-1]).pose.pose.position
            self._overlay.add(complex(*where.pose[:2]), complex(position.x, position.y))

    def _on_click(self, click: PointStamped) -> None:
        point, spots = (
            complex(click.point.x, click.point.y),
            places.spots(self._model, self._overlay),
        )
        near = [place for place, spot in spots.items() if abs(spot - point) < CLICK_METRES]
        if near:
            self._send_goal(str(min(near, key=lambda place: abs(spots[place] - point))))
        else:
            self.get_logger().warning(f"No place is within {CLICK_METRES:g} m of the click")

    def _draw(self) -> None:
        if self._stale:
            self._stale = False
            self._overlay.fit()
            self._publish(picture("map", places.places(self._model, self._where, self._overlay)))
