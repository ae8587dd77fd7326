"""One run of the whole graph as separate processes, from power-on to Ctrl-C."""

import json
import random
import re
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2, or requirements-ros.txt")

from visualization_msgs.msg import MarkerArray

from ssh_bootstrap import Agent
from ssh_bootstrap.agent.keeper import SavedModel
from ssh_bootstrap.core.files import share_folder
from ssh_bootstrap.evaluation.laps import laps_of, returns_of
from ssh_bootstrap.evaluation.log import Arrival, Log, Moment
from ssh_bootstrap.evaluation.scores import score
from ssh_bootstrap.ros.base_topics import cmd_vel_topic, odom_topic
from ssh_bootstrap.ros.graph import NODES, plan
from ssh_bootstrap.ros.learner_topics import STATUS, board_topics
from ssh_bootstrap.ros.topic import LATEST, plain_topic
from ssh_bootstrap.ros.visualizer import LAYERS
from ssh_bootstrap.sim.robot import load_robot
from ssh_bootstrap.sim.simulator import Simulator

SCENE = {"world": "empty", "robot": "tank_scrambled", "seed": 5}
WATCHED = ("raw_sense", "raw_motor", "activity", "episode", "causal_model")


def launch(graph, scene):
    robot = load_robot(scene["robot"])
    topics = board_topics(robot.dimensions())
    graph.watch(
        *(topics[name] for name in WATCHED), odom_topic(robot), cmd_vel_topic(robot), STATUS
    )
    nodes = plan(scene | {"speed": 0})
    late = nodes.pop("sensory_modeler")
    for name in random.Random(scene["seed"]).sample(list(nodes), len(nodes)):
        graph.start(name, **nodes[name])
    # Time waits for the last stage but not for the watcher, which must not miss the beginning.
    watched = [subscription.topic_name for subscription in graph.node.subscriptions]
    graph.wait(lambda: all(map(graph.node.count_publishers, watched)))
    graph.start("sensory_modeler", **late)


def log_of(graph, scene):
    """The ground truth of what the graph has published, by driving a second simulator alike."""
    simulator, log = Simulator.from_files(**scene), Log()
    harness, period = simulator.robot.harness(), simulator.robot.period
    reached = json.loads(graph.latest("status"))["reached"]
    mapping_from = round(reached.get("mapping", 1e9) / period)
    behavior = "wander"
    for name, value in graph.timeline:
        if name == "activity":
            behavior = value.behavior
        elif name == "raw_motor":
            pose = simulator.position, simulator.heading
            simulator.drive(harness.motors(value.motor))
            stage = "mapping" if value.step >= mapping_from else "control"
            log.moments.append(Moment(*pose, stage, behavior, simulator.contact))
    episodes = [episode for episode in graph.heard["episode"] if episode.started >= mapping_from]
    for episode, causal in zip(episodes, graph.heard["causal_model"], strict=False):
        if episode.ended < len(log.moments):
            log.arrivals.append(Arrival(episode.ended, episode.action, causal.current))
    return log, simulator


def has_toured(graph, scene):
    log, _ = log_of(graph, scene)
    return any(truly for _, truly in returns_of(log)) and laps_of(log)


def wait_for_tour(graph, scene):
    # The log is slow to build, so it is looked at only after each return to a known view.
    while not has_toured(graph, scene):
        returns = graph.latest("causal_model").returns
        graph.wait(lambda before=returns: graph.latest("causal_model").returns > before)


def topics_of(graph):
    """Each topic's type, publishers and subscribers, as DDS has discovered them."""
    topics = {}
    node, namespace = graph.node, f"/{graph.namespace}"
    for name in NODES:
        for side, ask in enumerate(
            (
                node.get_publisher_names_and_types_by_node,
                node.get_subscriber_names_and_types_by_node,
            )
        ):
            for topic, (kind,) in ask(name, namespace):
                if topic not in ("/rosout", "/parameter_events"):
                    row = kind.replace("/msg/", "/"), set(), set()
                    topics.setdefault(topic.removeprefix(f"{namespace}/"), row)[1 + side].add(name)
    return topics


