"""Pictures of a run and of its models."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ssh_bootstrap.core.maps import MapModel
from ssh_bootstrap.core.models import MotorModel, SensorArray, StateVariable
from ssh_bootstrap.core.numeric import bearings_of
from ssh_bootstrap.evaluation.log import Log
from ssh_bootstrap.report.palette import ACCENT, BEHAVIOR_COLOURS, CONTRAST, INK
from ssh_bootstrap.sim.simulator import Simulator

MAX_LABELS = 40
MAX_ARROWS = 64


def panels(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """A row of axes, each of this size in inches."""
    figure = Figure(figsize=(count * width, height), layout="constrained")
    return figure, [figure.add_subplot(1, count, index + 1) for index in range(count)]


def trail_figure(log: Log, simulator: Simulator) -> Figure:
    figure, (axes,) = panels(1, 9.0, 5.6)
    draw_trail(axes, log, simulator)
    used = {moment.behavior for moment in log.moments}
    keys = [
        Line2D([], [], color=c, label=name) for name, c in BEHAVIOR_COLOURS.items() if name in used
    ]
    axes.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def draw_trail(axes: Axes, log: Log, simulator: Simulator) -> None:
    """The room, the trail coloured by behaviour, and the places, or else the views."""
    walls = np.stack([simulator.walls.starts, simulator.walls.ends], axis=1)
    axes.add_collection(LineCollection(list(np.dstack([walls.real, walls.imag])), colors=INK))
    points = np.array([(moment.position.real, moment.position.imag) for moment in log.moments])
    colours = [BEHAVIOR_COLOURS[moment.behavior] for moment in log.moments[:-1]]
    steps = list(np.stack([points[:-1], points[1:]], axis=1))
    axes.add_collection(LineCollection(steps, colors=colours, linewidths=1.5, capstyle="round"))
    axes.plot(*points[0], "*", color=INK, markersize=10)

    _label(axes, _places(log) or _views(log))
    axes.autoscale_view()
    axes.set(aspect="equal", xlabel="metres")


def _places(log: Log) -> dict[complex, str]:
    return {spot: str(place) for place, spot in log.first_stands().items()}


def _views(log: Log) -> dict[complex, str]:
    spots: dict[complex, dict[int, None]] = {}
    for arrival in log.arrivals:
        here = log.moments[arrival.moment].position
        spot = next((spot for spot in spots if abs(spot - here) < 0.3), here)
        spots.setdefault(spot, {})[arrival.view] = None
    most = 4 if len(spots) <= 12 else 1
    return {spot: " ".join(f"v{v}" for v in list(seen)[:most]) for spot, seen in spots.items()}


def _label(axes: Axes, labels: dict[complex, str]) -> None:
    for index, (spot, label) in enumerate(labels.items()):
        axes.plot(spot.real, spot.imag, "o", color=BEHAVIOR_COLOURS["turn"], markersize=5)
        if index < MAX_LABELS:
            where = spot.real, spot.imag
            axes.annotate(label, where, (5, 5), textcoords="offset points", parse_math=False)


def map_figure(model: MapModel) -> Figure:
    """Each site's contours as the robot has laid them out, with the graph of places over them."""
    figure, row = panels(len(model.sites), 9.0 / len(model.sites), 5.6)
    for axes, site in zip(row, model.sites, strict=True):
        points = site.contours.points
        walls = [(points[start], points[end]) for start, end in site.contours.links]
        spots = {place.id: site.point(place) for place in site.places}
        paths = [(spots[p.start], spots[p.end]) for p in model.paths if p.start in spots]
        axes.add_collection(LineCollection(walls, colors=ACCENT, label="contour"))
        axes.add_collection(
            LineCollection(paths, colors=INK, linewidths=0.6, linestyles="dashed", label="path")
        )
        _label(axes, {complex(*spots[p.id]): p.name or str(p.id) for p in site.places})
        axes.autoscale_view()
        axes.set(aspect="equal")
    row[-1].legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def layout_figure(arrays: list[SensorArray]) -> Figure:
    figure, row = panels(len(arrays), 4.4, 4.4)
    for axes, array in zip(row, arrays, strict=True):
        draw_layout(axes, array)
    return figure


def draw_layout(axes: Axes, array: SensorArray) -> None:
    positions = np.array(array.positions)[:, :2]
    labelled = len(positions) <= MAX_LABELS
    axes.scatter(positions[:, 0], positions[:, 1], s=330 if labelled else 8, color=ACCENT)
    if labelled:
        for channel, (x, y) in zip(array.channels, positions, strict=True):
            axes.text(x, y, str(channel), color="white", ha="center", va="center", fontsize=9)
    axes.set(aspect="equal", title=f"{array.shape} of {len(positions)} senses")
    axes.margins(0.1)
    axes.set_axis_off()


def fields_figure(model: MotorModel) -> Figure:
    assert model.image
    figure, row = panels(len(model.primitives), 3.8, 3.8)
    for axes, primitive in zip(row, model.primitives, strict=True):
        vector = ", ".join(f"{value:.2f}" for value in primitive.vector)
        draw_field(axes, model.image.positions, primitive.field, f"{primitive.kind} ({vector})")
    return figure


def draw_field(
    axes: Axes, positions: list[list[float]], field: list[list[float]], title: str
) -> None:
    every = slice(None, None, -(-len(positions) // MAX_ARROWS))
    points, arrows = np.array(positions)[every, :2], np.array(field)[every, :2]
    reach = float(np.abs(points).max())
    arrows = arrows * 0.25 * reach / (np.linalg.norm(arrows, axis=1).max() + 1e-12)
    axes.scatter(points[:, 0], points[:, 1], s=10, color=INK)
    axes.quiver(*points.T, *arrows.T, color=CONTRAST, angles="xy", scale_units="xy", scale=1)
    limits = -1.3 * reach, 1.3 * reach
    axes.set(aspect="equal", title=title, xlim=limits, ylim=limits)
    axes.set_axis_off()


def slopes_figure(variable: StateVariable) -> Figure:
    figure, (axes,) = panels(1, 7.0, 3.0)
    axes.axhline(0, color=INK, linewidth=0.6)
    axes.plot(np.degrees(bearings_of(variable.contexts)), variable.slopes, "o", color=ACCENT)
    constant = np.degrees(bearings_of(variable.constant_contexts))
    axes.plot(constant, 0 * constant, "D", color=CONTRAST, label="constant context: a path")
    axes.set(
        xlabel="context: position round the array (degrees)", ylabel="change a step of advance"
    )
    axes.legend(frameon=False)
    return figure
