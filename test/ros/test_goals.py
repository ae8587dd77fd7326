"""Goals, names and clicks over topics."""

import json

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2, or requirements-ros.txt")

import networkx as nx
from geometry_msgs.msg import Point, PointStamped
from visualization_msgs.msg import MarkerArray

from ssh_bootstrap.ros.base_topics import odom_topic
from ssh_bootstrap.ros.learner_topics import GOAL, NAME, RESULT, STATUS
from ssh_bootstrap.ros.topic import LATEST, VOLATILE, plain_topic
from ssh_bootstrap.sim.world import World

ROOM = {"room": {"polygon": [[0, 0], [3.6, 0], [3.6, 1.4], [2, 1.4], [2, 2.6], [0, 2.6]]}}


def test_it_is_sent_to_places_by_id_name_and_click(graph, make_trial):
    trial = make_trial(World(**ROOM), seed=1)
    trial.until = "map"
    trial.finish().agent.save(graph.folder / "model.json")
    truth = trial.log.first_stands()
    (graph.folder / "room.yaml").write_text(json.dumps(ROOM))

    drawing = plain_topic("markers/map", MarkerArray, LATEST)
    graph.watch(STATUS, RESULT, drawing, odom_topic(trial.simulator.robot))
    options = "--world", "room.yaml", "--model", "model.json", "--out", "out", "--speed", 0
    graph.command("nodes", *options)
    go_to, name = graph.publisher(GOAL), graph.publisher(NAME)
    click = graph.publisher(plain_topic("clicked_point", PointStamped, VOLATILE))

    def outcome(send, request):
        before = len(graph.heard["result"])
        send(request)
        results = lambda: [r for r in graph.heard["result"][before:] if "driving" not in r]  # noqa: E731
        return json.loads(graph.wait(results)[0])

    def drawn_at(label):
        texts = {marker.text: marker.pose.position for marker in graph.latest(drawing.name).markers}
        return label in texts and complex(texts[label].x, texts[label].y - 0.2)

    assert "unknown place 'attic'" in outcome(go_to, "attic")["reason"]
    assert outcome(go_to, "1") == {"place": 1, "state": "arrived"}
    assert outcome(go_to, "1") == {"place": 1, "state": "arrived"}
    name("3 back door")
    graph.wait(lambda: json.loads(graph.latest("status"))["names"] == {"back door": 3})
    assert outcome(go_to, "Back Door") == {"place": 3, "state": "arrived"}
    graph.wait(lambda: abs(graph.latest("odom").position - truth[3]) < 0.15)
    assert outcome(go_to, "5")["state"] == "arrived"

    graph.wait(lambda: abs(drawn_at("2") - truth[2]) < 0.4)
    there = PointStamped(point=Point(x=truth[2].real, y=truth[2].imag))
    assert outcome(click, there) == {"place": 2, "state": "arrived"}
    assert outcome(go_to, "") == {"state": "cancelled"}
    assert graph.stop() == {"command": 0}
    assert nx.read_graphml(graph.folder / "out" / "map.graphml").nodes["3"]["name"] == "back door"
