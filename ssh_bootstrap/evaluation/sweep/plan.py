"""Sweep files, and the runs that they ask for."""

import hashlib
import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.agent.stage import find_method
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import PathLike, locate, read_yaml
from ssh_bootstrap.core.schema import Schema, parse, require
from ssh_bootstrap.evaluation.journeys import score_journeys
from ssh_bootstrap.evaluation.scores import score
from ssh_bootstrap.evaluation.trial import Trial, Until
from ssh_bootstrap.sim.faults import Faults
from ssh_bootstrap.sim.robot import Robot, load_robot
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import World, load_world

MAX_RUNS = 200_000
FACTORS = ("robot", "world", "fault", "method", "seed")

Row = dict[str, Any]


class Sweep(Schema):
    robots: list[str] = Field(default_factory=lambda: ["tank"])
    worlds: list[str]
    faults: dict[str, Faults] = Field(default_factory=lambda: {"none": Faults()})
    faults_at_once: int | None = Field(default=None, ge=1)  # so many, drawn by seed; else each
    methods: list[str] = Field(default_factory=lambda: ["fast"])
    seeds: int = Field(default=20, ge=1)
    first_seed: int = Field(default=0, ge=0)
    scramble: bool = True  # rewire every robot by its run's seed
    minutes: float | None = Field(default=None, gt=0)  # of robot time; else until it is done
    until: Until = "lap"

    def check(self) -> None:
        runs = self.seeds
        for name in ("robots", "worlds", "faults", "methods"):
            levels = getattr(self, name)
            require(levels, f"{name}: give at least one")
            require(len(set(levels)) == len(levels), f"{name}: one is listed twice")
            runs *= len(levels)
        enough = (self.faults_at_once or 0) <= len(self.faults)
        require(enough, "faults_at_once: more than there are faults")
        # In [a, b], YAML takes the comma before a setting to end the entry.
        loose = any("=" in method.split(",")[0] for method in self.methods)
        require(not loose, 'methods: put one with settings in quotes, as "paper,omega=0.1"')
        require(runs <= MAX_RUNS, f"asks for {runs} runs; the limit is {MAX_RUNS}")


class Job(Schema):
    """One run. It holds its files' content, so a worker on another machine needs none."""

    labels: tuple[str, str, str, str, int]  # in the order of FACTORS
    robot: Robot
    world: World
    minutes: float | None
    until: Until = "lap"

    @property
    def key(self) -> str:
        """Changes with anything that changes the run, so a stale row is never taken for it."""
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:16]

    def trial(self) -> Trial:
        *_, method, seed = self.labels
        agent = Agent(**dict(self.robot.dimensions()), seed=seed, method=method)
        return Trial(Simulator(self.world, self.robot, seed), agent, self.until)

    def run(self) -> Row:
        """The columns that follow the labels."""
        trial = self.trial().finish(self.minutes and self.minutes * 60)
        row = result_of(trial)
        if self.until == "map":
            row |= score_journeys(trial, np.random.default_rng([self.labels[-1], 3]))
        return row


def result_of(trial: Trial) -> Row:
    status = trial.agent.status()
    scores = score(trial.log, trial.simulator, status)
    return {"outcome": status["stage"], "reason": status["reason"], **scores}


def load_jobs(name_or_path: PathLike) -> list[Job]:
    path = locate(name_or_path, "config/sweeps")
    sweep = parse(Sweep, read_yaml(path), path)
    try:
        return list(jobs_of(sweep, path.parent))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def jobs_of(sweep: Sweep, folder: Path = Path()) -> Iterator[Job]:
    """Seed by seed, so that an interrupted sweep is still balanced. Paths start at `folder`."""

    def beside(name: str) -> PathLike:
        return folder / name if (folder / name).is_file() else name

    robots = {name: load_robot(beside(name)) for name in sweep.robots}
    worlds = {name: load_world(beside(name)) for name in sweep.worlds}
    for method in sweep.methods:
        find_method(method)
    seeds = range(sweep.first_seed, sweep.first_seed + sweep.seeds)
    labels = [f"{sweep.faults_at_once} at once"] if sweep.faults_at_once else sweep.faults
    for seed, robot, world, fault, method in itertools.product(
        seeds, robots, worlds, labels, sweep.methods
    ):
        names = [fault]
        if sweep.faults_at_once:
            names = random.Random(f"{robot} {seed}").sample(
                list(sweep.faults), sweep.faults_at_once
            )
        added = {key: value for name in names for key, value in sweep.faults[name] if value}
        if sweep.scramble:
            added["scramble"] = seed
        yield Job(
            labels=(robot, world, fault, method, seed),
            robot=robots[robot].but(faults=robots[robot].faults.but(**added)),
            world=worlds[world],
            minutes=sweep.minutes,
            until=sweep.until,
        )
