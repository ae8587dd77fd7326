import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ssh_bootstrap import Agent
from ssh_bootstrap.cli.main import COMMANDS, main

EXECUTABLE = Path(sys.executable).with_name("ssh-bootstrap")


def test_run_learns_and_writes_a_model_and_a_self_contained_report(tmp_path, capsys):
    world = tmp_path / "<b>.yaml"
    world.write_text("room: {box: [0, 0, 3, 2]}")
    assert main(["run", "--world", str(world), "--out", str(tmp_path)]) == 0
    assert "23 senses form a ring" in capsys.readouterr().out
    assert Agent.load(tmp_path / "model.json").status()["stage"] == "ready"
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * 5
    assert "<b>" not in page


def test_a_saved_model_skips_the_learning_and_json_is_all_that_is_printed(tank_model, capsys):
    saved = tank_model.read_text()
    out = tank_model.parent / "out"
    assert (
        main(["run", "--model", str(tank_model), "--world", "t", "--out", str(out), "--json"]) == 0
    )
    result = json.loads(capsys.readouterr().out)
    assert result["scores"]["following_s"] < 20
    assert tank_model.read_text() == saved


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--world", "nowhere"], "nowhere: no such file"),
        (["--robot", "eye"], "has no picture"),
        (["--model", "absent.json"], "absent.json: No such file"),
        (["--model", "tank.json", "--robot", "lidar"], "tank.json: is for a robot with"),
        (["--method", "slow"], "unknown method"),
        (["--out", "tank.json"], "tank.json: cannot be made a folder"),
    ],
)
def test_a_mistake_is_one_line_and_overwrites_nothing(
    tank_model, monkeypatch, capsys, arguments, cause
):
    monkeypatch.chdir(tank_model.parent)
    saved = tank_model.read_text()
    assert main(["run", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert list(tank_model.parent.iterdir()) == [tank_model]
    assert tank_model.read_text() == saved


def test_a_stuck_run_fails_and_keeps_an_earlier_runs_model(tmp_path, capsys):
    robot = tmp_path / "idle.yaml"
    robot.write_text("motors: [{}, {}]\nsensors: [{ranges: {count: 8, max_range: 1}}]")
    (tmp_path / "model.json").write_text("earlier")
    assert main(["run", "--robot", str(robot), "--out", str(tmp_path), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["stage"] == "stuck"
    assert (tmp_path / "model.json").read_text() == "earlier"


def test_ctrl_c_saves_what_has_been_learned(tmp_path):
    command = [EXECUTABLE, "run", "--minutes", "600", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "mapping stage" in line)
        process.send_signal(signal.SIGINT)
        process.stderr.read()
    assert process.returncode == 130
    assert Agent.load(tmp_path / "model.json").status()["stage"] == "mapping"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: ssh-bootstrap {command}" in capsys.readouterr().out
