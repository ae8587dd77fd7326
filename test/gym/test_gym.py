import csv
import json

import numpy as np
import pytest

pytest.importorskip("gymnasium")

import gymnasium
from gymnasium.spaces import Discrete
from gymnasium.utils.env_checker import check_env

from ssh_bootstrap.cli.main import main
from ssh_bootstrap.gym.benchmark import compare_climbs
from ssh_bootstrap.gym.smdp import OPTIMISM, SmdpLearner
from ssh_bootstrap.gym.task import REACH, Task
from ssh_bootstrap.report.rl_page import learning_table
from ssh_bootstrap.sim.simulator import Simulator

NAME = "ssh_bootstrap.gym:SshBootstrap-v0"


@pytest.fixture
def soda(soda_tank):
    return {"model": soda_tank.agent.snapshot()}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["behaviors", "soda", "primitives"])
def test_it_passes_the_checker(kind, soda):
    given = {} if kind == "behaviors" else soda | {"primitives": kind == "primitives"}
    check_env(gymnasium.make(NAME, **given).unwrapped)


def test_an_action_that_is_ruled_out_stands_still_until_time_is_up(tank_model):
    env = gymnasium.make(NAME, world="empty", model=tank_model, seconds=0.2).unwrapped
    _, info = env.reset(seed=0)
    start, action = env.simulator.position, info["action_mask"].argmin()
    assert [env.step(action)[1:4] for _ in range(2)] == [(0, False, False), (0, False, True)]
    assert env.simulator.position == start


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"goal": (0.5, 0.5)}, "outside"),
        ({"goal": (3.3, 4.8)}, "start"),
        ({"seconds": 0}, "seconds"),
        ({"method": "x"}, "method"),
    ],
)
def test_bad_settings_are_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        gymnasium.make(NAME, **given)


def test_a_goal_is_not_reached_through_a_wall():
    simulator = Simulator.from_files("t", "tank")
    simulator.put(2.3 + 4.3j, 0.0)
    assert Task(0j, 0.0, 2.3 + 4.6j).is_reached(simulator)
    assert not Task(0j, 0.0, 2.0 + 4.6j).is_reached(simulator)


class Corridor(gymnasium.Env):
    """Action 0 goes back a cell, 1 goes on a cell in a second, and 2 jumps to the end slowly."""

    observation_space, action_space = Discrete(5), Discrete(3)

    def reset(self, seed=None):
        self.cell = 0
        return 0, {"action_mask": np.ones(3)}

    def step(self, action):
        self.cell = [max(0, self.cell - 1), self.cell + 1, 4][action]
        info = {"action_mask": np.ones(3), "seconds": [1, 1, 120][action]}
        return self.cell, float(self.cell == 4), self.cell == 4, False, info


@pytest.mark.parametrize("seed", range(5))
def test_the_learner_saves_time_and_not_decisions(seed):
    learner = SmdpLearner(Corridor(), seed)
    assert np.median([learner.episode().seconds for _ in range(60)][-20:]) == 4


def test_the_learner_reaches_a_rewarded_spot(soda):
    env = gymnasium.make(NAME, **soda, goal=(5.6, 5.6)).unwrapped
    learner = SmdpLearner(env)
    for _ in range(2):  # one reward alone may come late in a long option, and count for little
        assert any(learner.episode().reached for _ in range(20))
    assert abs(env.simulator.position - env.task.goal) < REACH
    assert learner.by_view.values.max() > 10 * OPTIMISM


def test_the_model_climbs_most_of_the_way_in_under_half_the_steps(soda):
    found = compare_climbs(gymnasium.make(NAME, **soda).unwrapped, 0)
    assert found["model_steps"] < found["sampling_steps"] / 2
    before = found["distance_before"]
    assert before - found["model_distance"] > (before - found["sampling_distance"]) / 2 > 0


def test_a_time_out_never_counts_as_few_decisions():
    def row(actions, reached, decisions):
        episodes = [{"reached": reached, "decisions": decisions}]
        return {"world": "t", "actions": actions, "most_steps": 1800, "episodes": episodes}

    rows = [row("primitives", False, 1800), row("soda", False, 90), row("behaviors", True, 20)]
    assert [line[-1] for line in learning_table(rows, 1)[1:]] == ["", "-", "over 90.0"]


def test_the_command_writes_its_curves(tmp_path, capsys):
    size = ["--worlds", "t", "--seeds", "1", "--episodes", "2", "--workers", "1"]
    assert main(["rl", *size, "--out", str(tmp_path), "--json"]) == 0
    kinds = [line["actions"] for line in json.loads(capsys.readouterr().out)["learning"]]
    assert kinds == ["primitives", "soda", "behaviors"]
    assert len(list(csv.DictReader((tmp_path / "episodes.csv").read_text().splitlines()))) == 6
    assert "data:image/png" in (tmp_path / "rl.html").read_text()
