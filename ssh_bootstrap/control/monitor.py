"""Notices when the robot no longer behaves as its models say (section 10.2).

Many innocent things look wrong for a moment, so a suspicion only calls for a `SelfTest`.
"""

from typing import Literal, NamedTuple

import numpy as np

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.symptoms import CELLS, Symptoms
from ssh_bootstrap.core.models import Knowledge
from ssh_bootstrap.core.numeric import TAU, bridge_gaps
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.basins import Resampler

SUSPICION_SECONDS = 2.0

Doubt = Literal["blocked", "odd"]


class Fault(NamedTuple):
    depth: int  # how many models still hold
    cause: str


class Monitor:
    def __init__(self, knowledge: Knowledge, period: float) -> None:
        assert knowledge.motor
        assert knowledge.motor.image
        self._plant, self._array = Plant(knowledge, period), knowledge.motor.image
        self._resample = None
        if self._array.shape != "grid":
            self._resample = Resampler(self._array, self._plant.variable.polarity, CELLS)

    def suspects(self, recent: Experience) -> Doubt | None:
        """What in the last `SUSPICION_SECONDS` calls for a self-test, if anything."""
        if not self._resample:
            return "blocked" if self._is_frozen(recent) else None
        symptoms = Symptoms(self._plant, self._array, self._resample, recent)
        spinning = np.concatenate(symptoms.spinning())
        if len(spinning) >= symptoms.pair and (
            symptoms.contradicted(spinning, 0.5).any() or symptoms.out_of_order(spinning).any()
        ):
            return "odd"
        some = symptoms.starts[:: symptoms.pair // 2 or 1]
        expected, seen = symptoms.approaches(some)
        if len(expected) >= 3 and np.median(seen / expected) < 0.2:
            return "blocked" if np.abs(seen / expected).mean() < 0.2 else "odd"
        return "odd" if symptoms.standing_out().any() or symptoms.turns_wrongly(some) else None

    def diagnose(self, test: Experience) -> Fault | None:
        """What a self-test, so far, shows to be broken.

        A passer-by, or a sensor that reads late, can mimic a fault while the robot moves one
        way. So the evidence must be the same both ways.
        """
        if not self._resample:
            return None
        symptoms = Symptoms(self._plant, self._array, self._resample, test)
        sweeps = symptoms.spinning()
        if np.ptp(symptoms.turned) > TAU / 2 and symptoms.turns_wrongly(np.concatenate(sweeps)):
            return Fault(1, "turning no longer turns the image as it did")

        expected, seen = symptoms.approaches(symptoms.starts)
        opposite = np.abs(seen + expected) < 0.4 * np.abs(expected)
        # The first step away may only have pushed against the wall.
        ways = (expected < 0, 0.7), (expected > 0, 0.35)
        if all(way.any() and opposite[way].mean() > least for way, least in ways):
            return Fault(1, "advancing now has the opposite effect")

        if min(map(len, sweeps)) >= max(3, 1.5 * symptoms.pair):
            there, back = map(symptoms.travels, sweeps)
            if (
                self._array.shape == "ring"
                and there * back < 0
                and min(abs(there), abs(back)) > 0.3
            ):
                return Fault(1, "turning now moves the robot from its spot")
            broken = np.all([symptoms.contradicted(way, 0.2) for way in sweeps], axis=0)
            broken |= np.all([symptoms.out_of_order(way) for way in sweeps], axis=0)
            if broken.any():
                channel = self._array.channels[int(broken.argmax())]
                return Fault(0, f"sense {channel} no longer agrees with the rest of its array")
        return None

    def _is_frozen(self, recent: Experience) -> bool:
        """Whether a grid's image stood still while the robot was told to advance."""
        plant = self._plant
        signals = plant.signals.frames(recent).signals
        advancing = np.abs(signals[:, plant.variable.advance]).mean() > 0.3 * plant.top_advance
        first, last = bridge_gaps(recent.senses[[0, -1]][:, self._array.channels])
        return bool(advancing and np.median(np.abs(last - first)) <= 2 * self._array.noise + 1e-9)
