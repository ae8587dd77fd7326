"""The tracker: gives each focus of an image an identity that lasts from frame to frame."""

import itertools
from collections.abc import Sequence

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.features.language import Frames, Predictor, Trace

JUMP_ELEMENTS = 2.2  # a focus further than this from the expected place is another thing
# Its limits, in radii of the array: a dense array is no stricter than most, and a sparse one
# does not take one wall of a corner for the other.
JUMPS = (0.55, 0.87)

_State = tuple[float, complex, int]  # value, position, frames unseen


class Tracker:
    def __init__(self, array: SensorArray, predictor: Predictor) -> None:
        points = np.array(array.positions)[:, :2] @ np.array([1, 1j])
        spacing = np.median(np.abs(np.diff(points)))
        self._jump = float(
            np.clip(JUMP_ELEMENTS * spacing, *np.multiply(JUMPS, np.abs(points).mean()))
        )
        self._predict = predictor
        self._tracks: dict[int, _State] = {}
        self._ids = itertools.count()
        self._step = -1

    def __call__(self, foci: Trace, frames: Frames) -> Trace:
        assert foci.positions is not None
        steps = frames.steps.tolist()
        seen: list[list[tuple[float, complex]]] = [[] for _ in steps]
        for frame, value, (x, y) in zip(
            foci.frames.tolist(), foci.values.tolist(), foci.positions.tolist(), strict=True
        ):
            seen[frame].append((value, complex(x, y)))

        entries = []
        for frame, signals in enumerate(frames.signals.tolist()):
            if steps[frame] != self._step + 1:
                self._tracks = {}
            self._step = steps[frame]
            self._update(seen[frame], signals)
            entries += [(frame, key, v, p.real, p.imag) for key, (v, p, _) in self._tracks.items()]
        table = np.array(entries).reshape(-1, 5)
        return Trace(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2], table[:, 3:])

    def _update(self, seen: list[tuple[float, complex]], signals: Sequence[float]) -> None:
        predict = self._predict
        expected = {
            key: predict(value, position, signals, not unseen)
            for key, (value, position, unseen) in self._tracks.items()
        }
        trust = predict.trust
        # A thin thing can slip between two elements, which then see what lies behind it.
        # The oldest track has first claim, so that its identity outlasts a lapse, but not on
        # something much nearer than it is.
        pairs = [
            ((predict.hides(value, guess), key if trust else 0, distance), key, index)
            for key, (guess, place) in expected.items()
            for index, (value, position) in enumerate(seen)
            if (distance := abs(position - place)) <= self._jump and not predict.hides(guess, value)
        ]
        unclaimed = dict(enumerate(seen))
        tracks: dict[int, _State] = {}
        for _, key, index in sorted(pairs):
            if key in expected and index in unclaimed:
                (value, position), (guess, place) = unclaimed.pop(index), expected.pop(key)
                blend = value + trust * (guess - value), position + trust * (place - position)
                tracks[key] = (*blend, 0)
        for key, (value, position) in expected.items():
            unseen = self._tracks[key][2] + 1
            if unseen <= predict.memory and all(key != pair[1] for pair in pairs):
                tracks[key] = value, position, unseen
        for value, position in unclaimed.values():
            tracks[next(self._ids)] = value, position, 0
        self._tracks = tracks
