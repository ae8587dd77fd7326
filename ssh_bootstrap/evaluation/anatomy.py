"""The learned sensors and motors, held against the robot file."""

from typing import Any

import numpy as np

from ssh_bootstrap.sim.robot import Robot


def score_senses(robot: Robot, status: dict[str, Any]) -> dict[str, bool | float | None]:
    """Each true array must be found with just its live channels, its shape and its order."""
    order = robot.harness().order
    learned = {frozenset(order[array["channels"]].tolist()): array for array in status["arrays"]}
    right, dead, first = [], set(), 0
    for sensor in robot.sensors:
        if ranges := sensor.ranges:
            dead |= {first + ray for ray in ranges.stuck}
            live = [first + ray for ray in range(ranges.count) if ray not in ranges.stuck]
            found = learned.get(frozenset(live))
            right.append(
                found is not None
                and _neighbours(order[found["channels"]].tolist()) == _neighbours(live)
            )
        first += len(sensor.full_scale())
    return {
        "layout_right": all(right) and len(right) == len(learned),
        "dead_right": bool(learned) and set(order[status["dead"]].tolist()) == dead,
    }


def _neighbours(channels: list[int]) -> set[frozenset[int]]:
    return {frozenset((channel, channels[index - 1])) for index, channel in enumerate(channels)}


def score_motors(robot: Robot, status: dict[str, Any]) -> dict[str, bool | float | None]:
    """A primitive's error is the angle from its true effect to a pure motion.

    Speeds count as shares of the top speed, so on a tank this is the angle in motor space.
    """
    speed, rate = robot.top_speeds()
    effect = (
        robot.drive_matrix() @ robot.harness().mix / (np.array([[speed], [speed], [rate]]) + 1e-12)
    )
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
