"""The commands that are too small to move the robot."""

import numpy as np

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.inspection.findings import DeadBand

MIN_PAIRS = 4


def find_dead_band(
    motor: str, times: Floats, sent: Floats, measured: Floats, noise: float
) -> DeadBand | None:
    """From steady commands on one axis, and the motion along it. None if none was small."""
    # Under a command that is lost in the noise, moving and standing look alike.
    usable = ~np.isnan(measured) & (np.abs(sent) > 2 * noise)
    order = np.flatnonzero(usable)[np.argsort(np.abs(sent[usable]))]
    if len(order) < 2 * MIN_PAIRS:
        return None
    sizes, ratios = np.abs(sent[order]).round(4), measured[order] / sent[order]
    usual = float(np.median(ratios[sizes >= np.quantile(sizes, 0.8)]))
    if usual < 0.1:
        return None
    still = np.abs(ratios) < 0.2 * usual

    # The edge is where "still below, moving above" has the fewest exceptions.
    edges = np.append(0, np.flatnonzero(np.diff(sizes)) + 1)
    edge = int(edges[np.argmax(np.append(0, np.cumsum(2 * still - 1))[edges])])
    if edge >= MIN_PAIRS and still[:edge].mean() > 0.85 and still[edge:].mean() < 0.2:
        # On a single occasion it may have been against a wall.
        occasions = 1 + int(np.sum(np.diff(np.sort(times[order[:edge]])) > 1.5))
        return DeadBand(motor, float(sizes[edge - 1]), float(sizes[edge]), occasions > 1)
    smallest = float(sizes[MIN_PAIRS - 1])
    if smallest < 0.5 * sizes[-1] and not still[:MIN_PAIRS].any():
        return DeadBand(motor, 0.0, smallest, True)
    return None
