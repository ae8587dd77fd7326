"""The experiments' findings in words and tables, for the page, the terminal and the docs."""

from collections.abc import Iterator, Sequence

from ssh_bootstrap.evaluation.experiments.claims import CLAIMS, TOLERANCE_DEGREES, Claim
from ssh_bootstrap.evaluation.experiments.findings import (
    REPRODUCED,
    SOMETIMES,
    Tally,
    budget_runs,
    tally,
)
from ssh_bootstrap.evaluation.sweep.plan import Row
from ssh_bootstrap.evaluation.sweep.results import median
from ssh_bootstrap.report.sweep_page import interval_text

FEW_SEEDS = 10
BUDGET_METHOD = (
    "The paper's tank in the room 'first', rewired for each seed. Time runs from power-on to the "
    "first closed-loop path. Error is the RMS of the true clearance about its median. Both are "
    "medians, with 95% intervals, over the runs that followed. A lap is made at half of top "
    "speed or more, without contact. A schedule scales every wandering period."
)
CLAIMS_METHOD = (
    "Each cell counts the runs that agree with the paper, out of those that got far enough to "
    "tell, and gives the median or commonest value. A dash means that there is nothing to "
    f"measure. A claim is reproduced if {REPRODUCED:.0%} of the published method's runs agree, "
    f"and in part if more than {SOMETIMES:.0%} do. A vector agrees within {TOLERANCE_DEGREES}°, "
    "the spacing of the 32 that are tried."
)


def headline(rows: Sequence[Row]) -> Iterator[str]:
    runs = budget_runs(rows)
    if len(runs["paper"]) < FEW_SEEDS:
        yield "With so few seeds, these figures and verdicts show only that the experiments run."
    for name, what, unit in (
        ("following_s", "time", "{:.0f} s"),
        ("follow_error_cm", "error", "{:.1f} cm"),
    ):
        fast, paper = (median(run.get(name) for run in runs[m]) for m in ("fast", "paper"))
        if fast and paper:
            yield (
                f"Median {what}: {unit.format(fast.value)} for fast, and "
                f"{unit.format(paper.value)} for paper on its full schedule, which is "
                f"{paper.value / fast.value:.1f} times as much."
            )


def budget_table(rows: Sequence[Row]) -> list[list[str]]:
    table = [["method", "followed", "lapped", "robot-s to follow", "error, cm"]]
    for method, runs in budget_runs(rows).items():
        times = [run.get("following_s") for run in runs]
        table.append(
            [
                method,
                f"{sum(time is not None for time in times)} of {len(runs)}",
                f"{sum(bool(run.get('lapped')) for run in runs)} of {len(runs)}",
                interval_text(median(times)),
                interval_text(median(run.get("follow_error_cm") for run in runs)),
            ]
        )
    return table


def claims_table(rows: Sequence[Row]) -> list[list[str]]:
    table = [["section", "claim", "published", "paper", "fast", "reproduced"]]
    for claim in CLAIMS:
        paper, fast = tally(claim, rows, paper=True), tally(claim, rows, paper=False)
        cells = _cell(claim, paper), _cell(claim, fast)
        table.append([claim.section, claim.text, claim.published, *cells, paper.verdict])
    return table


def causes_table(rows: Sequence[Row]) -> list[list[str]]:
    """The claims that were not reproduced in full, gathered by their cause."""
    claims: dict[str, list[str]] = {}
    for claim in CLAIMS:
        if tally(claim, rows, paper=True).verdict in ("in part", "no"):
            claims.setdefault(claim.cause, []).append(f"{claim.text} ({claim.section})")
    return [["claims", "cause"], *(["; ".join(texts), cause] for cause, texts in claims.items())]


def as_markdown(rows: Sequence[Row]) -> str:
    def table(cells: list[list[str]]) -> str:
        lines = [cells[0], ["---"] * len(cells[0]), *cells[1:]]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    seeds = len({row["seed"] for row in rows})
    parts = [
        "# The paper's experiments: results",
        f"Written by `ssh-bootstrap paper --seeds {seeds}`, as `results.md`.",
        "## Time to wall following",
        " ".join(headline(rows)),
        table(budget_table(rows)),
        BUDGET_METHOD,
        "## Claims",
        CLAIMS_METHOD,
        table(claims_table(rows)),
        "## Why some do not reproduce",
        table(causes_table(rows)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _cell(claim: Claim, found: Tally) -> str:
    if not found.measured:
        return "-"
    count, typical = f"{found.agreeing} of {found.measured}", found.typical
    if isinstance(typical, float):
        return f"{count} ({typical:.1f}{claim.unit})"
    if isinstance(typical, bool) or claim.agrees(typical):
        return count
    if isinstance(typical, list):
        typical = f"{len(typical)} of them" if typical[3:] else ", ".join(map(str, typical))
    return f"{count} (commonest: {'none' if typical == '' else typical})"
