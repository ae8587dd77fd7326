"""Random floor plans: a rectangle cut into rooms, with a doorway in each cut and some furniture."""

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.schema import Schema
from ssh_bootstrap.sim.shapes import Shape

ROOM_AREA = (10.0, 15.0)  # square metres
MIN_SIDE = 2.2
THICKNESS = 0.12
DOORWAY = (1.0, 1.4)
JAMB = 0.3  # the least wall on each side of a doorway
FURNITURE = (0.3, 0.8)  # the length of a side
AISLE = 1.1  # the least gap round a piece of furniture

Cut = tuple[int, float, float, float]  # the axis that it divides, where, and its two ends


class FloorPlan(Schema):
    rooms: int | None = Field(default=None, ge=1, le=200)  # 1 to 6, at random, when absent
    seed: int | None = Field(default=None, ge=0)  # the run's, when absent

    def build(self, run_seed: int) -> tuple[Shape, list[Shape]]:
        """The outline and the obstacles."""
        rng = np.random.default_rng([run_seed if self.seed is None else self.seed, 2])
        count = self.rooms or int(rng.integers(1, 7))
        aspect = rng.uniform(1.0, 1.6) ** np.array([0.5, -0.5])
        outline = np.array([np.zeros(2), np.sqrt(count * rng.uniform(*ROOM_AREA)) * aspect])
        rooms = [outline]
        cuts: list[Cut] = []
        while len(rooms) < count:
            room = rooms.pop(int(np.argmax([np.ptp(room, axis=0).max() for room in rooms])))
            axis = int(np.ptp(room, axis=0).argmax())
            middle, slack = room[:, axis].mean(), max(0.0, np.ptp(room[:, axis]) / 2 - MIN_SIDE)
            at = middle + rng.uniform(-slack, slack) / 2
            cuts.append((axis, at, room[0, 1 - axis], room[1, 1 - axis]))
            low, high = room.copy(), room.copy()
            low[1, axis] = high[0, axis] = at
            rooms += [low, high]
        walls = [wall for cut in cuts for wall in _with_doorway(cut, cuts, rng)]
        furniture = [piece for room in rooms if (piece := _furniture(room, rng)) is not None]
        return _box(outline), [_box(corners) for corners in walls + furniture]


def _with_doorway(cut: Cut, cuts: list[Cut], rng: np.random.Generator) -> list[Floats]:
    """The two walls of a cut. The doorway is in its longest stretch that no other wall meets."""
    axis, at, start, end = cut
    meeting = [c[1] for c in cuts if c[0] != axis and at in c[2:] and start < c[1] < end]
    stops = np.sort([start, *meeting, end])
    longest = int(np.diff(stops).argmax())
    low, high = stops[longest] + JAMB, stops[longest + 1] - JAMB
    width = min(rng.uniform(*DOORWAY), high - low)
    door = low + rng.uniform() * (high - low - width)
    faces = at + np.array([-0.5, 0.5]) * THICKNESS
    order = [axis, 1 - axis]
    return [
        np.column_stack([faces, span])[:, order] for span in ((start, door), (door + width, end))
    ]


def _furniture(room: Floats, rng: np.random.Generator) -> Floats | None:
    size = rng.uniform(*FURNITURE, 2)
    slack = np.ptp(room, axis=0) - 2 * AISLE - size
    if slack.min() < 0 or rng.uniform() < 0.5:
        return None
    corner = room[0] + AISLE + rng.uniform(0, slack)
    return np.array([corner, corner + size])


def _box(corners: Floats) -> Shape:
    return Shape(box=tuple(corners.ravel().tolist()))
