import json
from pathlib import Path

import numpy as np
import pytest

from ssh_bootstrap import Agent
from ssh_bootstrap.agent.stage import settings_of
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.evaluation.trial import Trial
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.notebook import Notebook
from ssh_bootstrap.sim.simulator import Simulator


def test_settings_follow_the_name():
    constants = settings_of("Paper, Omega = 0.1,schedule=0.25,vectors=100", Constants)
    assert constants == Constants(omega=0.1, schedule=0.25, vectors=100)
    assert constants.periods() == [75, 300, 300, 150]


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("paper,omgea=0.1", "omgea: unknown key"),
        ("paper,omega", "expected setting=value"),
        ("paper,omega=fast", "omega"),
        ("paper,omega=nan", "omega"),
        ("paper,schedule=0", "schedule"),
        ("paper,schedule=1000", "longer than the limit"),
        ("paper,omega=0.1,omega=0.2", "given twice"),
        ("paper,on_path=0.5", "less than off_path"),
        ("fast,omega=0.1", "has no settings"),
        ("papers", "unknown method"),
    ],
)
def test_a_bad_setting_is_refused_in_one_line(method, message):
    with pytest.raises(InputError, match=message) as refusal:
        Agent(29, 2, method=method)
    assert "\n" not in str(refusal.value)


def test_a_saved_model_keeps_its_settings_but_never_causes_an_import(tmp_path):
    path = tmp_path / "model.json"
    Agent(29, 2, method="paper,omega=0.1").save(path)
    assert Agent.load(path).method == "paper,omega=0.1"

    imported = "ssh_bootstrap.paper.method:PAPER,omega=0.1"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"method": imported}))
    with pytest.raises(InputError, match="ask for that method"):
        Agent.load(path)
    assert Agent.load(path, method=imported).method == imported


def test_stages_end_on_schedule_and_the_notebook_repeats_their_fits():
    agent = Agent(29, 2, method="paper,sensory_minutes=4.3,motor_minutes=1.7")
    notebook = Notebook(agent)
    assert notebook.arrays() == {}
    for _ in Trial(Simulator.from_files("circular", "tank"), agent).run(361):
        notebook.record()

    assert agent.status()["reached"] == {"sensory": 0, "motor": 258.1, "control": 360.1}
    sensory, motor, *_ = agent.board.knowledge()
    arrays, array = notebook.arrays(), sensory.arrays[0]
    assert arrays["d1"].shape == arrays["d2"].shape == (29, 29)
    assert np.flatnonzero(arrays["groups"] == 0).tolist() == sorted(array.channels)
    assert arrays["relaxed"] == pytest.approx(np.array(array.positions)[np.argsort(array.channels)])
    assert arrays["fields"].shape == (32, len(array.channels), 2)
    assert abs(np.vdot(arrays["eigenvectors"][0], motor.primitives[0].field)) == pytest.approx(1)


@pytest.mark.parametrize("reading", [0.5, np.nan])
def test_a_blind_robot_is_stuck_with_a_reason_once_its_overtime_is_up(reading):
    agent = Agent(6, 2, period=1.0, method="paper")
    for _ in range(850):
        agent.step([reading] * 6)
    assert agent.status()["stage"] == "sensory"
    for _ in range(60):
        command = agent.step([reading] * 6)
    assert "needs an array" in agent.status()["reason"]
    assert not command.any()


def test_the_docs_name_every_constant():
    page = (Path(__file__).parents[2] / "docs/paper.md").read_text()
    assert [name for name, _ in Constants() if f"`{name}`" not in page] == []
