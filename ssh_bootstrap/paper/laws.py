"""The control laws of figures 13 and 19. Time is in steps."""

import math

from ssh_bootstrap.control.laws import Drive, Tolerances
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.numeric import TAU, clip
from ssh_bootstrap.core.samples import Track
from ssh_bootstrap.paper.constants import Constants


class PaperLaws:
    def __init__(self, plant: Plant, constants: Constants) -> None:
        self._plant, self._constants = plant, constants
        # Contexts are discrete, so this little means "in the constant context itself".
        same_context = TAU / len(plant.variable.contexts) / 4
        self.tolerances = Tolerances(
            homed=constants.on_path,
            on_path=constants.on_path,
            off_path=constants.off_path,
            turned=same_context,
            aligned=same_context,
        )
        self._last: Track | None = None
        self._integral = 0.0

    def can_home(self, track: Track) -> float:
        variable, context = self._plant.variable, self._context(track)
        if variable.contexts[context] in variable.constant_contexts:
            return 0.0
        return max(0.0, 2 * abs(variable.correlations[context]) - 1)

    def home(self, track: Track) -> Drive:
        error, _ = self._observe(track)
        slope = self._plant.variable.slopes[self._context(track)]
        return drive_of(self._plant, self._pi(error) / slope, 0.0)

    def correct(self, track: Track, side: int, direction: int, turned: float) -> Drive:
        error, rate = self._observe(track)
        correction = self._plant.dynamic.corrections[side]
        if correction.order == 1:
            turn = self._pi(error) / correction.gain
        else:
            turn = self._pid(error, rate) / (direction * correction.gain)
        return drive_of(self._plant, direction, turn)

    def _pi(self, error: float) -> float:
        zeta, omega = self._constants.zeta, self._constants.omega
        return 2 * zeta * omega * error + omega**2 * self._integral

    def _pid(self, error: float, rate: float) -> float:
        """The paper's PD law, and an integral for the steady turn of an impure advance."""
        zeta, omega = self._constants.zeta, self._constants.omega
        bias = self._constants.integral * omega**3 * self._integral
        return omega**2 * error + 2 * zeta * omega * rate + bias

    def _observe(self, track: Track) -> tuple[float, float]:
        """The error and its rate. Another track is another variable, with no past."""
        if not (self._last and self._last.id == track.id):
            self._last, self._integral = track, 0.0
        error, rate = self._plant.dynamic.target - track.value, self._last.value - track.value
        self._last = track
        self._integral += error
        return error, rate

    def _context(self, track: Track) -> int:
        contexts = self._plant.variable.contexts
        return min(range(len(contexts)), key=lambda k: math.dist(contexts[k], track.position))


def drive_of(plant: Plant, advance: float, turn: float) -> Drive:
    """From the paper's signals, each in -1..1 of a unit motor vector, to shares of top speed."""
    return clip(advance, 1.0) / plant.top_advance, clip(turn, 1.0) / plant.top_turn