@pytest.fixture(scope="module")
def run(new_graph):
    with new_graph() as graph:
        launch(graph, SCENE)
        wait_for_tour(graph, SCENE)
        checkpoint = SavedModel.load(next(graph.folder.glob("runs/*/model.json")))
        graph.watch(*(plain_topic(f"markers/{layer}", MarkerArray, LATEST) for layer in LAYERS))
        graph.wait(lambda: len(graph.latest("markers/tracks").markers) > 1)  # the last to fill
        pictures = {layer: graph.latest(f"markers/{layer}") for layer in LAYERS}
        topics = topics_of(graph)
        exits = graph.stop()
        graph.wait(lambda: not graph.latest("cmd_vel").motor.any())  # the adapter's last word
        yield SimpleNamespace(
            graph=graph, checkpoint=checkpoint, pictures=pictures, topics=topics, exits=exits
        )


def test_it_learns_the_robot_and_laps_the_room(run):
    status = json.loads(run.graph.latest("status"))
    scores = score(*log_of(run.graph, SCENE), status)
    dead = load_robot(SCENE["robot"]).harness().order.tolist().index(20)
    assert [(len(array["channels"]), array["shape"]) for array in status["arrays"]] == [
        (23, "ring")
    ]
    assert status["dead"] == [dead]
    assert sorted(primitive["kind"] for primitive in status["primitives"]) == [
        "rotate",
        "translate",
    ]
    assert scores["lapped"]
    assert scores["returned_to_view"]
    assert scores["follow_error_cm"] < 2.0
    assert scores["contacts_following"] == 0


def test_no_sample_is_lost_and_each_carries_the_command_before_it(run):
    samples, commands = run.graph.heard["raw_sense"], run.graph.heard["raw_motor"]
    assert [sample.step for sample in samples] == list(range(len(samples)))
    assert [command.step for command in commands] == list(range(len(commands)))
    # The last command may have been replaced by the adapter's parting zero.
    for command, sample in zip(commands, samples[1:-1], strict=False):
        assert np.array_equal(sample.applied, command.motor)


def test_an_agent_given_the_same_samples_gives_the_same_commands(run):
    agent = Agent(29, 2, seed=SCENE["seed"])
    heard = run.graph.heard
    for sample, command in zip(heard["raw_sense"], heard["raw_motor"], strict=False):
        assert agent.step(sample.sense, sample.applied) == pytest.approx(command.motor, abs=1e-6)
    assert agent.status()["stage"] == "mapping"


def test_the_robot_moves_as_commanded(run):
    log, _ = log_of(run.graph, SCENE)
    for pose, moment in zip(run.graph.heard["odom"][:-1], log.moments, strict=False):
        assert pose.position == pytest.approx(moment.position, abs=1e-6)


def test_ctrl_c_ends_every_node_quietly(run):
    assert run.exits == dict.fromkeys(NODES, 0)
    assert not any("Traceback" in run.graph.log(name) for name in NODES)


def test_the_model_is_saved_as_it_settles_and_again_on_ctrl_c(run):
    (path,) = run.graph.folder.glob("runs/*/model.json")
    assert run.checkpoint.dynamic_model
    assert SavedModel.load(path).steps > run.checkpoint.steps
    assert Agent.load(path).status()["views"]
    assert f"Saved {path}" in run.graph.log("supervisor")


def test_each_stage_is_announced_once(run):
    stages = re.findall(r"Stage (\w+):", run.graph.log("supervisor"))
    assert stages == ["sensory", "motor", "control", "mapping"]


def test_every_layer_of_the_picture_has_something_in_it(run):
    assert [layer for layer, picture in run.pictures.items() if len(picture.markers) < 2] == []


def test_the_manual_lists_the_topics_that_the_nodes_use(run):
    manual = share_folder() / "docs" / "ros.md"
    if not manual.exists():
        pytest.skip("the manual is not installed")
    rows = re.findall(r"^\| `([\w/]+)` \| `(\w+/\w+)` \| `?(\w+)", manual.read_text(), re.MULTILINE)
    live = {
        topic: (kind, publishers)
        for topic, (kind, publishers, _) in run.topics.items()
        if topic != "tf"
    }
    special = {"you": set(), "every": {name for name in NODES if "method" in NODES[name]}}
    documented = {topic: (kind, special.get(by, {by})) for topic, kind, by in rows if topic != "tf"}
    assert documented == live


def test_the_learner_hears_nothing_from_the_robot_but_raw_numbers(run):
    heard = {
        topic
        for topic, (_, publishers, subscribers) in run.topics.items()
        if any("method" in NODES[name] for name in subscribers)
        and any("robot" in NODES[name] for name in publishers)
    }
    assert heard == {"dimensions", "raw_sense"}
