"""Jobs for the sweep's workers: one task by each kind of action, and the two ways to climb."""

import statistics
from collections.abc import Iterator, Sequence

import numpy as np

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Features, Sample
from ssh_bootstrap.evaluation.sweep.plan import Job, Row, Sweep, jobs_of
from ssh_bootstrap.gym.env import SECONDS, NoActionsError, SshBootstrapEnv
from ssh_bootstrap.gym.smdp import SmdpLearner
from ssh_bootstrap.gym.task import REACH
from ssh_bootstrap.soda.body import Body, Routine
from ssh_bootstrap.soda.climbing import CLIMBS, Hill
from ssh_bootstrap.soda.options import Options

METHODS = {"primitives": "soda", "soda": "soda", "behaviors": "fast"}  # by kind of action
CLIMBS_COMPARED = 50


class Lesson(Job):
    """A robot bootstraps itself, and is then rewarded for reaching a corner."""

    actions: str
    episodes: int

    def run(self) -> Row:
        *_, method, seed = self.labels
        row: Row = {"actions": self.actions, "outcome": "done", "reason": None}
        try:
            env = SshBootstrapEnv(
                self.world, self.robot, method, self.actions == "primitives", seed=seed
            )
        except NoActionsError as error:
            return row | {"outcome": "stuck", "reason": str(error)}
        stride = self.robot.top_speeds()[0] * self.robot.period
        row["straight_steps"] = (abs(env.task.goal - env.task.start) - REACH) / stride
        row["most_steps"] = self.robot.dimensions().steps(SECONDS)
        learner = SmdpLearner(env, seed)
        row["episodes"] = [learner.episode()._asdict() for _ in range(self.episodes)]
        return row | compare_climbs(env, seed) if self.actions == "soda" else row


def compare_climbs(env: SshBootstrapEnv, seed: int) -> Row:
    """Means over many actions, at the end of each of which both climb from the same pose."""
    env.reset(seed=seed)
    simulator, harness = env.simulator, env.simulator.robot.harness()
    measured: dict[str, list[float]] = {}

    def both(body: Body, hill: Hill, sense: Floats) -> Routine:
        pose, end = (simulator.position, simulator.heading), sense
        measured.setdefault("distance_before", []).append(hill.distance(sense))
        for name, climb in CLIMBS.items():
            simulator.put(*pose)
            began = simulator.steps
            end = yield from climb(body, hill, sense)
            measured.setdefault(f"{name}_steps", []).append(simulator.steps - began)
            measured.setdefault(f"{name}_distance", []).append(hill.distance(end))
        return end

    def look() -> Features:
        return Features(Sample(simulator.steps, harness.sense(simulator.read()), np.empty(0)), ())

    agent = env.agent
    options = Options(agent.dimensions, agent.board.knowledge(), np.random.default_rng(seed), both)
    for _ in range(CLIMBS_COMPARED):
        now = look()
        option = options.begin(options.choose(now, None), now)
        while not option.done(now):
            simulator.drive(harness.motors(option.output(now)))
            now = look()
    return {name: statistics.fmean(values) for name, values in measured.items()}


def lessons(
    robot: str, worlds: Sequence[str], seeds: int, first_seed: int, episodes: int
) -> Iterator[Lesson]:
    """Seed by seed. The robot is rewired by its seed, as in any sweep."""
    sweep = Sweep(robots=[robot], worlds=list(worlds), seeds=seeds, first_seed=first_seed)
    for job in jobs_of(sweep):
        *conditions, _, seed = job.labels
        for actions, method in METHODS.items():
            fields = dict(job) | {"labels": (*conditions, method, seed)}
            yield Lesson(actions=actions, episodes=episodes, **fields)
