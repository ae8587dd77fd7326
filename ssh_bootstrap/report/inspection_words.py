"""What an inspection found, in plain words, each with how far it can be trusted."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import Bools, wrap
from ssh_bootstrap.inspection.channels import FEW_BEAMS
from ssh_bootstrap.inspection.findings import DeadBand, Estimate, Lack
from ssh_bootstrap.inspection.inspect import Inspection, degrees
from ssh_bootstrap.inspection.senses import Layout, Senses

UNKNOWN = "cannot tell"
MAX_LISTED = 32
TF_TOLERANCE = math.radians(4.0)  # beyond the estimate's own error
UNITS = {"advance": " m/s", "turn": " rad/s"}

# Why the recording cannot tell, and what to do next time.
LACKS = {
    Lack.COMMANDS: (
        "No commands were recorded",
        "Record the command topic too, or name a table's command columns with --motors.",
    ),
    Lack.ODOMETRY_ONLY: (
        "Only odometry was recorded, not the commands",
        "Record the command topic too.",
    ),
    Lack.DRIVING: (
        "The robot was hardly told to move while the sensor was read",
        "Start recording first, then drive for a minute.",
    ),
    Lack.ADVANCING: ("The robot advanced too little", "Drive straight for a metre or two."),
    Lack.TURNING: ("The robot was hardly told to turn", "Turn on the spot, once each way."),
    Lack.CHANGES: (
        "The commands changed too seldom or too gently to be timed",
        "Start and stop sharply ten times, at uneven intervals and within the robot's top speed.",
    ),
    Lack.SLOW_COMMANDS: (
        "No small command was held for long enough, on its own",
        "Hold several very slow advances for 3 s each, then several very slow turns.",
    ),
    Lack.SCENERY: (
        "Too little was in range to measure the motion by",
        "Drive within range of a corner or of furniture, with nobody walking about.",
    ),
    Lack.OBEDIENCE: (
        "The motion that the sensor saw does not follow the commands",
        "Check that these are the commands that drive the base, and that it is free to move.",
    ),
    Lack.STRAIGHT_RUNS: (
        "Advancing was not seen apart from turning or sidestepping",
        "Drive straight for a metre or two.",
    ),
    Lack.VARIETY: (
        "The motor stage did not settle on these commands",
        "Near walls, give a new mix of advance and turn every second or two, for two minutes.",
    ),
    Lack.LAYOUT: (
        "There is no known array to measure the motion with",
        "Turn full circles in several places, with walls in range.",
    ),
    Lack.ORDER: (
        "The beams are not in the order of their declared angles",
        "Mend the order of the beams, then record again.",
    ),
    Lack.ANGLES: ("This takes a laser scan with its angles, and Twist commands", ""),
    Lack.CLOCK: (
        "The table has no time column",
        "Add a time column, or give the seconds between rows with --period.",
    ),
}


class Finding(NamedTuple):
    subject: str
    confidence: str  # sure, likely, or cannot tell
    text: str
    advice: str = ""


def summary(inspection: Inspection) -> list[str]:
    """What was read, and what was set aside."""
    recording = inspection.recording
    lines = [
        f"Read {source.name}: {len(source.labels)} channels, {len(source.times)} times"
        + (f" in {np.ptp(source.times):.0f} s." if recording.timed else ".")
        for source in recording.sources
    ]
    if commands := recording.commands:
        role = "in place of commands" if commands.measured else "as the commands"
        lines.append(f"Took {commands.name} {role}.")
    return lines + recording.notes


def findings(inspection: Inspection) -> list[Finding]:
    found = [f for senses in inspection.senses for part in (_health, _order) for f in part(senses)]
    return found + list(_driving(inspection))


def advice(found: list[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.advice for finding in found if finding.advice))


def _health(senses: Senses) -> Iterator[Finding]:
    source, (dead, blocked, idle, copies, swept) = senses.source, senses.health
    if senses.still:
        text = f"Nothing but noise changes in {source.name}: it is dead, or it saw nothing move."
        yield Finding("Channels", UNKNOWN, text, LACKS[Lack.LAYOUT][1])
        return
    # Where most channels show nothing, the robot may simply have stood still.
    lively = int(np.count_nonzero(dead | blocked)) + len(senses.noisy) < len(dead) / 2
    if blocked.any() and not swept:
        text = f"Blocked, or always facing the same way in the room: {_names(senses, blocked)}."
        yield Finding("Channels", UNKNOWN, text, LACKS[Lack.LAYOUT][1])
    elif blocked.any():
        text = f"Blocked by part of the robot, or dead: {_names(senses, blocked)}."
        yield Finding("Channels", _level(lively), text)
    if (stuck := dead & ~blocked & ~idle).any():
        yield Finding("Channels", _level(lively), f"Stuck at one value: {_names(senses, stuck)}.")
    if idle.any():
        text = f"Dead, or never had anything in range: {_names(senses, idle)}."
        yield Finding("Channels", UNKNOWN, text, LACKS[Lack.LAYOUT][1])
    if copies:
        pairs = (
            f"{source.labels[copy]} of {source.labels[first]}" for copy, first in copies.items()
        )
        yield Finding("Channels", _level(swept), f"An exact copy: {_some(pairs)}.")
    if senses.noisy:
        noisy = np.isin(np.arange(len(dead)), senses.noisy)
        yield Finding("Channels", "likely", f"Only noise or drift: {_names(senses, noisy)}.")
    if not (dead.any() or blocked.any() or copies or senses.noisy):
        yield Finding("Channels", "sure", f"Every channel of {source.name} responds.")


def _order(senses: Senses) -> Iterator[Finding]:
    for layout in senses.layouts:
        yield Finding("Order", _level(layout.sure), " ".join(_layout(senses, layout)))
    if senses.layouts or senses.still:
        return
    name, how = senses.source.name, LACKS[Lack.LAYOUT][1]
    if len(senses.source.labels) < 5:
        yield Finding("Order", UNKNOWN, f"An array takes five channels, more than {name} has.")
    elif not senses.source.scans or len(senses.source.labels) < FEW_BEAMS:
        yield Finding("Order", UNKNOWN, f"No order of {name} holds throughout the recording.", how)
    elif senses.in_order:
        text = f"Neighbouring beams of {name} read alike, but show too little to derive the order."
        yield Finding("Order", "likely", text, how)
    else:
        text = f"The beams of {name} are not in their declared order: neighbours do not read alike."
        yield Finding("Order", "likely", text, how)


def _layout(senses: Senses, layout: Layout) -> Iterator[str]:
    source, array = senses.source, layout.array
    shape = f"{'an' if array.shape == 'arc' else 'a'} {array.shape}"
    count, total = len(array.channels), len(source.labels)
    share = f"All {total}" if count == total else f"{count} of the {total}"
    yield f"{share} channels of {source.name} form {shape}."
    if array.shape == "grid":
        return
    declared = "the declared order" if source.scans else "the order of their names"
    if not source.scans and source.angles is not None:
        declared = "the order that TF gives"
    elif "column" in source.channels[0]:
        declared = "the order of the columns"
    if not layout.surprises:
        yield f"They lie in {declared}."
    elif layout.as_declared:
        yield f"They lie in {declared}, except for a few that saw too little."
    elif len(array.channels) > MAX_LISTED:
        yield f"They are not in {declared}; --json lists the true one."
    else:
        true = ", ".join(source.labels[channel] for channel in array.channels)
        yield f"They are not in {declared}, but in this one: {true}."
        if len(layout.surprises) <= 4:
            pairs = (
                f"{source.labels[a]} is beside {source.labels[b]}" for a, b in layout.surprises
            )
            yield f"Unexpectedly, {_some(pairs)}."


def _driving(inspection: Inspection) -> Iterator[Finding]:
    driving, commands = inspection.driving, inspection.recording.commands
    if driving.crossed:
        text = "A plain advance spins the robot: one wheel may run backward, or not at all."
        yield Finding("Wheels", "likely", text)
    for kind, vector, toward in driving.effects:
        assert commands
        parts = ", ".join(f"{m} {x:.2f}" for m, x in zip(commands.motors, vector, strict=True))
        effect = "turns it on the spot" if kind == "rotate" else "drives it straight"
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
        yield Finding("Lag", _level(lag.sure), text)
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
    yield Finding("Forward", _level(forward.sure), text)
    off = abs(wrap(forward.value - (mount.forward() if mount else 0.0)))
    agrees = off < forward.error + TF_TOLERANCE
    if mount:
        text = f"TF puts the front at scan angle {degrees(mount.forward()):g}°"
        fault = "TF is wrong" + ", or the motors run backward" * (off > math.radians(160))
        text += (
            ", which agrees." if agrees else f", which is {math.degrees(off):.0f}° off: {fault}."
        )
        yield Finding("TF", _level(forward.sure), text)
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
    return Finding("Turn", _level(turn.sure), text)


def _dead_band(band: DeadBand) -> Finding:
    unit = UNITS.get(band.motor, "")
    text = f"None seen in {band.motor}: {band.obeyed:.2g}{unit} already moves the robot."
    if band.ignored:
        text = (
            f"Up to {band.ignored:.2g}{unit} of {band.motor} does nothing; "
            f"{band.obeyed:.2g}{unit} moves the robot."
        )
    return Finding("Dead band", _level(band.sure), text)


def _stated(inspection: Inspection) -> str:
    commands = inspection.recording.commands
    return "the odometry's" if commands and commands.measured else "the commanded"


def _level(sure: bool) -> str:
    return "sure" if sure else "likely"


def _names(senses: Senses, flags: Bools) -> str:
    """Columns and topics one by one, and beams as sectors."""
    labels, chosen = senses.source.labels, np.flatnonzero(flags)
    if not senses.source.scans:
        return _some(labels[channel] for channel in chosen)
    runs = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
    sectors = (labels[run[0]] + f" to {labels[run[-1]]}" * (len(run) > 1) for run in runs)
    return f"{len(chosen)} beam{'s' * (len(chosen) > 1)}, at {_some(sectors)}"


def _some(items: Iterable[str]) -> str:
    listed = list(items)
    return ", ".join(listed[:16]) + f" and {len(listed) - 16} more" * (len(listed) > 16)
