"""Learning curves by kind of action, and what climbing costs."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.evaluation.intervals import median
from ssh_bootstrap.evaluation.sweep.plan import Row
from ssh_bootstrap.report.figures import panels
from ssh_bootstrap.report.page import Section, render
from ssh_bootstrap.report.palette import ACCENT, CONTRAST, INK
from ssh_bootstrap.report.tables import interval_text

COLOURS = {"primitives": INK, "soda": CONTRAST, "behaviors": ACCENT}
LAST_SHARE = 0.25  # of the episodes, on which a run is judged
CLIMBING = {
    "model_steps": "steps, by model",
    "sampling_steps": "by sampling",
    "distance_before": "distance before",
    "model_distance": "after, by model",
    "sampling_distance": "after, by sampling",
}


def render_rl(rows: Sequence[Row], episodes: int) -> str:
    learning = (
        "A run's figure is the median of its last quarter of episodes, in which a time-out counts "
        "as never arriving. The table has the median over runs, with its 95% interval. Where "
        "primitives mostly time out, the gain is worked out from the decisions that they were "
        "allowed. The curves are medians over runs, and have a gap where most timed out."
    )
    climbing = (
        "Both climb from the same poses. A distance is from the senses to the prototype. Each "
        "figure is a median over runs of a run's mean."
    )
    curves = [_curves(rows, world, episodes) for world in _worlds(rows)]
    return render(
        "Reaching a rewarded spot",
        [
            Section("Learning", [learning], curves, learning_table(rows, episodes)),
            Section("Hill climbing", [climbing], table=climbing_table(rows)),
        ],
    )


def learning_table(rows: Sequence[Row], episodes: int) -> list[list[str]]:
    last = math.ceil(LAST_SHARE * episodes)
    table = [
        ["world", "actions", "runs", "arrived, first, %", "last, %", "decisions", "times fewer"]
    ]
    for world in _worlds(rows):
        baseline = max(row.get("most_steps", 0) for row in rows if row["world"] == world)
        for actions in COLOURS:
            counts = _decisions(rows, world, actions, episodes)
            final = median(np.median(counts[:, -last:], axis=1).tolist())
            assert final
            if actions == "primitives":
                bound = "" if final.value <= baseline else "over "
                baseline, gain = min(baseline, final.value), ""
            else:
                gain = f"{bound}{baseline / final.value:.1f}" if final.value < math.inf else "-"
            shares = (np.isfinite(part).mean() for part in (counts[:, :last], counts[:, -last:]))
            arrived = [f"{100 * share:.0f}" for share in shares]
            decisions = interval_text(final).replace("inf", "never")
            table.append([world, actions, str(len(counts)), *arrived, decisions, gain])
    return table


def climbing_table(rows: Sequence[Row]) -> list[list[str]]:
    table = [["world", *CLIMBING.values()]]
    for world in _worlds(rows):
        runs = [row for row in rows if row["world"] == world]
        cells = [interval_text(median(row.get(name) for row in runs)) for name in CLIMBING]
        table.append([world, *cells])
    return table


def _worlds(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(row["world"] for row in rows))


def _decisions(rows: Sequence[Row], world: str, actions: str, episodes: int) -> Floats:
    """(runs, episodes), infinite for a time-out, and throughout a run that learned no actions."""
    return np.array(
        [
            [e["decisions"] if e["reached"] else math.inf for e in row.get("episodes", ())]
            or [math.inf] * episodes
            for row in rows
            if (row["world"], row["actions"]) == (world, actions)
        ]
    )


def _curves(rows: Sequence[Row], world: str, episodes: int) -> Figure:
    figure, (arrived, decisions) = panels(2, 4.6, 3.4)
    numbers = np.arange(1, episodes + 1)
    for actions, colour in COLOURS.items():
        counts = _decisions(rows, world, actions, episodes)
        arrived.plot(numbers, 100 * np.isfinite(counts).mean(axis=0), color=colour, label=actions)
        decisions.plot(numbers, np.median(counts, axis=0), ".-", color=colour)
    arrived.set(title=f"{world}: runs that arrive, %", xlabel="episode", ylim=(0, 102))
    arrived.legend(frameon=False)
    decisions.set(title="decisions to the goal", xlabel="episode", xlim=arrived.get_xlim())
    decisions.set(ylim=(1, 2 * max(row.get("most_steps", 1) for row in rows)), yscale="log")
    decisions.yaxis.set_major_formatter("{x:g}")
    return figure
