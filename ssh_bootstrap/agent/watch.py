"""Decides when to consult the method's monitor, and on what."""

from collections import deque
from itertools import takewhile

from ssh_bootstrap.agent.board import Activity
from ssh_bootstrap.agent.stage import Setup, fit_interval
from ssh_bootstrap.control.monitor import SUSPICION_SECONDS, Doubt, Fault, Monitor
from ssh_bootstrap.control.probes import SELF_TEST
from ssh_bootstrap.core.models import Knowledge
from ssh_bootstrap.core.samples import Experience, Sample

LONGEST_TEST_SECONDS = 30.0
# After a test that finds nothing, suspicion rests; for longer each time that it soon returns.
REST_SECONDS = (3.0, 24.0)
SOON_SECONDS = 20.0


class Watch:
    def __init__(self, setup: Setup) -> None:
        self._dimensions, self._make_monitor = setup.dimensions, setup.method.monitor
        self._samples: deque[Sample] = deque(maxlen=setup.dimensions.steps(LONGEST_TEST_SECONDS))
        self._interval = fit_interval(setup.dimensions)
        self._monitor: Monitor | None = None
        self._revision = -1
        self._testing_since: int | None = None
        self._rest, self._rested = 0.0, 0

    def __call__(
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
            self._rest, self._rested = 0.0, sample.step + steps(SUSPICION_SECONDS)

        if self._testing_since is not None:
            fault = self._monitor.diagnose(self._since(self._testing_since))
            if doing.action != SELF_TEST:
                self._testing_since, self._rested = None, sample.step + steps(self._rest)
            return None, fault
        if doing.behavior == "idle":
            # At rest, a corner stays on one element just as a broken sensor does.
            self._rested = sample.step + self._interval + steps(SUSPICION_SECONDS)
        if sample.step < self._rested:
            return None, None
        doubt = self._monitor.suspects(self._since(sample.step - steps(SUSPICION_SECONDS)))
        if not doubt:
            return None, None
        again = sample.step - self._rested < steps(SOON_SECONDS)
        self._rest = min(max(2 * self._rest * again, REST_SECONDS[0]), REST_SECONDS[1])
        self._testing_since = sample.step
        return doubt, None

    def _since(self, step: int) -> Experience:
        latest = takewhile(lambda sample: sample.step >= step, reversed(self._samples))
        return Experience.of(self._dimensions, list(latest)[::-1])
