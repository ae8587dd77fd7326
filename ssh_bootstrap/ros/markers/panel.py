"""What the learner has made of its numbers, on a panel beside the room. Drafts are grey."""

import textwrap
from collections.abc import Iterator, Sequence

import numpy as np
from visualization_msgs.msg import Marker

from ssh_bootstrap.agent.board import Activity, Board, Progress
from ssh_bootstrap.causal.states import States
from ssh_bootstrap.core.models import Gas, Model, MotorModel, Position, SensorArray
from ssh_bootstrap.core.numeric import Floats, Points
from ssh_bootstrap.report.palette import ACCENT, BEHAVIOR_COLOURS, CONTRAST, INK
from ssh_bootstrap.ros.markers import shapes
from ssh_bootstrap.sim.walls import Walls

DRAFT = BEHAVIOR_COLOURS["wander"]
TRACK = "#d5d9de"
MAX_SHOWN = 48  # labels or arrows on one array

# The panel is two columns of square cells under a heading. Sizes are in metres.
CELL = 2.2
RADIUS = 0.65
HEADING = 1.3
GAP = 0.3
LETTERS = 0.16


def corner_beside(room: Walls) -> complex:
    """The panel's top left corner: to the left of the room, and level with its middle."""
    low, high = room.bounds()
    return complex(low.real - GAP - 2 * CELL, (low + high).imag / 2 + CELL + HEADING / 2)


def stage(corner: complex, progress: Progress, activity: Activity) -> Iterator[Marker]:
    """The stage with its progress, and the key to the trail with the behaviour now marked."""
    left, width = corner + 0.2, 2 * CELL - 0.4
    middle = left + width / 2
    yield shapes.text(middle - 0.15j, f"stage: {progress.stage}", INK, 1.8 * LETTERS)
    if progress.reason:
        yield shapes.text(middle - 0.8j, textwrap.fill(progress.reason, 55), CONTRAST, LETTERS)
        return
    bar = left - 0.5j
    yield shapes.lines([bar], [bar + width], TRACK, 0.1, shapes.FLOOR)
    if progress.confidence:
        yield shapes.lines([bar], [bar + width * progress.confidence], ACCENT, 0.1)
    for index, (behavior, colour) in enumerate(BEHAVIOR_COLOURS.items()):
        centre = left + width * (index + 0.5) / len(BEHAVIOR_COLOURS) - 0.8j
        yield shapes.text(centre, behavior, colour, LETTERS)
        if behavior == activity.behavior:
            yield shapes.lines([centre - 0.3 - 0.14j], [centre + 0.3 - 0.14j], colour, 0.04)


def models(corner: complex, board: Board) -> Iterator[Marker]:
    """An array's layout in the first row, and the primitives' motion fields below."""
    if (array := _array(board)) and board.sensory_model:
        yield from _layout(_cell(corner, 0), array, board.sensory_model)
    if motor := board.motor_model:
        yield from _fields(corner, motor)


def tracks(corner: complex, board: Board) -> Iterator[Marker]:
    """Each tracked feature at its place in the layout, with its value; or else the gas."""
    array, centre = _array(board), _cell(corner, 1)
    if not (array and board.features and board.feature_model):
        return
    if gas := board.knowledge().gas:
        yield from _gas(centre, gas, board.features.sample.sense)
        return
    found = board.features.tracks[:MAX_SHOWN]
    places = _scaled([list(track.position) for track in found], array)
    yield _title(centre, "tracked features", INK)
    yield shapes.dots(centre + _scaled(array.positions, array), DRAFT, 0.04)
    yield shapes.dots(centre + places, CONTRAST, 0.13)
    for track, place in zip(found, places, strict=True):
        yield shapes.text(centre + 0.6 * place, f"{track.value:.2f}", CONTRAST, 0.8 * LETTERS)


def _gas(centre: complex, gas: Gas, sense: Floats) -> Iterator[Marker]:
    """The distinctive states, laid out by how alike they are, with the winner marked."""
    states = States(gas)
    places, winner = (
        centre + 1.3 * RADIUS * _points(states.flattened().tolist()),
        states.winner(sense),
    )
    yield _title(centre, f"{len(places)} distinctive states: v{winner + 1}", INK)
    yield shapes.lines(
        [places[one] for one, _ in gas.edges],
        [places[other] for _, other in gas.edges],
        DRAFT,
        0.01,
    )
    yield shapes.dots(places, ACCENT, 0.06)
    yield shapes.dots([places[winner]], CONTRAST, 0.13)


def _layout(centre: complex, array: SensorArray, model: Model) -> Iterator[Marker]:
    places = _scaled(array.positions, array)
    yield _title(centre, f"{array.shape} of {len(places)} senses", _ink(model, INK))
    yield shapes.dots(centre + places, _ink(model, ACCENT), 0.07)
    for index in _some(len(places)):
        label = str(array.channels[index])
        yield shapes.text(centre + 1.22 * places[index], label, _ink(model, INK), 0.7 * LETTERS)


def _fields(corner: complex, model: MotorModel) -> Iterator[Marker]:
    if not model.image:
        return
    shown = _some(len(model.image.positions))
    for index, primitive in enumerate(model.primitives):
        centre = _cell(corner, 2 + index)
        tails = centre + _scaled(model.image.positions, model.image)[shown]
        flow = _points(primitive.field)[shown]
        flow *= 0.3 * RADIUS / (np.abs(flow).max() + 1e-12)
        vector = ", ".join(f"{value:.2f}" for value in primitive.vector)
        yield _title(centre, f"{primitive.kind} ({vector})", _ink(model, INK))
        yield shapes.dots(tails, _ink(model, INK), 0.03)
        yield shapes.arrows(tails, tails + flow, _ink(model, CONTRAST), 0.015)


def _array(board: Board) -> SensorArray | None:
    """The array that shows the motion; until that is known, the first."""
    if board.motor_model and board.motor_model.image:
        return board.motor_model.image
    return next(iter(board.sensory_model.arrays), None) if board.sensory_model else None


def _cell(corner: complex, index: int) -> complex:
    row, column = divmod(index, 2)
    return corner + complex((column + 0.5) * CELL, -HEADING - (row + 0.55) * CELL)


def _title(centre: complex, words: str, colour: str) -> Marker:
    return shapes.text(centre + 0.48j * CELL, words, colour, LETTERS)


def _ink(model: Model, colour: str) -> str:
    return colour if model.settled else DRAFT


def _some(count: int) -> Sequence[int]:
    return range(0, count, -(-count // MAX_SHOWN))


def _points(positions: Sequence[Position]) -> Points:
    return np.array([complex(*position[:2]) for position in positions], dtype=complex)


def _scaled(positions: Sequence[Position], array: SensorArray) -> Points:
    """At the scale at which the array fills a cell."""
    return _points(positions) * (RADIUS / (float(np.abs(_points(array.positions)).max()) or 1.0))
