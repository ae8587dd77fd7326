"""What is run: each experiment as a job for the sweep's workers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.agent.board import MODELS
from ssh_bootstrap.evaluation.experiments.observations import Observer
from ssh_bootstrap.evaluation.sweep.plan import FACTORS, Job, Row, Sweep, jobs_of
from ssh_bootstrap.evaluation.trial import Trial
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world

SECTION_6_1 = "paper,sensory_minutes=40,motor_minutes=60,vectors=100"
# Footnote 21 calls those periods fairly long, so shares of them are tried too.
SHORTENED = {f"{SECTION_6_1},schedule={share}": share for share in (0.5, 0.2)}
EXHIBITED_SEEDS = 5  # later seeds keep their measurements, but not their arrays
CENTRE = (3.0, 2.0)  # of the empty room, where figure 29 starts with no wall in range


class Protocol(NamedTuple):
    robot: str
    world: str
    methods: tuple[str, ...]
    last_model: str | None = None  # it stops when this is settled; else when it has toured


# Longest first, so that the workers finish together.
PROTOCOLS = {
    "cluttered": Protocol("tank", "cluttered", (SECTION_6_1, "fast")),
    "example": Protocol("tank", "first", ("paper", "fast")),
    "circular": Protocol("tank", "circular", ("paper", "fast"), "static_model"),
    "budget": Protocol("tank", "cluttered", tuple(SHORTENED)),
    "narrow": Protocol("tank", "narrow", ("paper", "fast"), "motor_model"),
    "eye": Protocol("eye", "picture", ("paper", "fast"), "motor_model"),
    "synchro": Protocol("synchro", "first", ("paper", "fast"), "motor_model"),
}


class Experiment(Job):
    name: str

    def run(self) -> Row:
        if self.name == "budget":
            return super().run()
        trial = self.trial()
        row = self._observe(trial)
        if self.name == "cluttered":
            row["transfers"] = list(self._transfers(trial.agent))
        return row

    def _observe(self, trial: Trial, name: str | None = None) -> Row:
        last = PROTOCOLS[self.name].last_model
        wanted = MODELS.index(last) + 1 if last else len(MODELS)
        observer = Observer(trial)
        for _ in trial.run():
            observer.record()
            if trial.agent.board.knowledge().depth >= wanted:
                break
        exhibited = self.labels[-1] < EXHIBITED_SEEDS
        return {"experiment": name or self.name} | observer.row(exhibited, self.name == "example")

    def _transfers(self, agent: Agent) -> Iterator[Row]:
        """To the T without the control level (6.2), then to the empty room with it (6.3, 7)."""
        moves = (
            ("t", load_world("t"), "motor_model"),
            ("empty", load_world("empty").but(start=CENTRE), "dynamic_model"),
        )
        for name, world, last_kept in moves:
            saved = agent.snapshot()
            if not getattr(saved, last_kept):
                return
            erased = dict.fromkeys((*MODELS[MODELS.index(last_kept) + 1 :], "map_model"))
            agent = Agent.restore(saved.but(reached={}, **erased))
            trial = Trial(Simulator(world, self.robot, saved.seed), agent)
            yield {"world": name} | self._observe(trial, name)


def experiments(seeds: int, names: Sequence[str] = tuple(PROTOCOLS)) -> list[Experiment]:
    """Seed by seed. Every robot is rewired by its seed, as in any sweep."""
    jobs = []
    for name in names:
        robot, world, methods, _ = PROTOCOLS[name]
        sweep = Sweep(robots=[robot], worlds=[world], methods=list(methods), seeds=seeds)
        jobs += [Experiment(name=name, **dict(job)) for job in jobs_of(sweep)]
    return sorted(jobs, key=lambda job: job.labels[-1])


def room_by_room(jobs: Sequence[Experiment], rows: Sequence[Row]) -> list[Row]:
    """The jobs' rows, with one more for each room that a robot was moved to."""
    tidy = []
    for job, row in zip(jobs, rows, strict=True):
        labels = {"experiment": job.name} | {factor: row[factor] for factor in FACTORS}
        own = {name: value for name, value in row.items() if name not in ("key", "transfers")}
        tidy += [labels | part for part in (own, *row.get("transfers", ()))]
    return tidy
