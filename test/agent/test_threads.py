from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.agent.fast import FAST
from ssh_bootstrap.agent.modelers import SensoryModeler
from ssh_bootstrap.agent.stage import Setup
from ssh_bootstrap.core.models import SensoryModel
from ssh_bootstrap.core.samples import Dimensions, Sample


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_a_fit_takes_one_thread_and_leaves_the_users_setting():
    during = []

    def estimator(experience, knowledge):
        during.append(threads())
        return SensoryModel(confidence=0.0)

    dimensions = Dimensions(n_senses=3, n_motors=2, period=1.0)
    modeler = SensoryModeler(Setup(dimensions, replace(FAST, sensory=estimator), 0))
    with threadpool_limits(2, "blas"):
        before = threads()
        for step in range(10):
            modeler.step(Board(raw_sense=Sample(step, np.zeros(3), np.zeros(2))))
        assert (during, threads()) == ([{1}], before)
