import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ssh_bootstrap.topology.chart import FACING, Chart, Pose
from ssh_bootstrap.topology.index import FEW_PAIRS

STATIONS = 200


@given(st.integers(0, 10**6), st.sampled_from([1, 20, FEW_PAIRS // STATIONS + 1]))
def test_the_nearest_station_is_the_same_however_many_are_looked_up(seed, count):
    rng = np.random.default_rng(seed)

    def draw(size):
        return 500 + rng.normal(0, 5, (size, 2)) @ [1, 1j], rng.uniform(-20, 20, size)

    chart, (points, normals) = Chart(), draw(count)
    chart.use(chart.extend(*draw(2 * STATIONS), 0)[::2])
    apart = np.hypot(
        np.abs(points[:, None] - chart.points[::2]),
        FACING * np.abs(np.exp(1j * normals[:, None]) - np.exp(1j * chart.normals[::2])),
    )
    expected = (2 * apart.argmin(axis=1)).tolist()
    assert chart.nearest(points, normals).tolist() == expected
    assert chart.nearest_to(Pose(points[0], normals[0])) == expected[0]
