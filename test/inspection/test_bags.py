"""The command on bags: every container, what real drivers do, and damage."""

import math
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ssh_bootstrap.cli.main import main


@pytest.fixture(scope="module")
def bags(tmp_path_factory, new_bag, lidar_run):
    folder = tmp_path_factory.mktemp("bags")
    for name, storage in (("sqlite", "SQLITE3"), ("mcap", "MCAP"), ("one.bag", None)):
        with new_bag(folder / name, storage) as bag:
            bag.mount("laser", 40)
            bag.record(lidar_run, stamped=name == "mcap")
    return folder


def assert_understood(result, forward=-40, reversed_=False):
    assert result["forward_deg"] == pytest.approx(forward, abs=2)
    assert result["turn_reversed"] is reversed_
    assert result["latency_s"] == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize(
    "name", ["sqlite", "sqlite/sqlite.db3", "mcap", "mcap/mcap.mcap", "one.bag"]
)
def test_every_container_gives_the_truth(bags, run_inspect, name):
    result = run_inspect(bags / name)
    assert_understood(result)
    assert result["channels"][1] == {"topic": "/scan", "angle_deg": 3.0}
    assert [(a["shape"], len(a["channels"])) for a in result["arrays"]] == [("ring", 120)]
    assert result["dead"] == result["blocked"] == []
    assert "-40°, which agrees" in result["said"]


@pytest.mark.parametrize("fate", ["lost", "stale"])
def test_metadata_is_not_needed(bags, run_inspect, tmp_path, fate):
    folder = shutil.copytree(bags / "sqlite", tmp_path / "bag")
    victim = folder / ("metadata.yaml" if fate == "lost" else "sqlite.db3")
    victim.rename(victim.with_stem("renamed"))
    assert_understood(run_inspect(folder))


