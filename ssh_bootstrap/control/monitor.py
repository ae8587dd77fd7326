"""Notices when the robot no longer behaves as its models say (section 10.2).

Many innocent things look wrong for a moment, so a suspicion only calls for a `SelfTest`.
"""

from typing import Literal, NamedTuple

import numpy as np

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.resampler import Resampler
from ssh_bootstrap.control.symptoms import ADVANCE, Symptoms
from ssh_bootstrap.core.models import Knowledge
from ssh_bootstrap.core.numeric import TAU, bridge_gaps
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.sensorimotor.spacing import SPARSE

SUSPICION_SECONDS = 2.0
# Against an element's disagreeing so often by chance, in powers of ten.
SUSPICIOUS_ODDS, ODDS_EACH_WAY, ODDS_IN_ALL = 1.5, 2.0, 8.0
# A spin must match so many times better at another turn, both ways. The latter is for a sparse
# array, between whose elements much is guessed.
MISTURNED = (1.08, 2.2)
# One way alone must exceed that by these factors, for a suspicion and for a verdict.
SUSPICIOUSLY, PLAINLY = 1.2, 3.0

Doubt = Literal["blocked", "odd"]


class Fault(NamedTuple):
    depth: int  # how many models still hold
    cause: str


class Monitor:
    def __init__(self, knowledge: Knowledge, period: float) -> None:
        assert knowledge.motor
        assert knowledge.motor.image
        self._plant, self._array = Plant(knowledge, period), knowledge.motor.image
        self._misturned = MISTURNED[len(self._array.channels) <= SPARSE]
        self._resample = None
        if self._array.shape != "grid":
            self._resample = Resampler(self._array)

    def suspects(self, recent: Experience, motion: bool = True) -> Doubt | None:
        """What in the last `SUSPICION_SECONDS` calls for a self-test, if anything.

        Without `motion` it asks only whether an element stands out from its neighbours.
        """
        if not self._resample:
            return "blocked" if self._is_frozen(recent) else None
        symptoms = Symptoms(self._plant, self._array, self._resample, recent)
        doubt = self._doubts_motion(symptoms) if motion else None
        return doubt or ("odd" if symptoms.standing_out().any() else None)

    def _doubts_motion(self, symptoms: Symptoms) -> Doubt | None:
        for rows in filter(len, symptoms.sweeps()):
            odds, worse = symptoms.odd_one_out(rows).max(), symptoms.misturned(rows).worse
            if odds > SUSPICIOUS_ODDS or worse > SUSPICIOUSLY * self._misturned:
                return "odd"
        some = symptoms.starts[:: symptoms.pair // 2 or 1]
        expected, seen = symptoms.approaches(some)
        if len(expected) >= 3 and np.median(seen / expected) < 0.2:
            return "blocked" if np.abs(seen / expected).mean() < 0.2 else "odd"
        return "odd" if symptoms.turns_wrongly(some) else None

    def diagnose(self, test: Experience) -> Fault | None:
        """What a self-test, so far, shows to be broken.

        A passer-by, or a sensor that reads late, can mimic a fault while the robot moves one
        way. So the evidence must be the same both ways.
        """
        if not self._resample:
            return None
        symptoms = Symptoms(self._plant, self._array, self._resample, test)
        sweeps = symptoms.sweeps()
        # A broken element looks like a thin thing at rest, but thin things may be all there is.
        less, more = sorted(
            min(symptoms.misturned(rows, thin) for thin in (False, True)) for rows in sweeps
        )
        plainly = np.ptp(symptoms.turned) > TAU / 2 and more.worse > PLAINLY * self._misturned
        plainly = plainly and symptoms.shows_a_wall()
        # Somebody walking round the robot adds to its turn one way, and takes from it the other.
        if plainly or (less.worse > self._misturned and less.further == more.further):
            return Fault(1, "turning no longer turns the image as it did")

        odds = np.array([symptoms.odd_one_out(rows) for rows in sweeps])
        proof = odds.sum(axis=0) * (odds.min(axis=0) > ODDS_EACH_WAY)
        if proof.max() > ODDS_IN_ALL:
            channel = self._array.channels[int(proof.argmax())]
            return Fault(0, f"sense {channel} no longer agrees with the rest of its array")

        expected, seen = symptoms.approaches(symptoms.starts)
        opposite = np.abs(seen + expected) < 0.4 * np.abs(expected)
        # The first step away may only have pushed against the wall.
        ways = (expected < 0, 0.7), (expected > 0, 0.35)
        backward = all(way.any() and opposite[way].mean() > least for way, least in ways)
        # An element that is out of place puts the nearest thing on the wrong side, and a passer-by
        # may be the nearest thing.
        if backward and odds.max() < ODDS_EACH_WAY and symptoms.contrary() > 0.7:
            return Fault(1, "advancing now has the opposite effect")
        return None

    def _is_frozen(self, recent: Experience) -> bool:
        """Whether a grid's image stood still while the robot was told to advance."""
        advancing = np.abs(self._plant.acted_in(recent)[:, ADVANCE]).mean() > 0.3
        first, last = bridge_gaps(recent.senses[[0, -1]][:, self._array.channels])
        return bool(advancing and np.median(np.abs(last - first)) <= 2 * self._array.noise + 1e-9)
