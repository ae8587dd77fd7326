"""Tables as people save them, and CARMEN logs."""

import bz2
import math

import numpy as np
import pytest

from ssh_bootstrap.cli.main import main
from ssh_bootstrap.inspection.formats import read_recording

WIRING = np.random.default_rng(0).permutation(16)
NAMES = ["time", *(f"s{socket}" for socket in range(16)), "mode", "left", "right"]


@pytest.fixture(scope="module")
def rows(sonar_run):
    """Milliseconds, shuffled sonars in centimetres, a label, and each wheel's PWM."""
    wheels = sonar_run.commands / (0.3, 1.2) @ [[1, 1], [-1, 1]] * 170
    return [
        [
            f"{1000 * time:.0f}",
            *(f"{100 * r:.1f}" for r in ranges[WIRING]),
            "go",
            *(f"{w:.0f}" for w in pwm),
        ]
        for time, ranges, pwm in zip(sonar_run.times, sonar_run.ranges, wheels, strict=True)
    ]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def saved(tmp_path, content, name="log.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def test_a_table_gives_the_ring_the_motors_and_the_lag(rows, tmp_path, run_inspect):
    result = run_inspect(saved(tmp_path, text([NAMES, *rows])), "--motors", "Left,right")
    assert result["channels"] == [{"column": 1 + c, "name": f"s{c}"} for c in range(16)]
    (ring,) = result["arrays"]
    assert ring["shape"] == "ring"
    assert set(np.diff(WIRING[ring["channels"]]) % 16) in ({1}, {15})
    rotate, translate = (np.array(primitive["vector"]) for primitive in result["primitives"])
    assert abs(rotate @ (1, -1)) == pytest.approx(math.sqrt(2), abs=0.01)
    assert translate @ (1, 1) == pytest.approx(math.sqrt(2), abs=0.01)
    assert f"toward s{WIRING.argmin()}." in result["said"]
    assert result["latency_s"] == pytest.approx(0.2, abs=0.05)
    assert result["forward_deg"] is result["turn_reversed"] is None


def test_a_table_with_no_clock_has_a_lag_only_with_a_period(rows, tmp_path, run_inspect):
    path = saved(tmp_path, text(row[1:] for row in rows))
    assert run_inspect(path, "--motors", "17", "18")["latency_s"] is None
    timed = run_inspect(path, "--motors", "17", "18", "--period", "0.1")
    assert timed["latency_s"] == pytest.approx(0.2, abs=0.05)


def test_other_columns_neither_hide_the_ring_nor_pass_for_dead(rows, tmp_path, run_inspect):
    rng = np.random.default_rng(0)
    extras = [
        [f"{rng.normal(12000, 5):.0f}", f"{math.sin(i / 90):.3f}", "7"] for i in range(len(rows))
    ]
    table = [row[1:17] + extra for row, extra in zip(rows, extras, strict=True)]
    result = run_inspect(saved(tmp_path, text(table).replace("200.0", "0")))
    assert [sorted(array["channels"]) for array in result["arrays"]] == [list(range(16))]
    assert result["dead"] == [18]


def test_a_few_front_sonars_are_an_arc_and_a_pin_read_twice_is_named(
    sonar_run, tmp_path, run_inspect
):
    sonars = np.array([2, 15, 0, 14, 1, 0])
    np.savetxt(tmp_path / "log.txt", sonar_run.ranges[:, sonars])
    result = run_inspect(tmp_path / "log.txt")
    (arc,) = result["arrays"]
    assert arc["shape"] == "arc"
    assert sonars[arc["channels"]].tolist() in ([14, 15, 0, 1, 2], [2, 1, 0, 15, 14])
    assert "An exact copy: column 5 of column 2." in result["said"]


def test_a_dead_band_shows_in_a_table(simulate, tmp_path, run_inspect):
    def stairs(rng):
        while True:
            share = rng.choice([0.15, 0.4, 0.7, 1.0]) * rng.choice([-1, 1])
            yield from [share * np.array([(0.3, 0), (0, 1.2)])[rng.integers(2)]] * 20

    run = simulate(seconds=150, beams=24, pilot=stairs, dead_band=0.2, noise=0.002)
    np.savetxt(tmp_path / "log.txt", np.hstack([run.commands, run.ranges]))
    result = run_inspect(tmp_path / "log.txt", "--motors", "0,1")
    assert result["dead_band"]["column 1"] == pytest.approx(0.18)


FULL_WIDTH = {ord(sign): ord(sign) + 0xFEE0 for sign in "0123456789.-"}
FORMS = {
    "full width": lambda t: text(t[:9]) + text(t[9:10]).translate(FULL_WIDTH) + text(t[10:]),
    "spreadsheet": lambda t: "\ufeff" + text(t, ";", "\r\n").replace(".", ","),
    "tabs": lambda t: text(t, "\t"),
    "aligned": lambda t: text(t, "   "),
    "spaced": lambda t: text(t, ", "),
    "quoted": lambda t: text([f'"{cell}"' for cell in row] for row in t),
    "trailing separator": lambda t: text(t, ",", ",\n"),
    "titled": lambda t: "Run 3, 2024,,\n,,,\n\n" + text(t),
    "units": lambda t: text([t[0], ["ms", *["cm"] * 16, "-", "pwm", "pwm"], *t[1:]]),
    "blank rows": lambda t: text(t, ",", "\n\n"),
    "header again": lambda t: text([*t[:40], t[0], *t[40:]]),
    "comments": lambda t: "# logged at 10 Hz\n#" + text(t[:40]) + "# lap 2\n" + text(t[40:]),
    "cut short": lambda t: text(t) + "6000,12.5,3",
    "row numbers": lambda t: text([str(i - 1) if i else "", *row] for i, row in enumerate(t)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(rows, tmp_path, form):
    table = [NAMES, *rows[:60]]
    clean, other = (
        read_recording(saved(tmp_path, write(table)), motors=["left", "right"])
        for write in (text, FORMS[form])
    )
    assert other.sources[0].labels == clean.sources[0].labels
    assert np.array_equal(other.sources[0].values, clean.sources[0].values)
    assert np.array_equal(other.commands.values, clean.commands.values)
    assert other.sources[0].times == pytest.approx(0.1 * np.arange(60))


def test_a_sonar_named_like_a_clock_is_a_sense_even_if_it_seldom_changes(tmp_path):
    table = [[f"{i // 10}", f"{30 if i % 40 == 7 else 200}", f"{i % 7}"] for i in range(200)]
    (source,) = read_recording(saved(tmp_path, text([["secs", "us_1", "us_2"], *table]))).sources
    assert source.labels == ["us_1", "us_2"]


def test_names_that_are_angles_are_no_reading(rows, tmp_path):
    table = [[f"{22.5 * c:g}" for c in range(16)], *(row[1:17] for row in rows[:60])]
    (source,) = read_recording(saved(tmp_path, text(table))).sources
    assert (source.labels[1], len(source.times)) == ("22.5", 60)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", (), "not a ROS bag, a CARMEN log or a table"),
        ("1,2,4\n".encode("utf-16"), (), "not UTF-8"),
        ("a,b\n1,2\n", (), "too short"),
        ("a;b\n" + "1,250;980\n" * 30, (), "thousands separator"),
        ("a,b,c\n" + "1,2,4\n1,2,4\n1,oops,4\n" * 30, (), "line 4 has 'oops'"),
        ("a,b\n" + "1,2\n" * 30, ("--motors", "c"), "no column 'c'"),
        ("a,b\n" + "1,go\n" * 30, ("--motors", "b"), "holds text"),
        ("1,3," * 1000 + "\n", (), "more than the limit"),
        ("ODOM 0 0 0 0 0 0 1 host 1\n", (), "no readable laser"),
    ],
    ids=range(9),
)
def test_a_bad_file_gets_its_cause(tmp_path, run_inspect, content, options, cause):
    assert cause in run_inspect(saved(tmp_path, content), *options)


def test_a_columns_name_stays_text_on_the_page(rows, tmp_path):
    names = [f"<b>$_{c}^$" for c in range(16)]
    path = saved(tmp_path, text([names, *(row[1:17] for row in rows)]))
    assert main(["inspect", str(path), "--out", str(tmp_path)]) == 0
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;$_3^$" in page
    assert "<b>" not in page


@pytest.fixture(scope="module")
def carmen_run(simulate):
    return simulate("cluttered", 90, rays={"count": 180, "first": -90, "step": 1}, noise=0.005)


def carmen_log(run, order=slice(None), old=True):
    lines = ["# CARMEN Logfile", "PARAM robot_frontlaser_offset 0.0 nohost 0"]
    for time, ranges, pose in zip(run.times, run.ranges, run.poses, strict=True):
        beams = " ".join(f"{r:.2f}" if r < run.reach else "81.83" for r in ranges[order])
        poses, end = " ".join(map(str, [*pose, *pose])), f"{time:.2f} nohost {time:.2f}"
        new = f"ROBOTLASER1 0 -1.5708 3.1416 0.017453 81.8 0.01 0 180 {beams} 0 {poses} 0 0 0 0 0"
        lines.append(f"FLASER 180 {beams} {poses} {end}" if old else f"{new} {end}")
    return "\n".join(lines)[:-400]


@pytest.mark.parametrize("old", [True, False])
def test_a_carmen_log_is_judged_by_its_odometry(carmen_run, tmp_path, run_inspect, old):
    result = run_inspect(saved(tmp_path, carmen_log(carmen_run, old=old), "run.log"))
    assert result["forward_deg"] == pytest.approx(0, abs=2)
    assert (result["turn_reversed"], result["latency_s"]) == (False, None)
    assert result["notes"] == ["Skipped damaged lines: 1."]


def test_a_shuffled_carmen_log_is_an_arc(carmen_run, tmp_path, run_inspect):
    order = np.random.default_rng(0).permutation(180)
    packed = bz2.compress(carmen_log(carmen_run, order).encode())
    result = run_inspect(saved(tmp_path, packed, "run.clf.bz2"))
    (arc,) = result["arrays"]
    assert arc["shape"] == "arc"
    assert np.count_nonzero(np.abs(np.diff(order[arc["channels"]])) == 1) >= 0.98 * 179
    assert result["forward_deg"] is None
    assert "ended before" in run_inspect(saved(tmp_path, packed[:-999], "cut.clf.bz2"))
