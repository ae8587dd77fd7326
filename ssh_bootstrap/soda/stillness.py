"""Tells from the senses alone whether the robot is getting anywhere."""

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Bools, Floats
from ssh_bootstrap.core.samples import Dimensions

STALL_SECONDS = 0.8
BLANK = 0.9  # the share of an image that is saturated, at one end, when nothing is in view
CREEP = 0.003  # no primitive is pure, so a robot that pushes at a wall still turns a little


def has_changed(image: SensorArray, before: Floats, after: Floats) -> Bools:
    """Whether what is in view differs by more than noise, between two senses or rows of them."""
    seen = _in_view(image, before) | _in_view(image, after)
    changes = np.fmax(np.abs(after - before)[..., image.channels], 0.0) * seen
    return np.asarray(changes.sum(axis=-1) > (1.8 * image.noise + CREEP) * seen.sum(axis=-1))


def _in_view(image: SensorArray, senses: Floats) -> Bools:
    readings, (low, high) = senses[..., image.channels], image.limits
    return np.asarray((readings > low) & (readings < high))


class Stall:
    """Something is in view, and it has stopped changing. In open space nothing changes either."""

    def __init__(
        self, image: SensorArray, dimensions: Dimensions, delay: int, sense: Floats
    ) -> None:
        self._image, self._patience = image, dimensions.steps(STALL_SECONDS) + delay
        self._anchor, self._waited = sense, 0

    def __call__(self, sense: Floats) -> bool:
        self._waited += 1
        if self._waited < self._patience:
            return False
        readings, (low, high) = sense[self._image.channels], self._image.limits
        blank = min(np.mean(readings > low), np.mean(readings < high)) < 1 - BLANK
        stalled = not (blank or has_changed(self._image, self._anchor, sense))
        self._anchor, self._waited = sense, 0
        return stalled
