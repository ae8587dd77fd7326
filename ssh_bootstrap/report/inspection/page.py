"""The report of an inspection: the findings, and pictures by which to check them."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ssh_bootstrap.core.numeric import wrap
from ssh_bootstrap.inspection.findings import Estimate
from ssh_bootstrap.inspection.inspect import Inspection
from ssh_bootstrap.inspection.response import Response
from ssh_bootstrap.inspection.senses import Senses
from ssh_bootstrap.report.figures import MAX_LABELS, layout_figure, panels
from ssh_bootstrap.report.inspection import words
from ssh_bootstrap.report.page import Section, render
from ssh_bootstrap.report.palette import ACCENT, CONTRAST, INK

MAX_ROWS = 600
MAX_PAIRS = 400


def render_inspection(title: str, inspection: Inspection) -> str:
    return render(title, list(_sections(inspection)))


def _sections(inspection: Inspection) -> Iterator[Section]:
    found = words.findings(inspection)
    table = [("subject", "confidence", "finding"), *(finding[:3] for finding in found)]
    yield Section("Findings", words.summary(inspection), table=table)
    if advice := words.advice(found):
        yield Section("Next time", advice)
    for senses in inspection.senses:
        text = [
            "Each row is a channel, darker for a lower reading and white for none. "
            "In their true order, the rows make one continuous picture."
        ]
        figures, key = [_readings_figure(senses)], list[tuple[object, str]]()
        arrays = [layout.array for layout in senses.layouts]
        if arrays and not senses.source.scans:
            figures.append(layout_figure(arrays))
            key = [("channel", "name"), *enumerate(senses.source.labels)][: MAX_LABELS + 1]
        yield Section(f"Readings of {senses.source.name}", text, figures, key)
    response = inspection.response
    if response and not np.isnan(response.turning).all():
        text = [
            "The dots are the laser's motion, from matching each scan to an earlier one. "
            "The lines are the commands, moved by the delay that fits best."
        ]
        yield Section(
            "Motion", text, [_motion_figure(inspection, response), _scan_figure(inspection)]
        )


def _readings_figure(senses: Senses) -> Figure:
    labels = senses.source.labels
    orders = {"as recorded": list(range(len(labels)))}
    if not all(layout.as_declared for layout in senses.layouts):
        orders["as learned"] = [c for layout in senses.layouts for c in layout.array.channels]
    figure, row = panels(len(orders), 9.5 / len(orders), 4.2)
    for axes, (title, order) in zip(row, orders.items(), strict=True):
        axes.imshow(
            senses.values[:MAX_ROWS, order].T,
            aspect="auto",
            cmap="cividis",
            interpolation="nearest",
        )
        ticks = range(0, len(order), 1 if len(order) <= MAX_LABELS else len(order) // 8)
        axes.set_yticks(ticks, [labels[order[tick]][:24] for tick in ticks], fontsize=8)
        axes.set(title=title, xlabel="reading")
    return figure


def _motion_figure(inspection: Inspection, response: Response) -> Figure:
    figure = Figure(figsize=(9.5, 4.2), layout="constrained")
    turn, advance = figure.add_subplot(2, 1, 1), figure.add_subplot(2, 1, 2)
    forward = inspection.driving.forward
    speeds, label = np.abs(response.travel), "speed, m/s"
    if isinstance(forward, Estimate):
        speeds, label = (response.travel * np.exp(-1j * forward.value)).real, "advance, m/s"
    seconds = (response.times - inspection.senses[0].source.times[0])[:MAX_PAIRS]
    for axes, measured, axis in ((turn, response.turning, 2), (advance, speeds, 0)):
        axes.plot(seconds, response.sent[:MAX_PAIRS, axis], color=INK, linewidth=1)
        axes.plot(seconds, measured[:MAX_PAIRS], ".", color=ACCENT, markersize=4)
    turn.set(ylabel="turn, rad/s")
    advance.set(ylabel=label, xlabel="seconds")
    return figure


def _scan_figure(inspection: Inspection) -> Figure:
    """The fullest scan, in its own frame, with the front and what is blocked."""
    laser, forward = inspection.senses[0], inspection.driving.forward
    source = laser.source
    assert source.angles is not None
    figure = Figure(figsize=(7.0, 4.4), layout="constrained")
    axes: Axes = figure.add_subplot(projection="polar")
    ranges = source.values[np.isfinite(source.values).sum(axis=1).argmax()]
    seen = np.isfinite(ranges)
    reach = 1.1 * float(np.quantile(ranges[seen], 0.9))
    axes.plot(source.angles[seen], ranges[seen], ".", color=INK, markersize=3, label="one scan, m")
    if len(blocked := source.angles[laser.health.blocked]):
        axes.vlines(blocked, 0, reach, color="#c9ced6", zorder=0, label="blocked")
    if isinstance(forward, Estimate):
        axes.plot([forward.value] * 2, [0, reach], color=ACCENT, linewidth=3, label="forward")
    if source.mount:
        axes.plot(
            [source.mount.forward()] * 2, [0, reach], "--", color=CONTRAST, label="front, by TF"
        )
    ticks = np.radians(np.arange(0.0, 360.0, 45.0))
    named = wrap(ticks) if source.angles.min() < -0.1 else ticks
    axes.set_xticks(ticks, [f"{angle:.0f}°" for angle in np.degrees(named)])
    axes.set_ylim(0, reach)
    axes.legend(loc="upper left", bbox_to_anchor=(1.1, 1), frameon=False)
    return figure
