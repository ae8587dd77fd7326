"""The page of the paper's experiments: findings first, then our version of each figure."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from ssh_bootstrap.evaluation.experiments.findings import budget_runs, exhibit
from ssh_bootstrap.evaluation.experiments.observations import LMIN
from ssh_bootstrap.evaluation.experiments.protocols import EXHIBITED_SEEDS
from ssh_bootstrap.evaluation.sweep.plan import Row
from ssh_bootstrap.report import paper_tables
from ssh_bootstrap.report.page import Section, render
from ssh_bootstrap.report.paper_figures import Exhibit, budget_figure

TITLE = "Pierce and Kuipers (1997), run again"
ABOUT_FIGURES = (
    f"Each figure shows the method paper. Of the first {EXHIBITED_SEEDS} seeds, it draws the first "
    "that learned the most levels, so it shows a good run and not a typical one. Each motion "
    "field has its own scale. Trails cover five minutes at most: grey is wandering, orange homing "
    "and blue following."
)


class Plate(NamedTuple):
    heading: str
    experiment: str
    needs: str  # the array that a run has only if it got that far
    draw: Callable[[Exhibit], Figure]


POINTS, TRAIL = f"points/{LMIN}", "trail/closed_loop"
PLATES = (
    Plate("Figure 2. Two measures of dissimilarity", "example", "d1", Exhibit.dissimilarities),
    Plate("Figure 3. The ring of sonars", "example", "scree", Exhibit.image),
    Plate("Figure 5. The eye's retina", "eye", "scree", Exhibit.image),
    Plate("Figure 6. Average motion vector fields", "example", "fields", Exhibit.fields),
    Plate("Figure 7. Eigenvectors and primitives", "example", "fields", Exhibit.eigenvectors),
    Plate("Figure 8. The same for the eye", "eye", "fields", Exhibit.eigenvectors),
    Plate("Section 3.6. The same for a synchro drive", "synchro", "fields", Exhibit.eigenvectors),
    Plate("Figure 9. The features", "example", POINTS, Exhibit.features),
    Plate("Figure 10. Change with time", "example", POINTS, Exhibit.without_action),
    Plate("Figure 11. Change with each primitive", "example", POINTS, Exhibit.by_action),
    Plate("Figure 12. Change in lmin with u1, by context", "example", POINTS, Exhibit.by_context),
    Plate("Figure 17. Turning on an open-loop path", "example", "regressors", Exhibit.regressors),
    Plate("Figure 20. Three levels of competence", "example", "trail/random", Exhibit.levels),
    Plate("Figure 21. Motion fields in the cluttered room", "cluttered", "fields", Exhibit.fields),
    Plate("Figure 22. Their eigenvectors", "cluttered", "fields", Exhibit.eigenvectors),
    Plate("Figure 23. Behaviours in the cluttered room", "cluttered", TRAIL, Exhibit.trail),
    Plate("Figure 24. Learned again in the T", "t", TRAIL, Exhibit.trail),
    Plate("Figure 25. Used in the empty room", "empty", TRAIL, Exhibit.trail),
    Plate("Figure 26. The image in the narrow room", "narrow", "scree", Exhibit.image),
    Plate("Figure 27. Eigenvectors in the narrow room", "narrow", "fields", Exhibit.eigenvectors),
    Plate("Figure 28. Eigenvectors in the round room", "circular", "fields", Exhibit.eigenvectors),
    Plate("Figure 29. A tour, view by view", "empty", TRAIL, Exhibit.tour),
)


def render_paper(rows: Sequence[Row]) -> str:
    return render(TITLE, list(_sections(rows)))


def _sections(rows: Sequence[Row]) -> Iterator[Section]:
    yield Section(
        "Time to wall following",
        [" ".join(paper_tables.headline(rows)), paper_tables.BUDGET_METHOD],
        [budget_figure(budget_runs(rows))],
        paper_tables.budget_table(rows),
    )
    yield Section("Claims", [paper_tables.CLAIMS_METHOD], table=paper_tables.claims_table(rows))
    yield Section("Why some do not reproduce", table=paper_tables.causes_table(rows))
    yield Section("The figures", [ABOUT_FIGURES])
    for heading, experiment, needs, draw in PLATES:
        row = exhibit(rows, experiment)
        if row and needs in row["arrays"]:
            yield Section(heading, [f"Seed {row['seed']}."], [draw(Exhibit(row))])
        else:
            yield Section(heading, ["None of the runs that are drawn got this far."])
