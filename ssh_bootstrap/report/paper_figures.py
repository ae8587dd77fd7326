"""Our version of each result figure of the paper, drawn from one run's arrays."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.evaluation.experiments.observations import BEHAVIORS, LMIN, PLOTTED_SENSES
from ssh_bootstrap.evaluation.log import Arrival, Log, Moment
from ssh_bootstrap.evaluation.sweep.plan import Row
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.primitives import matching_vector
from ssh_bootstrap.report.figures import draw_field, draw_trail, panels
from ssh_bootstrap.report.palette import ACCENT, CONTRAST, INK
from ssh_bootstrap.sim.simulator import Simulator

LEVELS = {"random": "random commands", "open_loop": "open loop", "closed_loop": "closed loop"}


class Exhibit:
    """Senses and motors are labelled as in the robot file, whatever the wiring."""

    def __init__(self, row: Row) -> None:
        self.row = row
        self.arrays = {name: np.array(values) for name, values in row["arrays"].items()}
        self._sense_of, self._mix = self.arrays["wiring/senses"], self.arrays["wiring/motors"]
        self._channel_of = np.argsort(self._sense_of)

    def dissimilarities(self) -> Figure:
        figure, row = panels(2, 4.4, 3.7)
        for axes, name in zip(row, ("d1", "d2"), strict=True):
            matrix = self.arrays[name][np.ix_(self._channel_of, self._channel_of)]
            figure.colorbar(axes.imshow(matrix, cmap="Blues", vmin=0), ax=axes)
            axes.set(title=name, xlabel="sense", ylabel="sense")
        return figure

    def image(self) -> Figure:
        figure, (scree, *layouts) = panels(3, 3.3, 3.2)
        variances = self.arrays["scree"][:8]
        scree.bar(1 + np.arange(len(variances)), variances, color=ACCENT)
        scree.set(title="scree diagram", xlabel="dimension", ylabel="variance")
        senses = self._sense_of[self.arrays["groups"] == 0]
        titles = {"scaled": "metric scaling", "relaxed": "relaxation"}
        for axes, (name, title) in zip(layouts, titles.items(), strict=True):
            positions = self.arrays[name][:, :2]
            axes.scatter(
                positions[:, 0], positions[:, 1], s=190, color=ACCENT, alpha=0.75, linewidths=0
            )
            for sense, (x, y) in zip(senses, positions, strict=True):
                axes.text(x, y, str(sense), color="white", ha="center", va="center", fontsize=8)
            axes.set(aspect="equal", title=title, xticks=[], yticks=[])
            axes.margins(0.1)
        return figure

    def fields(self) -> Figure:
        vectors, fields = self.arrays["vectors"], self.arrays["fields"]
        shown = np.arange(4) * len(vectors) // 8
        return self._draw_fields(fields[shown], [self._motors(v) for v in vectors[shown]])

    def eigenvectors(self) -> Figure:
        arrays, titles = self.arrays, []
        eigenvectors, degrees = arrays["eigenvectors"][:4], Constants().match_degrees
        for eigenvector, deviation in zip(eigenvectors, arrays["deviations"], strict=False):
            vector = matching_vector(eigenvector, arrays["fields"], arrays["vectors"], degrees)
            match = "no match" if vector is None else self._motors(vector)
            titles.append(f"{deviation:.3g}\n{match}")
        return self._draw_fields(eigenvectors, titles)

    def features(self) -> Figure:
        """A name is its parent's, plus a generator's. The raw senses are drawn as one leaf."""
        names = [name for name in self.row["features"] if not name[1:].isdigit()]
        places = {name: (name.count("-"), -line) for line, name in enumerate(names)}
        figure, (axes,) = panels(1, 7.0, 0.26 * (len(names) + 1))
        splitter = f"s0 to s{len(self._sense_of) - 1}"
        for name, (x, y) in (places | {splitter: (1, -len(names))}).items():
            axes.text(x + 0.05, y, name, va="center", color=INK)
            if name != "s":
                left, top = places[name.rpartition("-")[0] or "s"]
                axes.plot([left + 0.1, left + 0.1, x], [top - 0.4, y, y], color=ACCENT, lw=1)
        axes.set_xlim(0, 8)
        axes.set_axis_off()
        return figure

    def without_action(self) -> Figure:
        figure, row = panels(3, 3.2, 2.7)
        for axes, (label, name) in zip(row, self._plotted().items(), strict=True):
            elapsed, _, change, _, _ = self.arrays[f"points/{name}"].T
            _scatter(axes, elapsed, change, f"{label} against Δt", self.arrays[f"alone/{name}"])
        return figure

    def by_action(self) -> Figure:
        names = self._plotted()
        actions = range(min(2, len(self.row["primitives"])))
        pairs = [(label, action) for label in ("s0", "lmin") for action in actions]
        figure, row = panels(len(pairs), 2.5, 2.7)
        for axes, (label, action) in zip(row, pairs, strict=True):
            _, effort, change, primitive, _ = self.arrays[f"points/{names[label]}"].T
            correlator = self.arrays[f"by_action/{names[label]}"][action]
            chosen = primitive == action
            _scatter(axes, effort[chosen], change[chosen], f"{label}, u{action} Δt", correlator)
        return figure

    def by_context(self) -> Figure:
        correlators = self.arrays[f"by_context/{LMIN}"]
        action = min(1, len(correlators) - 1)
        _, effort, change, primitive, context = self.arrays[f"points/{LMIN}"].T
        senses = self._sense_of[self.arrays["channels"]]
        figure, (*row, slopes) = panels(4, 2.5, 2.7)
        for axes, sense in zip(row, (0, 6, 12), strict=True):
            for k in np.flatnonzero(senses == sense):
                chosen = (primitive == action) & (context == k)
                title = f"context {sense}"
                _scatter(axes, effort[chosen], change[chosen], title, correlators[action, k])
        slopes.axhline(0, color=INK, linewidth=0.6)
        slopes.plot(senses, correlators[action, :, 0], "o", color=CONTRAST, markersize=4)
        slopes.set(title="slope", xlabel="context", xticks=[0, 6, 12, 18])
        return figure

    def regressors(self) -> Figure:
        sides = self.arrays["regressors"][:2]
        figure, row = panels(2 * len(sides), 2.5, 2.7)
        for side, (first, second) in enumerate(sides):
            turn, direction, rate, bend = self.arrays[f"path/{side}"].reshape(-1, 4).T
            _scatter(row[2 * side], turn, rate, f"side {side}: dy/dt", first)
            _scatter(row[2 * side + 1], turn * direction, bend, f"side {side}: d²y/dt²", second)
        return figure

    def levels(self) -> Figure:
        reached = [level for level in LEVELS if f"trail/{level}" in self.arrays]
        figure, row = panels(len(reached), 3.4, 2.7)
        for axes, level in zip(row, reached, strict=True):
            self._draw_trail(axes, level, views=False)
            axes.set_title(LEVELS[level])
        return figure

    def trail(self, views: bool = False) -> Figure:
        figure, (axes,) = panels(1, 6.5, 4.6)
        self._draw_trail(axes, "closed_loop", views)
        return figure

    def tour(self) -> Figure:
        return self.trail(views=True)

    def _draw_trail(self, axes: Axes, level: str, views: bool) -> None:
        moments = [
            Moment(complex(x, y), 0.0, "", BEHAVIORS[int(behavior)], False)
            for x, y, behavior in self.arrays[f"trail/{level}"]
        ]
        arrivals = (
            [Arrival(at, "", view) for at, view in self.arrays["trail/views"]] if views else []
        )
        simulator = Simulator.from_files(self.row["world"], self.row["robot"])
        draw_trail(axes, Log(moments, arrivals), simulator)

    def _draw_fields(self, fields: Floats, titles: Sequence[str]) -> Figure:
        figure, row = panels(len(fields), 2.5, 2.7)
        for axes, field, title in zip(row, fields, titles, strict=True):
            draw_field(axes, self.arrays["positions"].tolist(), field.tolist(), title)
        return figure

    def _motors(self, vector: Floats) -> str:
        return f"({', '.join(f'{round(x, 2) + 0:.2f}' for x in self._mix @ vector)})"

    def _plotted(self) -> dict[str, str]:
        senses = {f"s{sense}": f"s{self._channel_of[sense]}" for sense in PLOTTED_SENSES}
        return senses | {"lmin": LMIN}


def _scatter(axes: Axes, x: Floats, y: Floats, title: str, correlator: Floats) -> None:
    _, correlation, gamma = correlator
    axes.plot(x, y, ".", color=ACCENT, markersize=3, alpha=0.4)
    axes.set_title(f"{title}\nr {correlation:.2f}, gamma {gamma:.2g}", fontsize=10)
    axes.tick_params(labelsize=8)


def budget_figure(runs: Mapping[str, Sequence[Row]]) -> Figure:
    """The share of each method's runs that were following by each robot time."""
    figure, row = panels(2, 5.2, 3.4)
    latest = 1.2 * max(run.get("robot_s") or 1.0 for rows in runs.values() for run in rows)
    for axes, must_lap in zip(row, (False, True), strict=True):
        for index, (method, rows) in enumerate(runs.items()):
            counted = (run.get("following_s") for run in rows if run.get("lapped") or not must_lap)
            times = sorted(time for time in counted if time is not None)
            shares = 100 * np.append(np.arange(len(times) + 1), len(times)) / len(rows)
            colour = ACCENT if method == "fast" else CONTRAST
            style = ("-", "-", "--", "-.", ":")[index % 5]
            axes.step([1, *times, latest], shares, style, where="post", color=colour, label=method)
        title = "following, and went on to lap" if must_lap else "following a wall in closed loop"
        axes.set(xscale="log", xlim=(10, latest), ylim=(-3, 103), title=title)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set(xlabel="robot-seconds from power-on", ylabel="% of runs")
    row[1].legend(title="cluttered room", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
