"""The default dynamic action model (section 5.3.2), and the choice of a target value."""

from collections.abc import Sequence

import numpy as np

from ssh_bootstrap.control.changes import WINDOW_SECONDS, Changes, changes_of
from ssh_bootstrap.control.feature_tests import MIN_WINDOWS
from ssh_bootstrap.control.gain import Ruler, fit_gain
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.probes import PROBE
from ssh_bootstrap.control.static import anatomy_of
from ssh_bootstrap.core.models import (
    Correction,
    DynamicModel,
    Gain,
    Knowledge,
    SensorArray,
    StateVariable,
)
from ssh_bootstrap.core.numeric import TAU, Floats, bridge_gaps
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.language import FeatureTree, Generator, Trace
from ssh_bootstrap.sensorimotor.signals import Signals

MARGIN_SECONDS = 1.4  # the margin is this much travel at full speed
MARGIN_SHARE = 0.55  # but no more than this share of the room that the variable has
THIN = TAU / 20  # of an array; what covers less is no wall
MARGIN_SIGMAS = 6.0


def fit_dynamic(
    experience: Experience, knowledge: Knowledge, generators: Sequence[Generator]
) -> DynamicModel:
    """Turning changes the context, and the context sets the effect of advancing.

    So the chain rule gives the dynamic model from the static one (footnote 18), and the one
    experiment left is the probe, which finds where the variable ends.
    """
    plant = Plant(knowledge, experience.dimensions.period)
    variable = plant.variable
    probed = [e.value for e in experience.episodes if e.action == PROBE and e.value is not None]
    if not probed:
        return DynamicModel(
            confidence=0.0,
            missing=f"the robot could not drive {variable.feature} to its limit; it needs a "
            "wall that it can reach",
        )

    assert knowledge.motor
    tree = FeatureTree(generators, anatomy_of(knowledge, experience.dimensions.n_senses))
    frames = Signals(knowledge.motor).frames(experience)
    trace = tree.evaluate([variable.feature], frames)[variable.feature]
    length = experience.dimensions.steps(WINDOW_SECONDS)
    gain = _regained(variable, changes_of(trace, frames, length, variable.polarity))
    ruler = Ruler(gain)

    distances = variable.polarity * np.array([ruler.distance(v) for v in trace.values.tolist()])
    end = variable.polarity * ruler.distance(probed[-1])
    # The probe may have been stopped short, by a passer-by or by a knob on the wall.
    nearest_seen = float(np.quantile(distances, 0.01))
    end = min(end, nearest_seen + plant.steps(0.4) * plant.speed)
    array = tree.features[variable.feature].array
    assert array
    # A ray that looks along a wall sees further than the variable ever had occasion to.
    readings = variable.polarity * experience.senses[:, array.channels]
    furthest = variable.polarity * ruler.distance(variable.polarity * np.nanquantile(readings, 0.9))
    broad = variable.polarity * _without_thin_things(trace, array, readings, variable.polarity)
    walls = variable.polarity * np.array([ruler.distance(value) for value in broad.tolist()])
    room = min(furthest, _midway(trace._replace(values=walls))) - end
    noise = plant.noise / ruler.gain(probed[-1])
    wanted = max(plant.steps(MARGIN_SECONDS) * plant.speed, MARGIN_SIGMAS * noise)
    margin = max(min(wanted, MARGIN_SHARE * room), plant.speed)
    if not plant.solid:
        end = float(np.median(distances)) - margin  # the contours of the usual value are everywhere

    strongest = max(map(abs, variable.correlations))
    corrections = [
        Correction(order=2, gain=_slope_rate(plant, side) * variable.spin, correlation=strongest)
        for side in plant.sides
    ]
    return DynamicModel(
        target=ruler.value(variable.polarity * (end + margin)),
        margin=margin,
        corrections=corrections,
        gain=gain,
    )


def _regained(variable: StateVariable, changes: Changes) -> Gain | None:
    """The gain, fitted again now that the probe has shown the near end of the range."""
    gradient = np.linalg.lstsq(np.array(variable.contexts), variable.slopes, rcond=None)[0]
    # Windows that used some other translation are not for these slopes to explain.
    others = np.delete(changes.signals, [variable.advance, variable.turn], axis=1)
    alone = np.abs(others).sum(axis=1) < 0.3 * np.abs(changes.signals[:, variable.advance])
    if np.count_nonzero(alone) < MIN_WINDOWS:
        return variable.gain
    expected = changes.terms[alone, variable.advance, 1:] @ gradient
    return fit_gain(changes.value[alone], changes.change[alone], expected)


def _without_thin_things(
    trace: Trace, array: SensorArray, readings: Floats, polarity: int
) -> Floats:
    """Each track's value, or what lies behind it: a gap beside a chair leg is no narrow room."""
    assert trace.positions is not None
    reach = int(THIN / TAU * len(array.channels))
    if array.shape == "grid" or reach < 2:
        return polarity * trace.values
    elements = (trace.positions @ np.array(array.positions).T).argmax(axis=1)
    around = (elements[:, None] + np.arange(-reach, reach + 1)) % len(array.channels)
    return np.asarray(np.median(bridge_gaps(readings)[trace.frames[:, None], around], axis=1))


def _midway(trace: Trace) -> float:
    """The usual distance to the middle between facing tracks; infinite if there are few."""
    assert trace.positions is not None
    positions = trace.positions @ np.array([1, 1j])
    midway = np.full(trace.frames.max() + 1, np.inf)
    for apart in range(1, 4):
        facing = np.abs(np.angle(-positions[apart:] / positions[:-apart])) < TAU / 12
        pairs = facing & (trace.frames[apart:] == trace.frames[:-apart])
        middles = (trace.values[apart:] + trace.values[:-apart]) / 2
        np.minimum.at(midway, trace.frames[apart:][pairs], middles[pairs])
    return float(np.quantile(midway[np.unique(trace.frames)], 0.2, method="lower"))


def _slope_rate(plant: Plant, bearing: float) -> float:
    """The derivative of the static model's slope with the context's bearing."""
    half = TAU / 24
    before, after = plant.closing_at(bearing - half), plant.closing_at(bearing + half)
    return -plant.polarity * (after - before) / (2 * half) / plant.top_advance
