import gc

import numpy as np

from ssh_bootstrap.bench.scenes import Learner
from ssh_bootstrap.core.samples import Episode
from ssh_bootstrap.sim.robot import load_robot
from ssh_bootstrap.sim.world import load_world


def episodes_alive():
    gc.collect()
    return sum(type(thing) is Episode for thing in gc.get_objects())


def test_errands_on_a_finished_map_leave_no_episodes_behind():
    learner = Learner(load_world("empty"), load_robot("tank"), seed=0)
    learner.run_until("ready")
    before = episodes_alive()
    for place in np.tile(learner.agent.status()["places"], 2).tolist():
        learner.agent.go_to(place)
        while learner.agent.status()["goal"]["state"] == "driving":
            learner.step()
    assert episodes_alive() <= before + 3
