"""An inspection from start to end, and its result as JSON."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ssh_bootstrap.core.numeric import wrap
from ssh_bootstrap.core.threads import one_thread
from ssh_bootstrap.inspection.driving import judge_driving
from ssh_bootstrap.inspection.findings import Driving, Estimate, Lack
from ssh_bootstrap.inspection.motors import study_motors
from ssh_bootstrap.inspection.recording import TWIST, Commands, Recording
from ssh_bootstrap.inspection.response import Response, measure_response
from ssh_bootstrap.inspection.senses import Senses, study_senses
from ssh_bootstrap.robot.scans import Scan

SPARSE = math.radians(2.5)  # beams further apart than this may miss the shape of a wall


@dataclass(frozen=True)
class Inspection:
    recording: Recording
    senses: list[Senses]  # one for each source
    driving: Driving
    witness: Senses  # the source by which the driving was judged
    response: Response | None  # of the first source, if that is a laser

    def to_data(self) -> dict[str, Any]:
        """JSON-ready. Channels count on from one source to the next."""
        data: dict[str, Any] = {"channels": [], "arrays": [], "dead": [], "blocked": []}
        for senses in self.senses:
            first = len(data["channels"])
            data["channels"] += senses.source.channels
            data["arrays"] += [
                {
                    "channels": [first + channel for channel in array.channels],
                    "shape": array.shape,
                    "positions": np.round(array.positions, 4).tolist(),
                }
                for array, *_ in senses.layouts
            ]
            if not senses.still:
                data["dead"] += (first + np.flatnonzero(senses.health.dead)).tolist()
            if not senses.still and senses.health.swept:
                data["blocked"] += (first + np.flatnonzero(senses.health.blocked)).tolist()
        forward, turn, latency = (
            answer.value if isinstance(answer, Estimate) else None
            for answer in (self.driving.forward, self.driving.turn, self.driving.latency)
        )
        mount, bands = self.witness.source.mount, self.driving.dead_bands
        return data | {
            "forward_deg": None if forward is None else degrees(forward),
            "tf_forward_deg": degrees(mount.forward()) if mount else None,
            "turn_reversed": None if turn is None else bool(turn < 0),
            "latency_s": None if latency is None else round(latency, 2),
            "dead_band": {} if isinstance(bands, Lack) else {b.motor: b.ignored for b in bands},
            "primitives": [{"kind": e.kind, "vector": e.vector} for e in self.driving.effects],
        }


def degrees(radians: float) -> float:
    """To a tenth, above -180 and up to 180."""
    return 180.0 if (angle := round(math.degrees(wrap(radians)), 1)) == -180 else angle + 0.0


@one_thread()
def inspect(recording: Recording) -> Inspection:
    senses = [study_senses(source) for source in recording.sources]
    commands = recording.commands
    if commands is None:
        return Inspection(recording, senses, Driving.lacking(Lack.COMMANDS), senses[0], None)
    driving, response = _study_driving(senses[0], commands)
    witness = senses[0]
    for other in senses[1:]:
        if _answers(driving) or driving.crossed:
            break
        if _answers(second := study_motors(other, commands)):
            driving, witness = second, other
    if commands.measured:
        driving = replace(driving, latency=Lack.ODOMETRY_ONLY, dead_bands=Lack.ODOMETRY_ONLY)
    elif not recording.timed and isinstance(driving.latency, Estimate):
        driving = replace(driving, latency=Lack.CLOCK)
    return Inspection(recording, senses, driving, witness, response)


def _study_driving(senses: Senses, commands: Commands) -> tuple[Driving, Response | None]:
    """A laser's scans are matched to each other. Failing that, the motor stage is run."""
    source = senses.source
    if not source.scans or source.angles is None or commands.motors != TWIST:
        return study_motors(senses, commands), None
    if not senses.in_order:
        return Driving.lacking(Lack.ORDER), None
    response = measure_response(source.times, _room_only(senses), commands)
    driving = judge_driving(response) if response else Driving.lacking(Lack.DRIVING)
    sparse = np.ptp(source.angles) > SPARSE * len(source.angles)
    if sparse and _answers(driving) < 3 and not driving.crossed:
        driving = max(study_motors(senses, commands), driving, key=_answers)
    return driving, response


def _answers(driving: Driving) -> int:
    return sum(isinstance(a, Estimate) for a in (driving.forward, driving.turn, driving.latency))


def _room_only(senses: Senses) -> Callable[[int], Scan]:
    """What moves with the laser would hold every match back.

    That is the robot's body, and the circle that a driver draws at the end of the laser's reach.
    """
    source, angles, health = senses.source, senses.source.angles, senses.health
    assert angles is not None
    fixed = (health.blocked | health.dead) & (not senses.still)
    reach = 0.93 * source.values.max(where=np.isfinite(source.values), initial=0.0)

    def cleared(row: int) -> Scan:
        scan = source.scans[row]
        hidden = np.interp(scan.angles, angles, fixed, period=math.tau) > 0.3
        ranges = np.where(scan.ranges > reach, np.inf, scan.ranges)
        return Scan(scan.angles, np.where(hidden, np.nan, ranges))

    return cleared
