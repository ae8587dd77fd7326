import math

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy", reason="needs ROS 2, or requirements-ros.txt")

from visualization_msgs.msg import Marker

from ssh_bootstrap.agent.board import Activity, Board, Progress
from ssh_bootstrap.core.files import share_folder
from ssh_bootstrap.report.palette import BEHAVIOR_COLOURS
from ssh_bootstrap.ros.base_topics import WORLD_FRAME, Pose
from ssh_bootstrap.ros.markers import panel, room, shapes
from ssh_bootstrap.ros.visualizer import LAYERS
from ssh_bootstrap.sim.sensors import Ranges


def words(markers):
    return [marker.text for marker in markers if marker.text]


def test_the_rviz_config_shows_every_layer_in_any_namespace():
    config = yaml.safe_load((share_folder() / "config" / "tank_room.rviz").read_text())
    manager = config["Visualization Manager"]
    shown = [display["Topic"]["Value"] for display in manager["Displays"] if display["Enabled"]]
    assert sorted(shown) == sorted(f"markers/{layer}" for layer in (*LAYERS, "map"))
    assert manager["Global Options"]["Fixed Frame"] == WORLD_FRAME


def test_a_picture_replaces_the_last_and_has_no_empty_marker():
    drawn = [shapes.dots([], "#000000", 1.0), *room.body(Pose(0, 0j, 0.0), 0.1)]
    clear, *markers = shapes.picture("robot", drawn).markers
    assert clear.action == Marker.DELETEALL
    assert [(marker.ns, marker.id) for marker in markers] == [("robot", 0), ("robot", 1)]


def test_only_echoes_get_a_dot():
    sensor = Ranges(count=4, max_range=1.0)
    _, hits = room.scan(Pose(0, 2 + 1j, math.pi / 2), sensor, np.array([np.inf, 0.5, np.nan, 1.0]))
    assert [(point.x, point.y) for point in hits.points] == [pytest.approx((2.5, 1.0))]


def test_the_trail_is_coloured_by_behaviour_and_bounded():
    trail = room.Trail()
    for index in range(room.TRAIL_POINTS + 10):
        trail.extend(complex(index), "wander")
    for _ in range(5):
        trail.extend(-1 + 0j, "follow")
    (marker,) = trail.markers()
    assert len(marker.points) == len(marker.colors) == room.TRAIL_POINTS
    assert marker.colors[-2:] == [shapes.rgba(BEHAVIOR_COLOURS[b]) for b in ("wander", "follow")]


def test_the_panel_shows_what_is_learned_and_keeps_clear_of_the_room(toured):
    board, walls = toured.agent.board, toured.simulator.walls
    corner = panel.corner_beside(walls)
    markers = [*panel.models(corner, board), *panel.tracks(corner, board)]
    labels = words(markers)
    assert {str(channel) for channel in range(24) if channel != 20} <= set(labels)
    assert {"ring", "rotate", "translate", "tracked"} <= {label.split()[0] for label in labels}
    assert max(point.x for marker in markers for point in marker.points) < walls.bounds()[0].real


def test_the_panel_marks_the_winning_state_of_a_gas(soda_tank):
    board = soda_tank.agent.board
    title, edges, units, winner = panel.tracks(0j, board)
    view = soda_tank.agent.status()["view"]
    assert title.text == f"{len(units.points)} distinctive states: v{view}"
    assert winner.points == [units.points[view - 1]]
    assert len(edges.points) == 2 * len(board.static_model.gas.edges)


def test_a_draft_is_grey(toured):
    draft = toured.agent.board.sensory_model.but(confidence=0.5)
    colours = [marker.color for marker in panel.models(0j, Board(sensory_model=draft))]
    assert colours
    assert all(colour == shapes.rgba(panel.DRAFT) for colour in colours)


def test_a_stuck_stage_shows_its_reason():
    progress = Progress(stage="stuck", reason="motor stage: no command turns the image")
    assert words(panel.stage(0j, progress, Activity())) == ["stage: stuck", progress.reason]
