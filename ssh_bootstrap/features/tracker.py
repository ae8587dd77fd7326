"""The tracker: gives each focus of an image an identity that lasts from frame to frame."""

import itertools
from collections.abc import Sequence

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.features.language import Elements, Foci, Focus, Frames, Predictor

JUMP_ELEMENTS = 2.2  # a focus further than this from the expected place is another thing
# Its limits, in radii of the array: a dense array is no stricter than most, and a sparse one
# does not take one wall of a corner for the other.
JUMPS = (0.55, 0.87)


class Tracker:
    def __init__(self, array: SensorArray, predictor: Predictor) -> None:
        points = np.array(array.positions)[:, :2] @ np.array([1, 1j])
        spacing = np.median(np.abs(np.diff(points)))
        self._jump = float(
            np.clip(JUMP_ELEMENTS * spacing, *np.multiply(JUMPS, np.abs(points).mean()))
        )
        self._predict = predictor
        self._tracks: dict[int, Focus] = {}
        self._unseen: dict[int, int] = {}  # for how many frames, of those that are only remembered
        self._ids = itertools.count()
        self._step = -1

    def follow(self, foci: Foci, frames: Frames) -> Elements:
        steps, signals = frames.steps.tolist(), frames.signals.tolist()
        return [self._update(steps[frame], seen, signals[frame]) for frame, seen in enumerate(foci)]

    def _update(self, step: int, seen: list[Focus], signals: Sequence[float]) -> dict[int, Focus]:
        if step != self._step + 1:
            self._tracks = {}
        self._step = step
        predict, trust, unseen = self._predict, self._predict.trust, self._unseen
        expected, claims, claimants = {}, [], set()
        for key, (value, position) in self._tracks.items():
            guess, place = expected[key] = predict.expect(
                value, position, signals, key not in unseen
            )
            for index, (reading, there) in enumerate(seen):
                # A thin thing can slip between two elements, which then see what lies behind it.
                distance = abs(there - place)
                if distance <= self._jump and not predict.hides(guess, reading):
                    # The oldest track has first claim, so that its identity outlasts a lapse, but
                    # not on something much nearer than it is.
                    age = key if trust else 0
                    claims.append((predict.hides(reading, guess), age, distance, key, index))
                    claimants.add(key)
        claims.sort()

        tracks = self._tracks = {}
        unclaimed, self._unseen = dict(enumerate(seen)), {}
        for _, _, _, key, index in claims:
            if key in expected and index in unclaimed:
                (reading, there), (guess, place) = unclaimed.pop(index), expected.pop(key)
                tracks[key] = reading + trust * (guess - reading), there + trust * (place - there)
        for key, focus in expected.items():
            lapse = unseen.get(key, 0) + 1
            if lapse <= predict.memory and key not in claimants:
                tracks[key], self._unseen[key] = focus, lapse
        for focus in unclaimed.values():
            tracks[next(self._ids)] = focus
        return tracks
