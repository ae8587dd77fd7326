"""What was learned and done, held against the simulator's ground truth."""

from typing import Any

import numpy as np

from ssh_bootstrap.evaluation.anatomy import Scores, score_motors, score_senses
from ssh_bootstrap.evaluation.laps import laps_of, returns_of
from ssh_bootstrap.evaluation.log import Log
from ssh_bootstrap.sim.simulator import Simulator

MIN_LAP_SPEED = 0.5  # of top speed


def score(log: Log, simulator: Simulator, status: dict[str, Any]) -> Scores:
    """Every key is always there; its value is None where the run did not get that far."""
    reached = status["reached"]
    return {
        **score_senses(simulator, status),
        **score_motors(simulator, status),
        "sensorimotor_s": reached.get("control"),
        **score_following(log, simulator),
        "returned_to_view": any(truly for _, truly in returns_of(log)),
        "robot_s": round(len(log.moments) * simulator.robot.period, 6),
    }


def score_following(log: Log, simulator: Simulator) -> Scores:
    period, top_speed = simulator.robot.period, simulator.robot.top_speeds()[0]
    closed_loop = [
        (index, moment)
        for index, moment in enumerate(log.moments)
        if moment.stage == "mapping" and moment.behavior == "follow"
    ]
    clearances = np.array([simulator.walls.clearance(m.position) for _, m in closed_loop])
    speeds = [
        lap.length / ((lap.end - lap.start) * period * top_speed)
        for lap in laps_of(log)
        if not any(moment.contact for moment in log.moments[lap.start : lap.end])
    ]
    error = np.sqrt(np.mean((clearances - np.median(clearances)) ** 2)) if closed_loop else None
    return {
        "following_s": round(closed_loop[0][0] * period, 6) if closed_loop else None,
        "lapped": bool(speeds and max(speeds) >= MIN_LAP_SPEED),
        "lap_speed": float(max(speeds)) if speeds else None,
        "clearance_cm": float(100 * np.median(clearances)) if closed_loop else None,
        "follow_error_cm": None if error is None else float(100 * error),
        "contacts_following": sum(moment.contact for _, moment in closed_loop),
    }
