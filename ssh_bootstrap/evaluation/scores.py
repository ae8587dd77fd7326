"""What was learned and done, held against the simulator's ground truth."""

from typing import Any

import numpy as np

from ssh_bootstrap.evaluation.anatomy import Scores, score_motors, score_senses
from ssh_bootstrap.evaluation.laps import laps_of, returns_of
from ssh_bootstrap.evaluation.log import Log, Moment
from ssh_bootstrap.evaluation.map_scores import score_map
from ssh_bootstrap.sim.faults import Faults
from ssh_bootstrap.sim.simulator import Simulator

MIN_LAP_SPEED = 0.5  # of top speed


def score(log: Log, simulator: Simulator, status: dict[str, Any]) -> Scores:
    """Every key is always there; its value is None where the run did not get that far."""
    reached, following = status["reached"], score_following(log, simulator)
    return {
        **score_senses(simulator, status),
        **score_motors(simulator, status),
        "sensorimotor_s": reached.get("control"),
        **following,
        "returned_to_view": any(truly for _, truly in returns_of(log)),
        "mapped_s": reached.get("ready"),
        **score_map(log, simulator, status, (following["clearance_cm"] or 0.0) / 100),
        **score_repairs(log, simulator, status),
        "robot_s": round(len(log.moments) * simulator.robot.period, 6),
    }


def lap_speeds(log: Log, simulator: Simulator) -> list[float]:
    """Of each lap without contact, as a share of top speed."""
    top_stride = simulator.robot.period * simulator.robot.top_speeds()[0]
    return [
        lap.length / ((lap.end - lap.start) * top_stride)
        for lap in laps_of(log, MIN_LAP_SPEED * top_stride)
        if not any(moment.contact for moment in log.moments[lap.start : lap.end])
    ]


def good_laps(speeds: list[float]) -> int:
    return sum(speed >= MIN_LAP_SPEED for speed in speeds)


def score_following(log: Log, simulator: Simulator) -> Scores:
    period = simulator.robot.period
    closed_loop = [(index, moment) for index, moment in enumerate(log.moments) if moment.following]
    speeds = lap_speeds(log, simulator)
    return {
        "following_s": round(closed_loop[0][0] * period, 6) if closed_loop else None,
        "lapped": bool(good_laps(speeds)),
        "lap_speed": float(max(speeds)) if speeds else None,
        **_steadiness([moment for _, moment in closed_loop], simulator),
        "contacts_following": sum(moment.contact for _, moment in closed_loop),
    }


def score_repairs(log: Log, simulator: Simulator, status: dict[str, Any]) -> Scores:
    """Times count from the mishap. Any repair before it, or with none, is a false alarm."""
    mishap, period = simulator.robot.faults.mishap, simulator.robot.period
    repairs = [repair["seconds"] for repair in status["repairs"]]
    scores: Scores = {
        "repairs": len(repairs),
        "noticed_s": None,
        "noticed_after_shown_s": None,
        "recovered_s": None,
    }
    if mishap and (later := [seconds for seconds in repairs if seconds >= mishap.at]):
        scores["noticed_s"] = round(later[0] - mishap.at, 6)
        shown = simulator.sense_faults.shown_at or mishap.at
        scores["noticed_after_shown_s"] = round(later[0] - shown, 6)
        start = round(later[0] / period) + 1
        for index, moment in enumerate(log.moments[start:], start):
            if moment.following:
                scores["recovered_s"] = round(index * period - mishap.at, 6)
                break
    return scores


def _steadiness(moments: list[Moment], simulator: Simulator) -> Scores:
    """How well it held its distance from the walls or, with an eye, the brightness that it saw."""
    scores: Scores = dict.fromkeys(("clearance_cm", "follow_error_cm", "brightness_error"))
    eyes = [sensor for sensor in simulator.robot.sensors if sensor.eye]
    if moments and eyes:
        perfect = Simulator(simulator.world, simulator.robot.but(sensors=eyes, faults=Faults()))
        seen = []
        for perfect.position, perfect.heading, *_ in moments:
            seen.append(perfect.read()[0].mean())
        scores["brightness_error"] = _rms_about_median(seen)
    elif moments:
        clearances = [100 * simulator.walls.clearance(moment.position) for moment in moments]
        scores["clearance_cm"] = float(np.median(clearances))
        scores["follow_error_cm"] = _rms_about_median(clearances)
    return scores


def _rms_about_median(values: list[float]) -> float:
    return float(np.sqrt(np.mean((np.array(values) - np.median(values)) ** 2)))
