"""The report of one run."""

from collections.abc import Iterator

from ssh_bootstrap.core.models import StaticModel
from ssh_bootstrap.evaluation.anatomy import Scores
from ssh_bootstrap.evaluation.trial import Trial
from ssh_bootstrap.report import figures, gas_figures, words
from ssh_bootstrap.report.page import Section, Table, render


def render_run(title: str, trial: Trial, scores: Scores) -> str:
    return render(title, list(_sections(trial, scores)))


def _sections(trial: Trial, scores: Scores) -> Iterator[Section]:
    board = trial.agent.board
    sensory, motor, _, static, _ = knowledge = board.knowledge()
    marks = "1, 2, … are places" if trial.log.stands() else "v1, v2, … are views"
    legend = f"The star is the start, and {marks}. The learner never sees this picture."
    trail = figures.trail_figure(trial.log, trial.simulator)
    yield Section("The run", [*words.verdict(board, scores), legend], [trail])
    if sensory:
        yield Section("Senses", [*words.senses(board)], [figures.layout_figure(knowledge.arrays)])
    if motor:
        text = [*words.motors(board), "The arrows show how each primitive moves the image."]
        yield Section("Motors", text, [figures.fields_figure(motor)])
    if static and static.variable:
        slopes = figures.slopes_figure(static.variable)
        yield Section("Control", [*words.control(board)], [slopes], _feature_table(static))
    if motor and motor.image and (gas := knowledge.gas):
        note = (
            "The first picture lays the states out by how alike they are, with the gas's edges. "
            "The second shows what each looks like, on the learned layout."
        )
        pictures = [gas_figures.graph(gas), gas_figures.prototypes(gas, motor.image)]
        yield Section("Distinctive states", [*words.control(board), note], pictures)
    if causal := board.views():
        schemas = [(f"v{s.start}", s.action, f"v{s.end}", s.count) for s in causal.schemas]
        header = "from", "action", "to", "times"
        yield Section("Views", [*words.views(board)], table=[header, *schemas])
    if (model := board.map()) and model.places:
        names = {place.id: place.name or place.id for place in model.places}
        paths = [(names[p.start], names[p.end], f"{p.length:.1f}") for p in model.paths]
        note = (
            "It is drawn in the robot's own units, in which walls are followed at a distance of "
            "about 1. It may be turned, or mirrored."
        )
        table = [("from", "to", "length"), *paths]
        yield Section("The map", [*words.places(board), note], [figures.map_figure(model)], table)

    reached = board.progress.reached if board.progress else {}
    rows = [(f"{stage} stage entered, s", seconds) for stage, seconds in reached.items()]
    shown = [(name, _plain(value)) for name, value in (*rows, *scores.items())]
    yield Section("Against ground truth", table=[("measure", "value"), *shown])


def _feature_table(static: StaticModel) -> Table:
    names: dict[str, list[str]] = {}
    for test in static.tests:
        names.setdefault(test.verdict, []).append(test.feature)
    shown = {verdict: words.some(found, 40) for verdict, found in names.items()}
    return [("verdict", "features"), *sorted(shown.items())]


def _plain(value: bool | float | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not reached" if value is None else f"{round(value, 2):g}"
