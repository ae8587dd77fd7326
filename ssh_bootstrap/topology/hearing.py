"""What a stride says that the one before it did not."""

from collections import deque
from typing import NamedTuple

from ssh_bootstrap.core.maps import Stride
from ssh_bootstrap.core.numeric import TAU, wrap

BEND = 0.15  # radians; less than this between two strides is noise
MOUTH = 0.36 * TAU  # between the directions of a gap's two walls, at least
MAX_LINK = 3.0  # margins between two stations of one contour


class Sighting(NamedTuple):
    """A wall, in the odometer's frame."""

    normal: float
    bend: float  # since the sighting before
    bent: float  # since it was last straight
    length: float  # of contour since the sighting before

    @property
    def surprise(self) -> float:
        """The evidence if it is as a chart says. Straight walls are all alike, as are pillars."""
        bend = min(self.bend, 2.0) * (self.bent < TAU / 2 or self.bend > 1.0)
        return 0.18 * self.length + 1.6 * max(0.0, bend - 0.1)


class Heard(NamedTuple):
    stride: Stride
    before: Stride
    point: complex
    shift: complex
    walls: list[Sighting]  # two in a corner
    has_turned_in: bool  # sharply, away from the wall that it was following
    ripe: int  # the step from which finding a corner here again will count

    @property
    def is_pinched(self) -> bool:
        """Whether the mouth of a gap has stopped it."""
        return len(self.walls) > 1 and self.walls[1].bend > MOUTH

    def leads_to(self, later: "Heard") -> bool:
        """Whether the robot has kept to one contour since."""
        return later.stride.leg == self.stride.leg and abs(later.point - self.point) < MAX_LINK


class Listener:
    def __init__(self, ripening: int) -> None:
        """`ripening` is the steps for which a corner must last, to be a place."""
        self._ripening = ripening
        self._last: Stride | None = None
        self._normal: float | None = None
        self._bent = 0.0
        self._turns: deque[float] = deque(maxlen=3)

    def __call__(self, stride: Stride) -> Heard:
        last, self._last = self._last or stride, stride
        before, after = self._normal, stride.wall
        turned = 0.0 if before is None or after is None else stride.way * wrap(before - after)
        self._turns.append(turned * (stride.leg == last.leg))
        if turned_in := sum(self._turns) > TAU / 6:
            self._turns.clear()
        point = complex(*stride.point)
        shift = point - complex(*last.point)
        walls: list[Sighting] = []
        for normal in (stride.wall, stride.corner):
            if normal is not None:
                bend = 0.0 if self._normal is None else abs(wrap(normal - self._normal))
                self._bent = (self._bent + bend) * (bend > BEND)
                walls.append(Sighting(normal, bend, self._bent, min(abs(shift), 1.0) * (not walls)))
                self._normal = normal
        if not walls and not stride.halted:
            self._normal = None
        return Heard(stride, last, point, shift, walls, turned_in, stride.step + self._ripening)
