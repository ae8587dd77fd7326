"""A sweep's summary, as a table and a page."""

from collections import Counter
from collections.abc import Sequence

from matplotlib.figure import Figure

from ssh_bootstrap.evaluation.intervals import Estimate
from ssh_bootstrap.evaluation.sweep.plan import Row
from ssh_bootstrap.evaluation.sweep.results import CONDITIONS, SHARES, Summary
from ssh_bootstrap.report.figures import panels
from ssh_bootstrap.report.page import Section, render
from ssh_bootstrap.report.palette import ACCENT
from ssh_bootstrap.report.tables import interval_text

HEADLINES = {
    "lapped": "lapped, %",
    "layout_right": "layout right, %",
    "following_s": "robot-s to follow",
    "follow_error_cm": "error, cm",
    "rotate_error_deg": "rotate, °",
    "translate_error_deg": "translate, °",
    "map_right": "map right, %",
}
PLOTTED = ("lapped", "following_s", "follow_error_cm")
PER_PLOT = 40


def render_sweep(title: str, rows: Sequence[Row], summaries: Sequence[Summary]) -> str:
    method = (
        "Shares have Wilson 95% intervals, and count every run. Other figures are medians with "
        "order-statistic 95% intervals, over the runs that got that far."
    )
    plots = [_plot(summaries[at : at + PER_PLOT]) for at in range(0, len(summaries), PER_PLOT)]
    sections = [Section(f"{len(rows)} runs", [method], plots, summary_table(summaries))]
    if reasons := Counter((row["outcome"], row["reason"]) for row in rows if row["reason"]):
        counted = [(count, *why) for why, count in reasons.most_common()]
        sections.append(
            Section("Runs that stopped", table=[("runs", "outcome", "reason"), *counted])
        )
    return render(title, sections)


def summary_table(summaries: Sequence[Summary]) -> list[list[str]]:
    rows = [[*CONDITIONS, "runs", *HEADLINES.values()]]
    for summary in summaries:
        cells = [interval_text(_shown(summary, name)) for name in HEADLINES]
        rows.append([*summary.condition, str(summary.runs), *cells])
    return rows


def _shown(summary: Summary, name: str) -> Estimate | None:
    estimate = summary.estimates[name]
    return Estimate(*(100 * x for x in estimate)) if estimate and name in SHARES else estimate


def _plot(summaries: Sequence[Summary]) -> Figure:
    figure, row = panels(len(PLOTTED), 3.3, 1.0 + 0.25 * len(summaries))
    for axes, name in zip(row, PLOTTED, strict=True):
        for place, summary in enumerate(summaries):
            if estimate := _shown(summary, name):
                axes.plot([estimate.low, estimate.high], [place, place], color=ACCENT)
                axes.plot(estimate.value, place, "o", color=ACCENT)
        axes.set(title=HEADLINES[name], yticks=[], ylim=(len(summaries) - 0.5, -0.5))
        axes.set_xlim(left=0)
        axes.grid(axis="x", alpha=0.3)
    row[0].set_yticks(range(len(summaries)), [" · ".join(s.condition) for s in summaries])
    return figure
