import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssh_bootstrap.control.gain import Ruler, fit_gain
from ssh_bootstrap.control.laws import SteeringLaws
from ssh_bootstrap.control.paths import ClosedLoopFollow, OpenLoopFollow, Turn
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.models import Gain
from ssh_bootstrap.core.numeric import bearings_of, wrap
from ssh_bootstrap.core.samples import Features, Sample, Track


@pytest.fixture
def knowledge(toured_tank):
    return toured_tank.agent.board.knowledge()


@pytest.fixture
def plant(knowledge):
    return Plant(knowledge, 0.1)


def situation(*tracks):
    """From (value, bearing) pairs."""
    found = (Track("", key, v, 1.0, at) for key, (v, at) in enumerate(tracks))
    return Features(Sample(0, np.zeros(29), np.zeros(2)), tuple(found))


def test_testing_finds_the_minimum_and_no_raw_sense(knowledge):
    verdicts = {test.feature: test.verdict for test in knowledge.static.tests}
    assert knowledge.static.variable.feature == "s-g-im-lmin-tr-val"
    assert verdicts["s20"] == "constant"
    assert "state variable" not in {verdicts[f"s{channel}"] for channel in range(29)}


def test_the_constant_contexts_are_sonars_6_and_18(knowledge, plant):
    image = knowledge.motor.image
    bearings = bearings_of(image.positions)
    nearest = {image.channels[np.abs(wrap(bearings - side)).argmin()] for side in plant.sides}
    assert nearest == {6, 18}
    assert plant.speed == pytest.approx(0.025, rel=0.1)
    assert abs(np.degrees(plant.spin)) == pytest.approx(10, rel=0.1)


@pytest.mark.parametrize("kind", [OpenLoopFollow, ClosedLoopFollow])
def test_a_path_applies_beside_a_wall_and_ends_at_the_next(plant, kind):
    follow, target, side = kind(plant, SteeringLaws, 1), plant.dynamic.target, plant.sides[0]
    beside, corner = situation((target, side)), situation((target, side), (target, plant.ahead))
    assert follow.app(beside) == 1
    for elsewhere in (corner, situation((2 * target, side)), situation((target, plant.ahead))):
        assert follow.app(elsewhere) == 0
    follow.init(beside)
    assert not follow.done(beside)
    assert follow.done(corner)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("side", [0, 1])
def test_only_the_closed_loop_turns_toward_a_wall_that_is_too_far(plant, direction, side):
    now = situation((plant.dynamic.target + 0.05, plant.sides[side]))
    turns = []
    for kind in (OpenLoopFollow, ClosedLoopFollow):
        follow = kind(plant, SteeringLaws, direction)
        follow.init(now)
        turns.append(follow.drive(now)[1])
    assert turns[0] == 0
    assert direction * plant.closing_at(plant.sides[side] + turns[1] * plant.spin) > 0


def test_a_creep_that_gets_nowhere_is_urged_out_of_the_dead_band(plant):
    follow, target = ClosedLoopFollow(plant, SteeringLaws, 1), plant.dynamic.target
    follow.init(situation((target, plant.sides[0])))
    nearly_there = situation((target, plant.sides[0]), (target + 0.015, plant.ahead))
    assert not follow.done(nearly_there)
    drives = [np.abs(follow.output(nearly_there)).max() for _ in range(30)]
    assert drives[0] == pytest.approx(drives[5])
    assert drives[0] < 0.4 < 0.7 < drives[-1]


def test_a_turn_does_not_prefer_the_wall_that_it_is_already_beside(plant):
    target, side = plant.dynamic.target, plant.sides[0]
    turn = Turn(plant, SteeringLaws, int(np.sign(plant.spin)))
    turn.keeps_to = turn.prefers = 0
    turn.init(situation((target, side), (target, side - 1.5)))
    assert turn.track.id == 1


@given(st.lists(st.floats(0.2, 5), min_size=3, max_size=3), st.floats(-0.5, 1.5))
def test_the_ruler_is_monotone_and_invertible(gains, value):
    ruler = Ruler(Gain(values=[0.1, 0.3, 0.9], gains=gains))
    assert ruler.distance(value + 0.01) > ruler.distance(value)
    assert ruler.value(ruler.distance(value)) == pytest.approx(value)


def test_the_gain_of_a_squared_reading_gives_back_distance():
    rng = np.random.default_rng(0)
    distances, moves = rng.uniform(0.2, 1, 400), rng.normal(0, 0.02, 400)
    ruler = Ruler(fit_gain(distances**2, 2 * distances * moves, moves))
    assert ruler.distance(0.8**2) - ruler.distance(0.3**2) == pytest.approx(0.5, rel=0.03)
