"""Pictures of distinctive states."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ssh_bootstrap.causal.states import States
from ssh_bootstrap.core.models import Gas, SensorArray
from ssh_bootstrap.report.figures import panels
from ssh_bootstrap.report.palette import ACCENT, BEHAVIOR_COLOURS

COLUMNS = 10
SPACING = 2.8  # in radii of the array


def graph(gas: Gas) -> Figure:
    figure, (axes,) = panels(1, 7.0, 5.0)
    places = States(gas).flattened()
    edges = [places[list(edge)] for edge in gas.edges]
    axes.add_collection(LineCollection(edges, colors=BEHAVIOR_COLOURS["wander"], linewidths=0.6))
    axes.plot(places[:, 0], places[:, 1], "o", color=ACCENT)
    for view, (x, y) in enumerate(places, 1):
        axes.annotate(f"v{view}", (x, y), (4, 4), textcoords="offset points", fontsize=8)
    axes.set_axis_off()
    return figure


def prototypes(gas: Gas, image: SensorArray) -> Figure:
    rows = -(-len(gas.prototypes) // COLUMNS)
    figure, (axes,) = panels(1, 9.0, 0.3 + 0.95 * rows)
    layout = np.array(image.positions)[:, :2]
    layout /= np.abs(layout).max()
    readings = np.array(gas.prototypes)[:, image.channels]
    row, column = np.divmod(np.arange(len(readings)), COLUMNS)
    centres = SPACING * np.column_stack([column, -row])
    x, y = (centres[:, None] + layout).reshape(-1, 2).T
    figure.colorbar(axes.scatter(x, y, s=12, c=readings.ravel()), label="reading", aspect=12 + rows)
    for view, (across, down) in enumerate(centres, 1):
        axes.text(across, down, f"v{view}", ha="center", va="center", fontsize=8)
    axes.set(aspect="equal")
    axes.set_axis_off()
    return figure
