"""What was found of how the robot obeys its commands, in plain words."""

import math
from collections.abc import Iterator

from ssh_bootstrap.core.numeric import wrap
from ssh_bootstrap.inspection.findings import DeadBand, Estimate, Lack
from ssh_bootstrap.inspection.inspect import Inspection, degrees
from ssh_bootstrap.report.inspection.finding import LACKS, UNKNOWN, Finding, level
from ssh_bootstrap.report.words import EFFECTS

TF_TOLERANCE = math.radians(4.0)  # beyond the estimate's own error
UNITS = {"advance": " m/s", "turn": " rad/s"}


def driving_findings(inspection: Inspection) -> Iterator[Finding]:
    driving, commands = inspection.driving, inspection.recording.commands
    if driving.crossed:
        text = "A plain advance spins the robot: one wheel may run backward, or not at all."
        yield Finding("Wheels", "likely", text)
    for kind, vector, toward in driving.effects:
        assert commands
        parts = ", ".join(f"{m} {x:.2f}" for m, x in zip(commands.motors, vector, strict=True))
        effect = EFFECTS[kind]
        effect += "" if toward is None else f", toward {inspection.witness.source.labels[toward]}"
        yield Finding("Motors", "sure", f"The command ({parts}) {effect}.")

    lacking: dict[Lack, list[str]] = {}
    answers = driving.forward, driving.turn, driving.latency, driving.dead_bands
    for subject, answer in zip(("forward", "turn", "lag", "dead band"), answers, strict=True):
        if isinstance(answer, Lack):
            lacking.setdefault(answer, []).append(subject)
    if isinstance(driving.forward, Estimate):
        yield from _forward(inspection, driving.forward)
    if isinstance(driving.turn, Estimate):
        yield _turn(inspection, driving.turn)
    if isinstance(lag := driving.latency, Estimate):
        text = f"A command shows in the readings {lag.value:.2f} ± {lag.error:.2f} s later."
        yield Finding("Lag", level(lag.sure), text)
    if not isinstance(driving.dead_bands, Lack):
        yield from map(_dead_band, driving.dead_bands)
    for lack, subjects in lacking.items():
        cause, remedy = LACKS[lack]
        yield Finding(", ".join(subjects).capitalize(), UNKNOWN, f"{cause}.", remedy)


def _forward(inspection: Inspection, forward: Estimate) -> Iterator[Finding]:
    mount, speed = inspection.witness.source.mount, inspection.driving.speed
    text = (
        f"A positive advance moves toward scan angle {degrees(forward.value):g}° "
        f"± {math.degrees(forward.error):.0f}°"
    )
    text += f", at {speed:.0%} of {_stated(inspection)} speed." if speed and speed > 0 else "."
    yield Finding("Forward", level(forward.sure), text)
    off = abs(wrap(forward.value - (mount.forward() if mount else 0.0)))
    agrees = off < forward.error + TF_TOLERANCE
    if mount:
        text = f"TF puts the front at scan angle {degrees(mount.forward()):g}°"
        fault = "TF is wrong" + ", or the motors run backward" * (off > math.radians(160))
        text += (
            ", which agrees." if agrees else f", which is {math.degrees(off):.0f}° off: {fault}."
        )
        yield Finding("TF", level(forward.sure), text)
    elif not agrees:
        turn = inspection.driving.turn
        mirrored = isinstance(turn, Estimate) and turn.value < 0
        text = "No recorded transform joins the laser to the base."
        text += f" It needs a yaw of {degrees(-forward.value):g}°." * (not mirrored)
        yield Finding("TF", UNKNOWN, text, "Record /tf and /tf_static too.")


def _turn(inspection: Inspection, turn: Estimate) -> Finding:
    mount, mirrored = inspection.witness.source.mount, turn.value < 0
    rate = f"at {abs(turn.value):.0%} of {_stated(inspection)} rate"
    if mount and mount.upside_down:
        text = f"The scan turns {'against' if mirrored else 'with'} a positive turn, {rate}. "
        text += "TF has the laser upside down, which "
        text += "explains that." if mirrored else "should reverse it: TF or the turn is wrong."
    elif mirrored:
        text = (
            f"Reversed: a positive turn goes clockwise in the scan, {rate}. If the robot itself "
            "turns left, the scan is mirrored; if it turns right, the motors are swapped."
        )
    else:
        text = f"A positive turn goes anticlockwise in the scan, as it should, {rate}."
    return Finding("Turn", level(turn.sure), text)


def _dead_band(band: DeadBand) -> Finding:
    unit = UNITS.get(band.motor, "")
    text = f"None seen in {band.motor}: {band.obeyed:.2g}{unit} already moves the robot."
    if band.ignored:
        text = (
            f"Up to {band.ignored:.2g}{unit} of {band.motor} does nothing; "
            f"{band.obeyed:.2g}{unit} moves the robot."
        )
    return Finding("Dead band", level(band.sure), text)


def _stated(inspection: Inspection) -> str:
    commands = inspection.recording.commands
    return "the odometry's" if commands and commands.measured else "the commanded"
