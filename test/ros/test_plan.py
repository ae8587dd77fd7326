"""The data behind the launch file. None of this needs ROS."""

import re
from importlib.metadata import distribution
from pathlib import Path

import pytest

from ssh_bootstrap.agent.wiring import WIRING
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.ros.graph import LAUNCH_ARGUMENTS, NODES, ROBOT_ARGUMENTS, plan, plan_robot
from ssh_bootstrap.ros.settings import PARAMETERS, SIMULATED

ROOT = Path(__file__).parents[2]


def test_every_node_is_an_executable():
    scripts = distribution("ssh_bootstrap").entry_points
    assert {s.name for s in scripts if s.value == "ssh_bootstrap.ros.main:main"} == set(NODES)


def test_the_learner_is_told_nothing_about_the_robot_or_the_world():
    nodes = plan({"world": "t", "robot": "tank_scrambled", "seed": "4", "speed": "2"})
    assert nodes["simulator"] == {"world": "t", "robot": "tank_scrambled", "seed": 4, "speed": 2.0}
    for stage in WIRING:
        assert set(nodes[stage]) <= {"method", "seed", "model", "out", "real_time"}
        assert nodes[stage]["seed"] == 4


def test_the_shipped_parameter_file_lists_the_defaults():
    path = ROOT / "config" / "params.yaml"
    assert plan({}, params_file=str(path)) == plan({})
    assert re.findall(r"^    (\w+):", path.read_text(), re.MULTILINE) == list(SIMULATED)


@pytest.mark.parametrize(
    "section", ["/**:", "/**/simulator:", "/lab/simulator:", "lab:\n simulator:"]
)
def test_arguments_override_the_parameter_file(tmp_path, section):
    path = tmp_path / "params.yaml"
    path.write_text(f"{section}\n  ros__parameters: {{world: t, seed: 3, use_sim_time: true}}")
    simulator = plan({"world": "", "seed": 0}, "lab", str(path))["simulator"]
    assert (simulator["world"], simulator["seed"]) == ("t", 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected a node's name"),
        ("speed: 3", "expected a node's name"),
        ("&loop {a: *loop}", "expected a node's name"),
        ("/**: [", "line 1"),
        ("/**: {ros__parameters: {sped: 3}}", "unknown parameter 'sped'"),
        ("/**: {ros__parameters: {seed: 1.5}}", "seed must be a whole number"),
        ("/**: {ros__parameters: {seed: true}}", "seed must be a whole number"),
        ("/**: {ros__parameters: {speed: .nan}}", "speed must be a number"),
        ("simulater: {ros__parameters: {seed: 1}}", "no node is called /simulater"),
        (
            "simulator: {ros__parameters: {seed: 1}}\nsupervisor: {ros__parameters: {seed: 2}}",
            "seed has two values",
        ),
    ],
)
def test_a_bad_parameter_file_is_named_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "params.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"^{path}: .*{cause}.*$"):
        plan({}, params_file=str(path))


@pytest.mark.parametrize("argument", ["world", "robot", "model"])
def test_a_bad_file_is_named_before_anything_is_written(tmp_path, argument):
    path = tmp_path / "bad.yaml"
    path.write_text("nonsense: 1")
    with pytest.raises(InputError, match=f"^{path}: .*$"):
        plan({argument: path, "out": tmp_path / "out"})
    assert list(tmp_path.iterdir()) == [path]


def test_a_model_must_fit_the_robot(model):
    with pytest.raises(InputError, match="is for a robot with"):
        plan({"model": model, "robot": "ring8"})


@pytest.mark.parametrize(
    ("arguments", "namespace", "cause"),
    [
        ({"method": "guess"}, "", "unknown method"),
        ({"speed": "1e9"}, "", "speed must be"),
        ({"seed": "-1"}, "", "seed must be"),
        ({}, "my robot", "namespace 'my robot'"),
    ],
)
def test_a_bad_argument_is_refused(arguments, namespace, cause):
    with pytest.raises(InputError, match=cause):
        plan(arguments, namespace)


def test_the_manual_lists_every_node_and_argument():
    manual = (ROOT / "docs" / "ros.md").read_text()

    def table(heading):
        section = manual.split(f"## {heading}\n")[1].split("\n## ")[0]
        return dict(re.findall(r"^\| `(\w+)` \|(.*?)\|", section, re.MULTILINE))

    nodes = {name: tuple(re.findall(r"`(\w+)`", cell)) for name, cell in table("Nodes").items()}
    assert nodes == NODES
    defaults = {name: default for name, (default, _) in LAUNCH_ARGUMENTS.items()}
    defaults |= {name: str(PARAMETERS[name].default) for name in SIMULATED}
    assert {name: cell.strip(" `") for name, cell in table("Launch arguments").items()} == defaults


def test_a_real_robots_parts_add_up_and_the_learner_is_not_told_the_driver(tmp_path):
    robot, learner, both = (
        plan_robot({"driver": "TurtleBot3", "out": tmp_path}, part=part)
        for part in ("robot", "Learner", "all")
    )
    assert both == robot | learner
    assert list(robot) == list(both)[-2:] == ["sense_aggregator", "motor_adapter"]
    assert not any("driver" in parameters for parameters in learner.values())
    with pytest.raises(InputError, match="part 'wheels'"):
        plan_robot({}, part="wheels")


def test_another_robots_checkpoint_is_refused_and_kept(tmp_path, model):
    checkpoint = model.rename(tmp_path / "model.json")
    before = checkpoint.read_bytes()
    with pytest.raises(InputError, match="is for a robot with"):
        plan_robot({"out": tmp_path})
    assert checkpoint.read_bytes() == before


def test_the_manual_lists_every_argument_for_a_real_robot():
    manual = (ROOT / "docs" / "real-robot.md").read_text()
    assert set(ROBOT_ARGUMENTS) <= set(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE))
