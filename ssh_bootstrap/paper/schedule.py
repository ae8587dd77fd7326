"""The paper's rule for stopping: wander for a set time, then fit."""

from collections.abc import Callable
from typing import Any, TypeVar

from ssh_bootstrap.core.models import Knowledge, Model
from ssh_bootstrap.core.samples import Experience

M = TypeVar("M", bound=Model)

REPORTS = 8  # drafts in a period, to show progress
RETRY_SECONDS = 300.0  # of more wandering, after a fit that fails


def on_schedule(seconds: float, blank: type[M], fit: Callable[..., M]) -> Callable[..., M]:
    """An estimator that gives `fit` its own stage's experience, once there is so much of it."""

    def estimator(experience: Experience, knowledge: Knowledge, *rest: Any) -> M:
        now, period = int(experience.steps[-1]), experience.dimensions.steps(seconds)
        own = between(experience, knowledge.revision, now)
        if len(own) < period:
            return blank(
                confidence=len(own) / period,
                missing="the wandering period has not ended",
                due=now + min(period // REPORTS, period - len(own)),
            )
        model = fit(own, knowledge, *rest)
        retry = now + experience.dimensions.steps(RETRY_SECONDS)
        return model if model.settled else model.but(due=retry)

    return estimator


def between(experience: Experience, after: int, until: int) -> Experience:
    """What happened after one step, up to and including another."""
    rows = slice(*experience.steps.searchsorted([after, until], side="right"))
    return Experience(
        experience.dimensions,
        experience.steps[rows],
        experience.senses[rows],
        experience.applied[rows],
        tuple(e for e in experience.episodes if after < e.started and e.ended <= until),
    )
