"""Both ways of casting agree with the plainest way of all."""

import numpy as np
import pytest
from PIL import Image

from ssh_bootstrap.sim import rays
from ssh_bootstrap.sim.world import load_world

FANS = {
    "one": np.array([2.0]),
    "clockwise ring": -np.arange(24) * np.pi / 12,
    "lidar": np.radians(np.arange(360)),
    "arc": np.radians(np.arange(-120, 121, 3)),
    "both ends": np.radians(np.arange(0, 361, 10)),
}


def plainly(walls, origin, angles, reach, glancing):
    turned = np.exp(-1j * angles)[:, None]
    a, b = (walls.starts - origin) * turned, (walls.ends - origin) * turned
    with np.errstate(all="ignore"):
        ranges = (a.conj() * b).imag / (b - a).imag
    ranges[~((a.imag * b.imag <= 0) & (ranges > 0))] = np.inf
    cosines = np.abs(np.sin(np.angle(b - a)))[np.arange(len(angles)), ranges.argmin(axis=1)]
    return np.where(cosines < glancing, reach, ranges.min(axis=1).clip(max=reach))


@pytest.fixture(params=["first", "speckled"])
def world(request, tmp_path):
    if request.param == "first":
        return load_world("first")
    Image.fromarray(np.random.default_rng(0).random((60, 70)) > 0.05).save(tmp_path / "map.png")
    (tmp_path / "map.yaml").write_text(
        "{image: map.png, resolution: 0.1, origin: [-30, 2, 0.4], negate: 0, "
        "occupied_thresh: 0.65, free_thresh: 0.2}"
    )
    return load_world(tmp_path / "map.yaml")


@pytest.mark.parametrize(("few", "glancing"), [(0, 0.0), (np.inf, 0.0), (0, 0.5)])
def test_every_fan_reads_the_nearest_wall(world, few, glancing, monkeypatch):
    monkeypatch.setattr(rays, "FEW_PAIRS", few)
    walls, rng = world.walls(), np.random.default_rng(1)
    for angles in FANS.values():
        for reach in (1.0, 8.0):
            origin, heading = world.draw_start(walls, 0.0, rng)[0], rng.uniform(-50, 50)
            origin += complex(*rng.uniform(-0.04, 0.04, 2))
            cast = rays.Rays(walls, angles, reach, glancing).cast(origin, heading)
            assert cast == pytest.approx(plainly(walls, origin, angles + heading, reach, glancing))


@pytest.mark.parametrize("few", [0, np.inf])
def test_a_ray_along_an_edge_or_into_a_corner_reads_a_wall(few, monkeypatch):
    monkeypatch.setattr(rays, "FEW_PAIRS", few)
    walls = load_world("cluttered").walls()
    fan = rays.Rays(walls, FANS["clockwise ring"], 10.0)
    for origin in (0.6 + 2.5j, 3 + 1.2j, 4.1 + 2.2j, 0.5 + 0.5j, 5.5 + 0.5j):
        for heading in np.arange(8) * np.pi / 4:
            ends = origin + fan.cast(origin, heading) * fan.directions * np.exp(1j * heading)
            assert max(map(walls.clearance, ends)) < 1e-6


def test_a_line_of_sight_ends_where_a_ray_does():
    walls = load_world("first").walls()
    fan = rays.Rays(walls, FANS["arc"], 10.0)
    for ray in fan.cast(3 + 2j, 0.0) * fan.directions:
        assert walls.are_clear_of(3 + 2j, 3 + 2j + 0.99 * ray)
        assert not walls.are_clear_of(3 + 2j, 3 + 2j + 1.01 * ray)
