import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from ssh_bootstrap import Agent
from ssh_bootstrap.evaluation.trial import Trial
from ssh_bootstrap.sim.robot import load_robot
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def _make_trial(world="empty", robot="tank", seed=0, agent=None, **faults):
    world = load_world(world) if isinstance(world, str) else world
    robot = load_robot(robot) if isinstance(robot, str) else robot
    robot = robot.but(faults=robot.faults.but(**faults))
    agent = agent or Agent(**dict(robot.dimensions()), seed=seed)
    return Trial(Simulator(world, robot, seed), agent)


@pytest.fixture(scope="session")
def make_trial():
    """Builds a trial from names or objects; other keywords are faults."""
    return _make_trial


@pytest.fixture(scope="session")
def toured_tank():
    """The paper's tank after a tour of the empty room. Tests must not step it."""
    return _make_trial().finish()


@pytest.fixture(scope="session")
def soda_tank():
    """The tank in the T room, once SODA has nothing left to explore. Tests must not step it."""
    return _make_trial("t", agent=Agent(29, 2, method="soda")).finish()


@pytest.fixture
def tank_model(toured_tank, tmp_path):
    toured_tank.agent.save(tmp_path / "tank.json")
    return tmp_path / "tank.json"
