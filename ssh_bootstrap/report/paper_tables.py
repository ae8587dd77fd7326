"""The experiments' findings in words and tables, for the page, the terminal and the docs."""

from collections.abc import Iterator, Sequence

from ssh_bootstrap.evaluation.experiments.claims import CLAIMS, TOLERANCE_DEGREES, Claim, follows
from ssh_bootstrap.evaluation.experiments.findings import (
    REPRODUCED,
    SOMETIMES,
    Tally,
    budget_runs,
    runs_of,
    tally,
)
from ssh_bootstrap.evaluation.intervals import Estimate, median
from ssh_bootstrap.evaluation.sweep.plan import Row
from ssh_bootstrap.report.tables import as_markdown, interval_text

FEW_SEEDS = 10
ROOMS = {"example": "first", "cluttered": "cluttered"}
BUDGET_METHOD = (
    "The paper's tank, rewired for each seed. Before its control level, paper wanders for the "
    "published 25 minutes in the room 'first' and 100 in 'cluttered', and then for 30 more, which "
    "is our choice; a schedule scales all of these. Time runs from power-on to the first "
    "closed-loop path. Error is the RMS of the true clearance about its median. Both are medians, "
    "with 95% intervals, over the runs that followed. A lap is made at half of top speed or more, "
    "without contact."
)
CLAIMS_METHOD = (
    "Each cell counts the runs that agree with the paper, out of those that got far enough to "
    "tell, and gives the median or commonest value. A dash means that there is nothing to "
    f"measure. A claim is reproduced if {REPRODUCED:.0%} of the published method's runs agree, "
    f"and in part if more than {SOMETIMES:.0%} do. A vector agrees within {TOLERANCE_DEGREES}°, "
    "the spacing of the 32 that are tried."
)


def headline(rows: Sequence[Row]) -> Iterator[str]:
    if len({row["seed"] for row in rows}) < FEW_SEEDS:
        yield "With so few seeds, these figures and verdicts show only that the experiments run."
    for experiment, room in ROOMS.items():
        fast, paper = (_medians(runs_of(rows, experiment, paper)) for paper in (False, True))
        ratios = [p.value / f.value for p, f in zip(paper, fast, strict=True) if p and f]
        if ratios:
            yield (
                f"In the room '{room}', paper takes {ratios[0]:.0f} times as long as fast to "
                f"follow a wall, with {ratios[1]:.1f} times the error."
            )


def budget_table(rows: Sequence[Row]) -> list[list[str]]:
    example = {name: runs_of(rows, "example", name == "paper") for name in ("fast", "paper")}
    table = [["room", "method", "followed", "lapped", "robot-s to follow", "error, cm"]]
    for room, methods in zip(ROOMS.values(), (example, budget_runs(rows)), strict=True):
        for method, runs in methods.items():
            counts = sum(map(follows, runs)), sum(bool(run.get("lapped")) for run in runs)
            shares = (f"{count} of {len(runs)}" for count in counts)
            table.append([room, method, *shares, *map(interval_text, _medians(runs))])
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


def results_md(rows: Sequence[Row]) -> str:
    seeds = len({row["seed"] for row in rows})
    parts = [
        "# The paper's experiments: results",
        f"Written by `ssh-bootstrap paper --seeds {seeds}`, as `results.md`.",
        "## Time to wall following",
        " ".join(headline(rows)),
        as_markdown(budget_table(rows)),
        BUDGET_METHOD,
        "## Claims",
        CLAIMS_METHOD,
        as_markdown(claims_table(rows)),
        "## Why some do not reproduce",
        as_markdown(causes_table(rows)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _medians(runs: Sequence[Row]) -> list[Estimate | None]:
    return [median(run.get(name) for run in runs) for name in ("following_s", "follow_error_cm")]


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
