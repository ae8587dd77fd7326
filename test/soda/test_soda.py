import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from ssh_bootstrap import Agent
from ssh_bootstrap.causal.states import States
from ssh_bootstrap.cli.main import main
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.soda.gas import grow
from ssh_bootstrap.soda.stillness import Stall

ACTIONS = {"turn+", "turn-", "advance+", "advance-"}


@given(st.integers(0, 1000), st.sampled_from([0.0, 0.1]))
def test_a_gas_covers_a_ring_and_joins_only_neighbours(seed, dropouts):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, 400)
    ring = np.cos(angles[:, None] + np.linspace(0, np.pi, 8, endpoint=False)) / 2
    units, edges = grow(np.where(rng.uniform(size=ring.shape) < dropouts, np.nan, ring), 10, rng)
    assert cdist(ring, units).min(axis=1).max() < 0.7
    assert len(edges) >= 9
    assert max(np.linalg.norm(units[one] - units[other]) for one, other in edges) < 1.5


@pytest.mark.parametrize(
    ("sense", "drift", "stalled"),
    [
        ([0.5, 0.4, 1, 1], 0, True),
        ([0, 0, 1, 1], 0, True),
        ([1] * 4, 0, False),
        ([0.5] * 4, 0.01, False),
    ],
)
def test_open_space_is_not_taken_for_a_wall(sense, drift, stalled):
    image = SensorArray(
        channels=[0, 1, 2, 3], shape="ring", positions=[[0, 0]] * 4, limits=(0.01, 0.99)
    )
    stall = Stall(image, Dimensions(n_senses=4, n_motors=2, period=0.1), 0, np.array(sense, float))
    assert any(stall(np.array(sense) + drift * step) for step in range(20)) == stalled


def test_the_states_are_the_views_and_it_ends_at_rest(soda_tank):
    status = soda_tank.agent.status()
    assert (status["stage"], status["target"]) == ("ready", None)
    assert status["views"] == list(range(1, status["distinctive_states"] + 1))
    assert {action for _, action, _ in status["schemas"]} == ACTIONS
    assert np.mean([start != end for start, _, end in status["schemas"]]) > 0.7
    assert soda_tank.agent.board.static_model.gas.weights[24] == 0  # the battery


def test_a_loaded_model_takes_picks_and_otherwise_stands_still(soda_tank, make_trial, tmp_path):
    soda_tank.agent.save(tmp_path / "soda.json")
    agent = Agent.load(tmp_path / "soda.json")
    trial = make_trial("t", agent=agent).finish(30)
    assert set(agent.actions()) <= ACTIONS
    assert (agent.status()["stage"], agent.status()["behavior"]) == ("ready", "idle")
    states, sense = States.of(agent.board.knowledge()), agent.board.raw_sense.sense

    winners = {states.winner(sense)}
    for _ in range(3):  # a climb may end in the unit where the turn began
        agent.act("turn+")
        assert agent.actions() == []
        trial.finish(10)
        winners.add(winner := states.winner(agent.board.raw_sense.sense))
        assert agent.status()["view"] - 1 == winner
    assert len(winners) > 1
    with pytest.raises(ValueError, match="follow"):
        agent.act("follow+")

    agent.forget("mapping")
    trial.finish(1)
    assert (agent.status()["stage"], agent.status()["schemas"]) == ("mapping", [])


def test_it_has_no_places_to_go_to(soda_tank):
    agent = Agent.restore(soda_tank.agent.snapshot())
    agent.go_to(None)
    with pytest.raises(ValueError, match="none is on the map"):
        agent.go_to(1)


def test_an_action_that_a_wall_has_stopped_is_not_offered(soda_tank, make_trial):
    agent = Agent.restore(soda_tank.agent.snapshot())
    agent.act("pause")
    trial = make_trial("t", agent=agent).finish(1)
    for _ in range(40):
        if "advance+" not in agent.actions():
            break
        agent.act("advance+")
        while not agent.actions():
            trial.step()
    assert set(agent.actions()) == ACTIONS - {"advance+"}
    assert trial.simulator.walls.clearance(trial.simulator.position) < 0.2


def test_a_model_whose_slopes_do_not_fit_is_refused(soda_tank, tmp_path):
    data = soda_tank.agent.snapshot().to_data()
    data["dynamic_model"]["slopes"].pop()
    (tmp_path / "bad.json").write_text(json.dumps(data))
    with pytest.raises(ValueError, match="slope for each prototype"):
        Agent.load(tmp_path / "bad.json")


def test_a_run_needs_no_control_law_and_reports_its_states(tmp_path, monkeypatch, capsys):
    monkeypatch.delattr(Plant, "__init__")  # every law and behaviour is built on one
    method = "soda,units=8,climb=sampling"
    assert (
        main(["run", "--robot", "omni3", "--method", method, "--out", str(tmp_path), "--json"]) == 0
    )
    assert "sidestep+" in {
        action for _, action, _ in json.loads(capsys.readouterr().out)["schemas"]
    }
    assert "8 distinctive states" in (tmp_path / "report.html").read_text()
