import numpy as np
import pytest

from ssh_bootstrap.robot.scans import Bins, Scan, interpret, scale


def room(angles):
    return 2.0 + np.cos(angles)


@pytest.mark.parametrize(
    ("reading", "limits", "meaning"),
    [
        (1.5, (0.12, 3.5), 1.5),
        (np.inf, (0.12, 3.5), np.inf),
        (4.5, (0.12, 3.5), np.inf),
        (0.0, (0.12, 3.5), np.nan),
        (0.0, (0.0, 100.0), np.nan),
        (-1.0, (0.12, 3.5), np.nan),
        (np.nan, (0.12, 3.5), np.nan),
        (-np.inf, (0.12, 3.5), 0.12),
        (-np.inf, (0.0, 0.0), 0.02),
        (1.5, (0.0, 0.0), 1.5),
        (1.5, (np.nan, np.nan), 1.5),
    ],
)
def test_no_return_is_far_near_or_unknown_and_never_a_wall_at_zero(reading, limits, meaning):
    np.testing.assert_equal(interpret([reading], *limits), [meaning])


def test_bins_hold_still_while_the_beam_count_and_first_angle_change():
    rng, bins = np.random.default_rng(0), Bins(72)
    for count in rng.integers(160, 206, 50):
        first, step = rng.uniform(-np.pi, np.pi), rng.choice([-1, 1]) * 2 * np.pi / count
        scan = Scan.of(room(first + step * np.arange(count)), first, step)
        np.testing.assert_allclose(bins.nearest(scan), room(bins.angles()), atol=0.05)
        np.testing.assert_allclose(bins.mean(scan), room(bins.angles()), atol=0.03)


def test_zero_repeated_as_a_full_turn_adds_no_bin():
    scan = Scan.of(room(np.radians(np.arange(361))), 0.0, np.radians(1))
    bins = Bins.fitting(scan, 1000)
    assert bins.size == 360
    np.testing.assert_allclose(bins.nearest(scan), room(bins.angles()))


def test_the_nearest_keeps_a_chair_leg_and_bins_outside_an_arc_are_unknown():
    ranges = np.r_[np.full(10, 3.0), 0.5, np.full(9, 0.0), np.full(10, np.inf)]
    binned = Bins(72).nearest(Scan.of(ranges, np.radians(-2), np.radians(1)))
    np.testing.assert_equal(binned[:7], [3.0, 3.0, 0.5, np.nan, np.inf, np.inf, np.nan])
    np.testing.assert_equal(scale(binned[1:5], 2.0), [1.0, 0.25, np.nan, 1.0])


@pytest.mark.parametrize(("ranges", "step"), [([], 0.1), ([1.0], np.nan)])
def test_a_scan_without_beams_or_angles_is_refused(ranges, step):
    with pytest.raises(ValueError, match="no beams"):
        Scan.of(ranges, 0.0, step)
