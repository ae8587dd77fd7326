"""Decides when to consult the method's monitor, and on what."""

from bisect import bisect_left
from collections import deque
from operator import attrgetter

import numpy as np

from ssh_bootstrap.agent.board import Activity
from ssh_bootstrap.agent.stage import Setup, fit_interval
from ssh_bootstrap.control.monitor import SUSPICION_SECONDS, Doubt, Fault, Monitor
from ssh_bootstrap.control.probes import SELF_TEST
from ssh_bootstrap.core.models import Knowledge
from ssh_bootstrap.core.samples import Experience, Sample

LONGEST_TEST_SECONDS = 30.0
STEADY = 0.3  # a motor's signal may change so much, on one path
ON_A_PATH_SECONDS = 4.0  # between looks at the motion, while the commands are steady
# Tests may follow each other at once, but in the long run they get only a share of the time.
TESTS_IN_A_ROW = 3
TESTING_SHARE = 0.08


class Watch:
    def __init__(self, setup: Setup) -> None:
        self._dimensions, self._make_monitor = setup.dimensions, setup.method.monitor
        self._samples: deque[Sample] = deque(maxlen=setup.dimensions.steps(LONGEST_TEST_SECONDS))
        self._interval = fit_interval(setup.dimensions)
        self._monitor: Monitor | None = None
        self._revision = -1
        self._testing_since: int | None = None
        self._rested = 0  # the step from which the latest samples are fit to judge
        self._next = 0  # the step at which motion is next judged
        self._applied = np.zeros(setup.dimensions.n_motors)  # when it last was
        self._repaid = 0  # the step by which past tests will have been only their share
        self._patient_until = 0

    def look(
        self, sample: Sample, knowledge: Knowledge, doing: Activity | None
    ) -> tuple[Doubt | None, Fault | None]:
        """Any reason to call for a self-test, and any fault that one has shown."""
        self._samples.append(sample)
        if sample.step % self._interval or not (self._make_monitor and knowledge.dynamic and doing):
            return None, None
        steps = self._dimensions.steps
        if not self._monitor or knowledge.revision != self._revision:
            self._monitor = self._make_monitor(knowledge, self._dimensions.period)
            self._revision, self._testing_since = knowledge.revision, None
            self._rested = sample.step + steps(SUSPICION_SECONDS)
            self._repaid = self._patient_until = 0

        if self._testing_since is not None:
            fault = self._monitor.diagnose(self._since(self._testing_since))
            if doing.action != SELF_TEST:
                cost = round((sample.step - self._testing_since) / TESTING_SHARE)
                self._repaid = max(self._repaid, self._testing_since) + cost
                self._patient_until = self._repaid - (TESTS_IN_A_ROW - 1) * cost
                self._testing_since, self._rested = None, sample.step + steps(SUSPICION_SECONDS)
            return None, fault
        if doing.behavior == "idle":
            # At rest, a corner stays on one element just as a broken sensor does.
            self._rested = sample.step + self._interval + steps(SUSPICION_SECONDS)
        if sample.step < self._rested:
            return None, None
        # Motion costs the most to judge, and a fault in it soon makes the commands change.
        changed = np.abs(sample.applied - self._applied).max() > STEADY
        if motion := bool(changed or sample.step >= self._next):
            wait = ON_A_PATH_SECONDS if doing.behavior == "follow" else SUSPICION_SECONDS
            self._next, self._applied = sample.step + steps(wait), sample.applied
        recent = self._since(sample.step - steps(SUSPICION_SECONDS))
        doubt = self._monitor.suspects(recent, motion) if len(recent) > 1 else None
        # A robot that is held back has nothing better to do.
        if not doubt or (doubt == "odd" and sample.step < self._patient_until):
            return None, None
        self._testing_since = sample.step
        return doubt, None

    def _since(self, step: int) -> Experience:
        samples = list(self._samples)
        first = bisect_left(samples, step, key=attrgetter("step"))
        return Experience.of(self._dimensions, samples[first:])
