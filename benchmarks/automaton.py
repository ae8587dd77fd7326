"""The map beside AALpy's reset-free automaton learner, hW, on the same views and actions.

Run as `python benchmarks/automaton.py`; it needs `aalpy`.
"""

import random
import sys

from aalpy.base import SUL
from aalpy.learning_algs import RandomhWOracle, run_hW

from ssh_bootstrap import Agent
from ssh_bootstrap.evaluation.scores import score
from ssh_bootstrap.evaluation.sweep.plan import Sweep, jobs_of
from ssh_bootstrap.evaluation.trial import Trial

ACTIONS = ["follow+", "follow-", "turn+", "turn-"]
BUDGET = 3  # times the mapper's actions


class OutOfActionsError(Exception):
    pass


class Robot(SUL):
    """An action that is not applicable says so, and costs nothing."""

    def __init__(self, trial, budget):
        super().__init__()
        self.trial, self.budget, self.actions = trial, budget, 0

    def pre(self):
        pass

    def post(self):
        pass

    def step(self, letter):
        agent = self.trial.agent
        if self.actions >= self.budget or self.num_steps > 20 * self.budget:
            raise OutOfActionsError
        if letter not in agent.actions():
            return "not applicable"
        self.actions += 1
        agent.act(letter)
        next(_ for _ in self.trial.run(3600) if agent.actions())
        return agent.status()["view"]


def compare(job):
    """The mapper's places, rightness and actions; hW's states, if it ends, and actions."""
    trial, actions, last = job.trial(), 0, None
    for _ in trial.run():
        status = trial.agent.status()
        if status["stage"] == "mapping" and status["action"] != last:
            last = status["action"]
            actions += last not in ("settle", "rest")
    scores = score(trial.log, trial.simulator, trial.agent.status())

    # The same behaviours, from the corner or anchor at which the mapper came to rest.
    trial = Trial(trial.simulator, Agent.restore(trial.agent.snapshot().but(map_model=None)))
    trial.agent.act("pause")
    robot = Robot(trial.finish(1), BUDGET * actions)
    random.seed(job.labels[-1])
    try:
        machine = run_hW(ACTIONS, robot, RandomhWOracle(), "mealy", False, print_level=0)
        states = len(machine.states)
    except OutOfActionsError:
        states = None
    return scores["places"], scores["map_right"], actions, states, robot.actions


def main(seeds=3):
    sweep = Sweep(
        robots=["tank_plain"],
        worlds=["empty", "t", "cluttered", "small_random"],
        faults={"noise and lag": {"noise": 0.01, "lag": 0.2}},
        seeds=seeds,
        first_seed=1000,
        until="map",
    )
    print("world", "seed", "places", "right", "actions", "hW states", "hW actions", sep="\t")
    for job in jobs_of(sweep):
        print(job.labels[1], job.labels[-1], *compare(job), sep="\t", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
