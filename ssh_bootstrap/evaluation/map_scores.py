"""A map, held against the true contours and against where the robot stood for each place."""

import itertools
from typing import Any

import numpy as np

from ssh_bootstrap.core.numeric import Floats, Points
from ssh_bootstrap.evaluation.anatomy import Scores
from ssh_bootstrap.evaluation.contours import contours_of
from ssh_bootstrap.evaluation.laps import SAME_PLACE
from ssh_bootstrap.evaluation.log import Log
from ssh_bootstrap.sim.simulator import Simulator

FAULTS = ("merged", "split", "false_places", "missed_corners", "missed_contours")


def score_map(log: Log, simulator: Simulator, status: dict[str, Any], clearance: float) -> Scores:
    """`clearance` is the distance in metres at which the robot followed walls."""
    ready = next((i for i, moment in enumerate(log.moments) if moment.stage == "ready"), None)
    named = {id: spot for id, spot in log.first_stands().items() if id in status["places"]}
    if not (named and clearance):
        return dict.fromkeys(("map_right", "places", *FAULTS, "effort"))
    spots = np.array(list(named.values()))
    contours = contours_of(simulator.walls, clearance, complex(spots[0]))
    homes = np.array([_gaps(spots, contour.points) for contour in contours]).argmin(axis=0)

    faults = dict.fromkeys(FAULTS, 0)
    strays = {id for _, id, at in log.stands() if abs(at - named.get(id, at)) > 2 * SAME_PLACE}
    faults["merged"] = len(strays)
    for index, contour in enumerate(contours):
        here = spots[homes == index]
        astray = int(np.count_nonzero(_gaps(here, contour.bends) > SAME_PLACE))
        anchored = len(here) == 1 and not len(contour.corners)
        faults["false_places"] += 0 if anchored else astray
        faults["missed_corners"] += int(np.count_nonzero(_gaps(contour.corners, here) > SAME_PLACE))
        faults["missed_contours"] += not len(here)
        pairs = itertools.combinations(here.tolist(), 2)
        faults["split"] += sum(abs(one - other) < SAME_PLACE for one, other in pairs)

    driven = [moment.position for moment in log.moments[:ready] if moment.stage == "mapping"]
    return {
        "map_right": ready is not None and not any(faults.values()),
        "places": len(status["places"]),
        **faults,
        "effort": float(np.abs(np.diff(driven)).sum() / sum(c.length for c in contours)),
    }


def _gaps(points: Points, others: Points) -> Floats:
    """From each point to the nearest of the others."""
    return np.asarray(np.abs(points[:, None] - others).min(axis=1, initial=np.inf))
