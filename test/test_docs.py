"""The manual's examples run, and its tables name what the code has."""

import re
from pathlib import Path

import pytest

from ssh_bootstrap import Agent
from ssh_bootstrap.core.files import shipped
from ssh_bootstrap.evaluation.sweep.plan import load_jobs
from ssh_bootstrap.robot.driver import load_driver
from ssh_bootstrap.sim.faults import Faults
from ssh_bootstrap.sim.simulator import Simulator

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def first_column(page):
    cells = re.findall(r"^\|([^|]*)\|", (DOCS / page).read_text(), re.MULTILINE)
    return set(re.findall(r"`(\w+)`", " ".join(cells)))


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("python.md", "python")[0], {})
    assert Agent.load("tank.json").status()["stage"] == "mapping"


def test_the_gymnasium_example_runs(capsys):
    pytest.importorskip("gymnasium")
    exec(blocks("acting.md", "python")[0], {})
    assert capsys.readouterr().out.count("decisions") == 3


def test_the_map_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("map.md", "python")[0], names := {})
    assert names["agent"].status()["place"] == 3
    assert "kitchen" in Path("map.graphml").read_text()


def test_the_example_world_and_robot_load(tmp_path):
    paths = tmp_path / "world.yaml", tmp_path / "robot.yaml"
    for path, text in zip(paths, blocks("simulator.md", "yaml"), strict=True):
        path.write_text(text)
    assert Simulator.from_files(*paths).robot.dimensions().n_senses == 17


def test_the_example_driver_loads_and_every_key_is_listed(tmp_path):
    (path := tmp_path / "robot.yaml").write_text(blocks("real-robot.md", "yaml")[0])
    driver = load_driver(path)
    parts = driver, driver.senses[0], driver.base, driver.limits, driver.stops[0]
    keys = {key for part in parts for key in dict(part)} - {"senses", "base", "limits", "stops"}
    assert keys | set(shipped("config/drivers")) <= first_column("real-robot.md")


def test_every_status_key_world_robot_and_fault_is_listed():
    assert set(Agent(1, 1).status()) <= first_column("python.md")
    names = {*shipped("worlds"), *shipped("config/robots"), *dict(Faults())}
    assert names <= first_column("simulator.md")


@pytest.mark.parametrize("sweep", shipped("config/sweeps"))
def test_every_shipped_sweep_loads(sweep):
    assert load_jobs(sweep)
