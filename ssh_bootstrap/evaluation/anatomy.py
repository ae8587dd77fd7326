"""The learned sensors and motors, held against the simulated robot."""

from typing import Any

import numpy as np
from scipy.spatial import procrustes

from ssh_bootstrap.core.numeric import TAU, Floats, Ints
from ssh_bootstrap.sim.sensors import Eye, Ranges
from ssh_bootstrap.sim.simulator import Simulator

Scores = dict[str, bool | float | None]

DENSE = 64  # in an array of more elements than this, near neighbours may trade places
NEAR = np.radians(3.0)
GRID_ERROR = 0.1


def score_senses(simulator: Simulator, status: dict[str, Any]) -> Scores:
    """Each true array must be found, with just its working channels, its shape and its order."""
    robot, faults = simulator.robot, simulator.sense_faults
    source = faults.sources[robot.harness().order]
    learned = {frozenset(source[array["channels"]].tolist()): array for array in status["arrays"]}
    working = set(robot.working_channels().tolist()) - {*faults.constant, *faults.jammed.tolist()}
    right, dead, grid_error = [], set(faults.constant), None
    for sensor, span in zip(robot.sensors, robot.channels(), strict=True):
        found = learned.get(frozenset(working & set(range(span.start, span.stop))))
        elements = source[found["channels"]] - span.start if found else np.zeros(0, dtype=int)
        if sensor.rays:
            dead |= {span.start + ray for ray in sensor.rays.stuck}
            right.append(found is not None and _in_order(sensor.rays, elements, found["shape"]))
        elif sensor.eye and found:
            grid_error = _grid_error(sensor.eye, elements, np.array(found["positions"]))
            right.append(found["shape"] == "grid" and grid_error < GRID_ERROR)
        elif sensor.eye:
            right.append(False)
    return {
        "layout_right": all(right) and len(right) == len(learned),
        "dead_right": bool(learned) and set(source[status["dead"]].tolist()) == dead,
        "grid_error": grid_error,
    }


def _in_order(rays: Ranges, elements: Ints, shape: str) -> bool:
    angles = rays.angles()
    blind = TAU - np.ptp(angles) > 2.5 * np.abs(np.diff(angles)).max()
    ranks = np.argsort(np.argsort(elements))
    hops = np.abs(np.diff(ranks, append=ranks[0]))
    if not blind:
        hops = np.minimum(hops, len(ranks) - hops)
    allowed = 1 + NEAR / abs(rays.increment) if rays.count > DENSE else 1
    return shape == ("arc" if blind else "ring") and bool(
        hops[: -1 if blind else None].max() <= allowed
    )


def _grid_error(eye: Eye, elements: Ints, positions: Floats) -> float:
    """The RMS distance from the true places after a similarity fit, over the grid's width."""
    true = eye.offsets()[elements]
    disparity = procrustes(true, positions[:, :2])[2]
    return float(np.sqrt(disparity * true.var(axis=0).sum()) / np.ptp(true, axis=0).max())


def score_motors(simulator: Simulator, status: dict[str, Any]) -> Scores:
    """A primitive's error is the angle from its true effect to a pure motion.

    Speeds count as shares of the top speed, so on a tank this is the angle in motor space.
    """
    robot = simulator.robot
    speed, rate = robot.top_speeds(wired=False)
    drive = robot.drive_matrix() * simulator.motor_faults.signs
    effect = drive @ robot.harness().mix / (np.array([[speed], [speed], [rate]]) + 1e-12)
    errors: dict[str, list[float]] = {"rotate": [], "translate": []}
    for primitive in status["primitives"]:
        forward, left, turn = effect @ primitive["vector"]
        from_translation = float(np.degrees(np.arctan2(abs(turn), np.hypot(forward, left))))
        rotates = primitive["kind"] == "rotate"
        errors[primitive["kind"]].append(90 - from_translation if rotates else from_translation)
    counts = len(errors["rotate"]), len(errors["translate"])
    return {
        "primitives_right": counts == (1, int(np.linalg.matrix_rank(effect)) - 1),
        "rotate_error_deg": max(errors["rotate"], default=None),
        "translate_error_deg": max(errors["translate"], default=None),
    }
