"""When to give up: on a spot, on a trail, and on the whole map."""

from ssh_bootstrap.control.policies import ISLAND_TURNS
from ssh_bootstrap.core.maps import Stride
from ssh_bootstrap.core.numeric import TAU
from ssh_bootstrap.topology.locator import Locator

# Lengths are in margins.
MAX_FAILURES = 3
SAME_FAILURE = 1.0
RUT = 4.5  # it is in a rut if it keeps this near one point for so many halts, or so far a drive
RUT_HALTS, RUT_TRAVEL = 12, 40.0
PEN, PEN_HALTS = 1.5, 4  # before it has found a contour, it waits less in so small a spot
PATCH = 4.0
NOTHING_NEW = 600.0
MAX_LAPS = 12  # of one trail that does not close
NOOKS = 200  # stations in which a ragged wall may add a turn to a trail
MAX_STATIONS = 30_000


class Patience:
    def __init__(self) -> None:
        self.trouble: str | None = None  # why no map can be made
        self._failures: list[complex] = []
        self._rut: Stride | None = None
        self._halts, self._spread = 0, 0.0
        self._last_rut: complex | None = None
        self.is_trapped = False  # the last rut was a tight one, or where the one before was
        self._patches: set[tuple[int, int]] = set()
        self._largest = 0  # stations
        self._began = self._roamed = self._grew = 0.0  # the travel then

    def has_failed_enough(self, point: complex) -> bool:
        """Count one more failure at this point of the chart."""
        self._failures.append(point)
        return sum(abs(other - point) < SAME_FAILURE for other in self._failures) >= MAX_FAILURES

    def refresh(self) -> None:
        """Something has been achieved."""
        self._rut = None

    def is_in_a_rut(self, locator: Locator, stride: Stride) -> bool:
        """As beside something too thin or too lively to follow. It is then out of it."""
        point = complex(*stride.point)
        if not self._rut or abs(point - complex(*self._rut.point)) > RUT:
            self._rut, self._halts, self._spread = stride, 0, 0.0
        self._halts += stride.halted
        self._spread = max(self._spread, abs(point - complex(*self._rut.point)))
        stuck = self._halts > RUT_HALTS or stride.travel > self._rut.travel + RUT_TRAVEL
        penned = not locator.ground.enclosed and self._halts > PEN_HALTS and self._spread < PEN
        if locator.trail and not locator.ground.enclosed:
            stuck |= locator.trail.winding > (ISLAND_TURNS + len(locator.trail) / NOOKS) * TAU
        if stuck or penned:
            again = self._last_rut is not None and abs(point - self._last_rut) < RUT / 2
            self.is_trapped, self._last_rut = again or penned, point
            self.refresh()
        return stuck or penned

    def take_stock(self, locator: Locator, stride: Stride, exploring: bool) -> None:
        """There is trouble if it drives on and on, without coming to new ground or to an end."""
        trail, travel, point = locator.trail, stride.travel, locator.pose.point / PATCH
        size = len(locator.ground.chart) + len(trail or ())
        if not exploring:
            self._patches, self._largest = set(), 0
            self._began = self._roamed = self._grew = travel
        elif (patch := (round(point.real), round(point.imag))) not in self._patches:
            self._patches.add(patch)
            self._roamed = travel
        # Where the reckoning drifts, all ground looks new, so the chart must grow as well.
        if size > self._largest:
            self._largest, self._grew = size, travel
        last = min(self._roamed, self._grew)
        circling = trail and abs(trail.winding) > (MAX_LAPS + len(trail) / NOOKS) * TAU
        if circling or travel - last > max(NOTHING_NEW, 3 * (last - self._began)):
            self.trouble = (
                "the same ground never looks the same twice; the wheels may slip too much, or "
                "too many things may be moving about"
            )
        elif size > MAX_STATIONS:
            self.trouble = f"the contours are longer than the limit of {MAX_STATIONS} strides"
