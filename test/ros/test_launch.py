"""The launch file itself, where there is a ROS install with this package built into it."""

import json

import psutil
import pytest

pytest.importorskip("launch_ros", reason="launch_ros comes only with a ROS install")

from ssh_bootstrap.ros.graph import NODES
from ssh_bootstrap.ros.learner_topics import STATUS

ROS2 = "import sys; from ros2cli.cli import main; sys.exit(main())"


def launch(graph, *arguments):
    file = "ssh_bootstrap", "tank_room.launch.py"
    graph.python("launch", ROS2, "launch", *file, "rviz:=false", *arguments)


@pytest.mark.parametrize(("layout", "processes"), [((), 1), (("one_process:=false",), len(NODES))])
def test_it_starts_every_node_in_the_namespace_and_saves_on_ctrl_c(graph, layout, processes):
    graph.watch(STATUS)
    launch(graph, f"namespace:={graph.namespace}", "world:=empty", "speed:=0", "out:=2024", *layout)
    graph.wait(lambda: json.loads(graph.latest("status"))["stage"] in ("mapping", "ready"))
    running = graph.node.get_node_names_and_namespaces()
    assert {(name, f"/{graph.namespace}") for name in NODES} <= set(running)
    assert graph.stop() == {"launch": 0}
    assert graph.log("launch").count("process has finished cleanly") == processes
    assert json.loads((graph.folder / "2024" / "model.json").read_text())["dynamic_model"]


@pytest.mark.parametrize("one_process", ["false", "true"])
def test_a_real_robots_nodes_start_and_say_what_they_wait_for(graph, one_process):
    arguments = f"namespace:={graph.namespace}", f"one_process:={one_process}"
    graph.python("launch", ROS2, "launch", "ssh_bootstrap", "robot.launch.py", *arguments)
    graph.wait(lambda: f"nobody listens on /{graph.namespace}/cmd_vel" in graph.log("launch"))
    graph.wait(lambda: "will be saved" in graph.log("launch"))
    assert graph.stop() == {"launch": 0}


def test_no_node_is_left_running_if_rviz_is_missing(graph):
    from ament_index_python import get_packages_with_prefixes

    if "rviz2" in get_packages_with_prefixes():
        pytest.skip("RViz is installed")
    launch(graph, "rviz:=true")
    assert graph.processes["launch"].wait(60) != 0
    assert "'rviz2' not found" in graph.log("launch")
    assert str(graph.folder) not in [p.info["cwd"] for p in psutil.process_iter(["cwd"])]


def test_a_bad_file_stops_it_before_any_node_starts(graph):
    launch(graph, "world:=nowhere.yaml")
    assert graph.processes["launch"].wait(60) != 0
    assert graph.log("launch").count("nowhere.yaml: no such file") == 1
    assert "process started" not in graph.log("launch")
