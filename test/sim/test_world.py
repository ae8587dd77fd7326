import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.sim.rays import Rays
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world

CLEAN = "room: {box: [0, 0, 6, 4]}\nobstacles:\n  - circle: [3, 2, 0.5]\nstart: [1, 1]\n"
MAP = "image: map.png\nresolution: 0.5\nnegate: 0\noccupied_thresh: 0.65\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("room", "Room").replace("box", "BOX").encode(),
        ("# My room\n---\n\n" + CLEAN + "\n\n").encode(),
        CLEAN.replace("0.5", "5e-1").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "clean.yaml").write_text(CLEAN)
    (tmp_path / "saved.yaml").write_bytes(saved)
    assert load_world(tmp_path / "saved.yaml") == load_world(tmp_path / "clean.yaml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected 'key: value'"),
        ("room: {box: [0, 0, 6", "line 1"),
        ("rooom: {box: [0, 0, 6, 4]}", "rooom: unknown key"),
        ("room: {box: [0, 0, 6, .nan]}", "finite"),
        ("room: {box: [0, 0, 6, 0]}", "encloses no area"),
        ("room: {box: [0, 0, 6,5, 4]}", "room.box"),
        (CLEAN + "start: [2, 2]", "'start' is given twice"),
        (CLEAN.replace("[1, 1]", "[3, 2]"), "inside an obstacle"),
        ("room: {box: [0, 0, 0.001, 0.001]}", "no free space"),
        (MAP + "origin: [0, 0, 0]\nfree_thresh: 0.2", "map.png: No such file"),
    ],
)
def test_a_bad_world_gets_one_line_with_the_file_and_the_cause(tmp_path, text, cause):
    path = tmp_path / "bad.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=cause) as refusal:
        Simulator.from_files(path, "tank")
    assert str(refusal.value).startswith(str(path))
    assert "\n" not in str(refusal.value)


def write_map(folder, settings):
    """Two metres square, with a grey cell at its top left."""
    pixels = np.full((4, 4), 254, dtype=np.uint8)
    pixels[0, 0] = 205
    Image.fromarray(pixels).save(folder / "map.png")
    (folder / "map.yaml").write_text(MAP + settings)
    return load_world(folder / "map.yaml")


@pytest.mark.parametrize(("threshold", "grey_is_free"), [(0.196, False), (0.25, True)])
def test_grey_cells_follow_the_free_threshold(tmp_path, threshold, grey_is_free):
    world = write_map(tmp_path, f"origin: [10, 20, 0]\nfree_thresh: {threshold}")
    assert world.is_free(10.25, 21.75) == grey_is_free
    assert world.is_free(10.25, 20.25)
    to_the_west = Rays(world.walls(), np.zeros(1), 5.0).cast(11.5 + 21.75j, np.pi)
    assert to_the_west == pytest.approx(1.5 if grey_is_free else 1.0)


def test_a_map_turns_about_its_origin(tmp_path):
    world = write_map(tmp_path, f"origin: [0, 0, {np.pi / 2}]\nfree_thresh: 0.196")
    assert world.walls().bounds() == pytest.approx((-2 + 0j, 2j))
    assert not world.is_free(-1.75, 0.25)


@given(st.integers(0, 10**6))
def test_every_room_of_a_random_plan_can_be_reached(seed):
    world = load_world("random").built(seed)
    x, y = np.meshgrid(*(np.arange(0, side, 0.1) for side in world.room.box[2:]))
    fits = np.ones(x.shape, dtype=bool)
    for x0, y0, x1, y1 in (obstacle.box for obstacle in world.obstacles):
        fits &= np.hypot(x - x.clip(x0, x1), y - y.clip(y0, y1)) > 0.3
    assert ndimage.label(fits)[1] == 1
