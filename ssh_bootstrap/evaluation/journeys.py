"""Puts a finished map to use: trips to places, and finding itself after being moved."""

import numpy as np

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.evaluation.anatomy import Scores
from ssh_bootstrap.evaluation.laps import SAME_PLACE
from ssh_bootstrap.evaluation.trial import Trial

TRIPS = 5
PATIENCE_SECONDS = 1800.0
MISHAPS = ("carried", "restarted")
FINDINGS = [f"{mishap}_{score}" for mishap in MISHAPS for score in ("corners", "wrong")]


def score_journeys(trial: Trial, rng: np.random.Generator) -> Scores:
    scores: Scores = dict.fromkeys(("trips", "trips_right", "trip_error_cm", *FINDINGS, "symmetry"))
    places, truth = trial.agent.status()["places"], trial.log.first_stands()
    if trial.agent.status()["stage"] != "ready" or not places:
        return scores
    errors = [trip(trial, place, truth[place]) for place in rng.choice(places, TRIPS).tolist()]
    arrivals = [100 * error for error in errors if error is not None]
    scores["trips"] = TRIPS
    scores["trips_right"] = sum(error <= 100 * SAME_PLACE for error in arrivals)
    scores["trip_error_cm"] = max(arrivals, default=None)
    for mishap in MISHAPS:
        if mishap == "restarted":
            trial.agent = Agent.restore(trial.agent.snapshot())
        trial.simulator.carry(rng)
        corners, place = find_itself(trial)
        wrong = abs(truth.get(place or 0, np.inf) - trial.simulator.position) > SAME_PLACE
        scores[f"{mishap}_corners"] = corners if place else None
        scores[f"{mishap}_wrong"] = bool(place and wrong)
    scores["symmetry"] = trial.agent.status()["symmetry"]
    return scores


def trip(trial: Trial, place: int, truly_at: complex) -> float | None:
    """How far from the place it stops, in metres; None if it does not say that it has arrived."""
    trial.agent.go_to(place)
    for _ in trial.run(PATIENCE_SECONDS):
        where = trial.agent.board.whereabouts
        if where and where.goal and where.goal.state != "driving":
            arrived = where.goal.state == "arrived"
            return abs(trial.finish(1).simulator.position - truly_at) if arrived else None
    return None


def find_itself(trial: Trial) -> tuple[int, int | None]:
    """The first place that it claims, if any, and the corners that it stopped at, that one too."""
    corners: list[complex] = []
    for _ in trial.run(PATIENCE_SECONDS):
        stride, where = trial.agent.board.stride, trial.agent.board.whereabouts
        here = trial.log.moments[-1].position
        stopped = stride and stride.step == trial.agent.steps - 1 and stride.corner is not None
        if stopped and not (corners and abs(corners[-1] - here) < SAME_PLACE):
            corners.append(here)
        if where and (where.place or where.symmetry > 1):
            return len(corners), where.place
    return len(corners), None
