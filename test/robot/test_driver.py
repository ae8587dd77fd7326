import numpy as np
import pytest

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import shipped
from ssh_bootstrap.robot.driver import Driver, load_driver


def test_the_default_file_lists_the_defaults():
    assert load_driver("default") == Driver()


@pytest.mark.parametrize("name", shipped("config/drivers"))
def test_a_model_learned_with_one_shipped_file_fits_the_others(name):
    assert load_driver(name).dimensions() == Driver().dimensions()


@pytest.mark.parametrize(
    ("name", "topic", "values", "stops"),
    [
        ("default", "bumper", [0], False),
        ("default", "cliff", [0, 1], True),
        ("default", "battery_state", [0.05], True),
        ("default", "battery_state", [0.0, np.nan, 0.5, 87.0], False),
        ("turtlebot3", "battery_state", [10.9], True),
        ("turtlebot3", "battery_state", [0.0, 12.1], False),
        ("turtlebot4", "hazard_detection", [], False),
        ("turtlebot4", "hazard_detection", [0, 5], False),
        ("turtlebot4", "hazard_detection", [0, 2], True),
    ],
)
def test_what_stops_a_robot(name, topic, values, stops):
    (stop,) = (stop for stop in load_driver(name).all_stops() if stop.topic == topic)
    assert stop.is_met(np.array(values, dtype=float)) == stops


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("radious: 0.2", "radious: unknown key"),
        ("radius: 22", "radius"),
        ("limits: {speed: .inf}", "limits.speed"),
        ("senses: [{scan: a, topic: b}]", "exactly one"),
        ("senses: [{scan: my scan}]", "not a topic"),
        ("base: {topic: 2fast}", "not a topic"),
        ("senses: [{ranges: [a, b, c]}]", "the guard needs"),
        ("senses: [{ranges: [a, b, c, d], angles: [0]}]", "an angle a range"),
        ("base: {wheels: [{forward: 1, turn: 1}, {forward: 1, turn: 1}]}", "independently"),
        ("base: {type: Pose}", "type: use Twist"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "robot.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"^{path}: .*{cause}"):
        load_driver(path)
