"""What was found of the channels and their order, in plain words."""

from collections.abc import Iterator

import numpy as np

from ssh_bootstrap.core.numeric import Bools
from ssh_bootstrap.inspection.channels import FEW_BEAMS
from ssh_bootstrap.inspection.findings import Lack
from ssh_bootstrap.inspection.senses import Layout, Senses
from ssh_bootstrap.report.inspection.finding import LACKS, UNKNOWN, Finding, level
from ssh_bootstrap.report.words import SHAPES, some

MAX_LISTED = 32


def sense_findings(senses: Senses) -> Iterator[Finding]:
    yield from _health(senses)
    yield from _order(senses)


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
        yield Finding("Channels", level(lively), text)
    if (stuck := dead & ~blocked & ~idle).any():
        yield Finding("Channels", level(lively), f"Stuck at one value: {_names(senses, stuck)}.")
    if idle.any():
        text = f"Dead, or never had anything in range: {_names(senses, idle)}."
        yield Finding("Channels", UNKNOWN, text, LACKS[Lack.LAYOUT][1])
    if copies:
        pairs = (
            f"{source.labels[copy]} of {source.labels[first]}" for copy, first in copies.items()
        )
        yield Finding("Channels", level(swept), f"An exact copy: {some(pairs)}.")
    if senses.noisy:
        noisy = np.isin(np.arange(len(dead)), senses.noisy)
        yield Finding("Channels", "likely", f"Only noise or drift: {_names(senses, noisy)}.")
    if not (dead.any() or blocked.any() or copies or senses.noisy):
        yield Finding("Channels", "sure", f"Every channel of {source.name} responds.")


def _order(senses: Senses) -> Iterator[Finding]:
    for layout in senses.layouts:
        yield Finding("Order", level(layout.sure), " ".join(_layout(senses, layout)))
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
    count, total = len(array.channels), len(source.labels)
    share = f"All {total}" if count == total else f"{count} of the {total}"
    yield f"{share} channels of {source.name} form {SHAPES[array.shape]}."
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
            yield f"Unexpectedly, {some(pairs)}."


def _names(senses: Senses, flags: Bools) -> str:
    """Columns and topics one by one, and beams as sectors."""
    labels, chosen = senses.source.labels, np.flatnonzero(flags)
    if not senses.source.scans:
        return some(labels[channel] for channel in chosen)
    runs = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
    sectors = (labels[run[0]] + f" to {labels[run[-1]]}" * (len(run) > 1) for run in runs)
    return f"{len(chosen)} beam{'s' * (len(chosen) > 1)}, at {some(sectors)}"