@pytest.mark.parametrize("name", ["sqlite/sqlite.db3", "mcap/mcap.mcap", "one.bag"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_truncated_bag_gets_one_line(bags, run_inspect, tmp_path, name, share):
    content, cut = (bags / name).read_bytes(), tmp_path / name.split("/")[-1]
    cut.write_bytes(content[: int(share * len(content))])
    assert "cut short" in run_inspect(cut)


def test_what_is_missing_is_named(bags, run_inspect, new_bag, tmp_path):
    with new_bag(tmp_path / "blind") as bag:
        bag.command(0, 0.1, 0)
    assert "no LaserScan or Range topic to inspect; the bag holds /cmd_vel" in run_inspect(
        tmp_path / "blind"
    )
    with new_bag(tmp_path / "wide") as bag:
        bag.scan(0, [1.0] * 9, 0.0, 0.1, 3.0)
        layout = bag.new("std_msgs/MultiArrayLayout", [], 0)
        bag.write("/joints", 0, bag.new("std_msgs/Float64MultiArray", layout, np.ones(17)))
    assert "/joints has 17 numbers" in run_inspect(tmp_path / "wide", "--motors", "joints")
    assert "on /front; the bag has /scan" in run_inspect(bags / "mcap", "--scan", "/front")
    assert "No such file" in run_inspect(tmp_path / "absent.db3")
    assert "name one of its recordings" in run_inspect(bags)


@pytest.mark.parametrize(
    ("upside_down", "yaw", "said"),
    [(True, 40, "explains that"), (False, 0, "40° off: TF is wrong")],
)
def test_a_mirrored_scan_is_held_against_tf(
    new_bag, lidar_run, run_inspect, tmp_path, upside_down, yaw, said
):
    with new_bag(tmp_path / "bag") as bag:
        bag.mount("laser", yaw, upside_down)
        for time, ranges, command in zip(
            lidar_run.times, lidar_run.ranges, lidar_run.commands, strict=True
        ):
            bag.scan(time, ranges, 0.0, -lidar_run.step, 6.0)
            bag.command(time, *command)
    result = run_inspect(tmp_path / "bag")
    assert_understood(result, forward=40, reversed_=True)
    assert said in result["said"]
    assert ("which agrees" in result["said"]) == upside_down


def test_an_untidy_driver_changes_nothing(new_bag, simulate, run_inspect, tmp_path):
    """Beams that vary, codes for no return, posts, repeats, decoy topics and wild commands."""
    run, rng = (
        simulate(beams=720, rays={"first": 40}, noise=0.005, lag=0.3),
        np.random.default_rng(0),
    )
    run.ranges[:, 200:216] = rng.normal(0.12, 0.003, (len(run.times), 16))
    run.commands[100], run.commands[200] = (math.inf, 0), (0, 94)
    with new_bag(tmp_path / "bag") as bag:
        for time, ranges, command in zip(run.times, run.ranges, run.commands, strict=True):
            first, count = rng.uniform(0, 0.02), rng.integers(190, 205)
            step = math.tau / count
            beams = ranges[np.round((first + step * np.arange(count)) / run.step).astype(int) % 720]
            beams[rng.random(count) < 0.1] = rng.choice([0.0, math.nan, math.inf, 101.0])
            bag.command(time, *command)
            bag.command(time, *-command, topic="/cmd_vel_nav")
            bag.scan(time, beams, first, step, 100.0)
            bag.scan(time, beams[::-1], first, step, 100.0, topic="/scan_filtered")
    result = run_inspect(tmp_path / "bag")
    assert_understood(result)
    blocked = [result["channels"][channel]["angle_deg"] for channel in result["blocked"]]
    assert len(blocked) >= 3
    assert all(99 < angle < 109 for angle in blocked)
    assert "Ignored impossible commands on /cmd_vel: 2, such as inf." in result["notes"]
    other = run_inspect(tmp_path / "bag", "--motors", "cmd_vel_nav")
    assert_understood(other, forward=140, reversed_=True)


@pytest.mark.parametrize("distribution", ["ROS2_HUMBLE", "ROS2_JAZZY"])
def test_two_sonars_plugged_into_each_others_sockets(
    new_bag, sonar_run, run_inspect, tmp_path, distribution
):
    sockets = [0, 1, 2, 9, 4, 5, 6, 7, 8, 3, *range(10, 16)]
    with new_bag(tmp_path / "bag", distribution=distribution) as bag:
        for time, ranges in zip(sonar_run.times[:600], sonar_run.ranges, strict=False):
            for socket, sonar in enumerate(sockets):
                bag.range(time + 1e-4 * socket, f"sonar{socket}", ranges[sonar], 2.0)
        for socket in range(16):
            bag.mount(f"sonar{socket}", 22.5 * socket)
    result = run_inspect(tmp_path / "bag")
    assert result["channels"][10]["topic"] == "/sonar10"
    (ring,) = result["arrays"]
    assert set(np.diff(np.take(sockets, ring["channels"])) % 16) in ({1}, {15})
    assert "not in the order that TF gives" in result["said"]


def test_the_words_and_the_page(bags, tmp_path, capsys):
    assert main(["inspect", str(bags / "mcap"), "--out", str(tmp_path)]) == 0
    assert "Turn (sure): A positive turn goes anticlockwise" in capsys.readouterr().out
    page = (tmp_path / "report.html").read_text()
    assert "A command shows in the readings 0.30" in page
    assert page.count("<img") == 3


def test_every_key_is_in_the_manual(bags, run_inspect):
    manual = (Path(__file__).parents[2] / "docs" / "inspect.md").read_text()
    assert [key for key in run_inspect(bags / "mcap") if f"`{key}`" not in manual] == ["said"]


def test_only_a_bag_needs_rosbags(bags):
    script = (
        "import sys; sys.modules['rosbags'] = None; from ssh_bootstrap.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, "inspect", str(bags / "mcap")]
    assert subprocess.run(command, capture_output=True, text=True).stderr.endswith(
        "pip install rosbags\n"
    )
