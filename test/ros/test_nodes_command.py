"""`ssh-bootstrap nodes`: saved models and the discrete interface."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2, or requirements-ros.txt")

from rosgraph_msgs.msg import Clock

from ssh_bootstrap.agent.keeper import SavedModel
from ssh_bootstrap.core.files import shipped
from ssh_bootstrap.ros.base_topics import odom_topic
from ssh_bootstrap.ros.learner_topics import ACTION, ANSWER, CHOICES, STATUS, board_topics
from ssh_bootstrap.ros.topic import VOLATILE, plain_topic
from ssh_bootstrap.sim.robot import load_robot

TANK = load_robot("tank")
TOPICS = board_topics(TANK.dimensions())
SPEED = 10  # at full speed a map can be done before the test has been discovered


def test_a_loaded_model_skips_the_learning_and_is_only_read(graph, model):
    before, saved = model.read_bytes(), SavedModel.load(model)
    graph.watch(STATUS, TOPICS["raw_sense"], TOPICS["sensory_model"])
    graph.command("nodes", "--world", "t", "--model", model, "--out", "again", "--speed", SPEED)
    graph.wait(lambda: json.loads(graph.latest("status"))["behavior"] == "follow")

    assert {json.loads(status)["stage"] for status in graph.heard["status"]} == {"mapping"}
    assert graph.wait(lambda: graph.heard["raw_sense"])[0].step >= saved.steps
    assert graph.latest("sensory_model") == saved.sensory_model
    assert graph.stop(signal.SIGTERM) == {"command": 0}
    assert model.read_bytes() == before
    assert SavedModel.load(graph.folder / "again" / "model.json").steps > saved.steps


def test_soda_learns_its_states_as_nodes(graph):
    graph.watch(STATUS)
    method = "soda,units=5"
    graph.command("nodes", "--world", "narrow", "--method", method, "--out", "soda", "--speed", 0)
    graph.wait(lambda: json.loads(graph.latest("status"))["stage"] == "ready")
    assert graph.stop(signal.SIGTERM) == {"command": 0}
    saved = SavedModel.load(graph.folder / "soda" / "model.json")
    assert len(saved.static_model.gas.prototypes) == len(saved.causal_model.views) == 5


def test_actions_are_seen_and_picked_over_topics(graph, model):
    graph.watch(CHOICES, ANSWER, TOPICS["activity"], TOPICS["episode"], odom_topic(TANK))
    graph.command("nodes", "--world", "empty", "--model", model, "--speed", SPEED)
    send = graph.publisher(ACTION)

    def ask(action):
        answers = len(graph.heard["answer"])
        send(action)
        return graph.wait(lambda: graph.heard["answer"][answers:])[0]

    def choices_at_rest():
        graph.wait(lambda: graph.latest("activity").behavior == "idle")
        step = graph.latest("odom").step
        graph.wait(lambda: graph.latest("odom").step > step + 20)
        return json.loads(graph.latest("choices"))

    graph.wait(lambda: graph.latest("activity").behavior == "follow")
    assert ask("pause") == "accepted: pause"
    choices = choices_at_rest()
    assert choices["view"]
    assert choices["action"] is None
    assert graph.latest("odom").velocity == (0, 0, 0)
    assert max(map(len, graph.heard["choices"])) < 128  # where `ros2 topic echo` cuts text off

    refusal = ask("fly")
    assert refusal.startswith("refused: ")
    assert all(action in refusal for action in choices["actions"])

    episodes, picked = len(graph.heard["episode"]), choices["actions"][0]
    assert ask(picked) == f"accepted: {picked}"
    graph.wait(lambda: graph.heard["episode"][episodes:])
    choices_at_rest()
    assert [episode.action for episode in graph.heard["episode"][episodes:]] == [picked]

    assert ask("resume") == "accepted: resume"
    graph.wait(lambda: len(graph.heard["episode"]) > episodes + 2)


def test_a_fault_is_logged_and_repaired(graph, model):
    robot = graph.folder / "robot.yaml"
    mishap = "faults: {mishap: {at: 20, kind: motor reverses}}"
    robot.write_text(shipped("config/robots")["tank"].read_text() + mishap)
    graph.watch(TOPICS["progress"])
    graph.command("nodes", "--world", "empty", "--robot", robot, "--model", model, "--speed", 0)
    recovered = "mapping", "ready"
    graph.wait(lambda: (now := graph.latest("progress")).repairs and now.stage in recovered)
    assert graph.latest("progress").repairs[0].cause in graph.log("command")


def test_stopping_before_anything_is_learned_overwrites_nothing(graph):
    (graph.folder / "model.json").write_text("earlier")
    graph.watch(plain_topic("clock", Clock, VOLATILE))
    graph.command("nodes", "--out", graph.folder, "--speed", 0.5)
    graph.wait(lambda: len(graph.heard["clock"]) > 8)
    assert graph.stop() == {"command": 0}
    assert (graph.folder / "model.json").read_text() == "earlier"
    # Capped, it shows each step, though a busy listener may miss some.
    times = [message.clock.sec + message.clock.nanosec / 1e9 for message in graph.heard["clock"]]
    assert min(filter(None, np.diff(times))) == pytest.approx(TANK.period)


def test_tf_follows_the_odometry(graph):
    tf2 = pytest.importorskip("tf2_msgs.msg", reason="tf2_msgs comes only with a ROS install")
    graph.watch(plain_topic("tf", tf2.TFMessage, VOLATILE), odom_topic(TANK))
    graph.command("nodes")
    (body,) = graph.latest("tf").transforms
    step = round((body.header.stamp.sec + body.header.stamp.nanosec / 1e9) / TANK.period)
    (pose,) = graph.wait(lambda: [pose for pose in graph.heard["odom"] if pose.step == step])
    assert (body.header.frame_id, body.child_frame_id) == ("odom", "base_link")
    assert complex(body.transform.translation.x, body.transform.translation.y) == pose.position


def test_without_ros_it_says_so_in_one_line():
    program = (
        "import sys; sys.modules['rclpy'] = None; "
        "from ssh_bootstrap.cli.main import main; sys.exit(main(['nodes']))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert "needs ROS 2" in result.stderr
