"""Finds laps, and returns to known views, in a log."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ssh_bootstrap.core.numeric import TAU, pairs_of, wrap
from ssh_bootstrap.evaluation.log import Log

SAME_PLACE = 0.15  # metres
SAME_HEADING = 0.8  # radians
LEAST_AREA = 0.1  # square metres
RETRY_STEPS = 40  # a lap may start at each path's beginning, and this often along it


class Lap(NamedTuple):
    start: int  # moments
    end: int
    length: float  # metres


def laps_of(log: Log, brisk: float = 0.0) -> list[Lap]:
    """Each time it came round to a spot on a path, facing as before, with no wandering.

    Laps do not overlap, except that one of under `brisk` metres a step hides no other.
    """
    # A trial asks at every view, and hours of learning may come before the first path.
    first = next((index for index, m in enumerate(log.moments) if m.stage == "mapping"), 0)
    moments = log.moments[first:]
    positions = np.array([moment.position for moment in moments])
    headings = np.array([moment.heading for moment in moments])
    following = np.array([m.following for m in moments])
    adrift = [m.stage not in ("mapping", "ready") or m.behavior == "wander" for m in moments]
    breaks = np.append(np.flatnonzero(adrift), len(positions))
    begins = np.diff(following, prepend=False) | (np.arange(len(positions)) % RETRY_STEPS == 0)
    swept = (np.roll(positions, 1).conj() * positions).imag.cumsum()
    tree = KDTree(pairs_of(positions))

    laps: list[Lap] = []
    taken = 0
    for start in np.flatnonzero(following & begins).tolist():
        if start < taken:
            continue
        ends = np.array(tree.query_ball_point(tree.data[start], SAME_PLACE, return_sorted=True))
        ends = ends[(ends > start) & (ends < breaks[np.searchsorted(breaks, start)])]
        back = following[ends] & (np.abs(wrap(headings[ends] - headings[start])) < SAME_HEADING)
        # A pirouette, or a trip to and fro, also comes back to where it began.
        areas = (swept[ends] - swept[start] + (positions[ends].conj() * positions[start]).imag) / 2
        if (closed := ends[back & (np.abs(areas) > LEAST_AREA)]).size:
            end = int(closed[0])
            length = float(np.abs(np.diff(positions[start : end + 1])).sum())
            laps.append(Lap(first + start, first + end, length))
            taken = end if length >= brisk * (end - start) else taken
    return laps


def returns_of(log: Log) -> list[tuple[int, bool]]:
    """Each moment when a path ended at a view that a path had ended at before.

    With it, whether the robot had truly stood there for that view, a whole lap ago or more.
    """
    seen: dict[int, list[int]] = {}
    returns = []
    for index, action, view in log.arrivals:
        if action.startswith("follow"):
            here = log.moments[index]
            if earlier := [log.moments[moment] for moment in seen.get(view, [])]:
                truly = any(
                    abs(then.position - here.position) < SAME_PLACE
                    and abs(then.heading - here.heading) > TAU - SAME_HEADING
                    for then in earlier
                )
                returns.append((index, truly))
            seen.setdefault(view, []).append(index)
    return returns
