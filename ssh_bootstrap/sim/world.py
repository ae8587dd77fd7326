"""World files: an outline or a map, obstacles and a start, in metres and degrees."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import PathLike, locate, read_yaml
from ssh_bootstrap.core.numeric import TAU, Bools, Floats, Points
from ssh_bootstrap.core.schema import Schema, parse, require
from ssh_bootstrap.sim.bitmap import Bitmap
from ssh_bootstrap.sim.floor_plan import FloorPlan
from ssh_bootstrap.sim.occupancy import OccupancyMap
from ssh_bootstrap.sim.shapes import Point, Shape
from ssh_bootstrap.sim.walls import Walls

MAX_SEGMENTS = 50_000
START_CLEARANCE = 0.2
START_TRIES = 2000


class World(Schema):
    room: Shape | None = None
    plan: FloorPlan | None = None
    map: OccupancyMap | None = None
    obstacles: list[Shape] = Field(default_factory=list)
    picture: Bitmap | None = None  # stretched over the floor, for an eye to look at
    start: Point | None = None  # drawn from the seed when absent
    heading: float | None = None  # degrees anticlockwise from east; likewise

    def check(self) -> None:
        given = [ground for ground in (self.room, self.plan, self.map) if ground]
        require(len(given) == 1, "give exactly one of room, plan and map")
        require(not (self.room and self.room.wall), "room: must be a box, circle or polygon")
        segments = sum(len(shape.points()) - 1 for shape in self.shapes)
        require(segments <= MAX_SEGMENTS, f"more than the limit of {MAX_SEGMENTS} wall segments")
        if self.start and not self.plan:
            require(self.is_free(*self.start), "start: outside the room or inside an obstacle")

    @property
    def shapes(self) -> list[Shape]:
        return [self.room, *self.obstacles] if self.room else self.obstacles

    def built(self, seed: int) -> "World":
        """The same, with a random plan drawn."""
        if not self.plan:
            return self
        room, obstacles = self.plan.build(seed)
        return self.but(plan=None, room=room, obstacles=obstacles + self.obstacles)

    def is_free(self, x: float, y: float) -> bool:
        inside = self.map.is_free(x, y) if self.map else self.shapes[0].contains(x, y)
        return inside and not any(obstacle.contains(x, y) for obstacle in self.obstacles)

    def walls(self) -> Walls:
        parts = [_segments(shape, solid=shape is not self.room) for shape in self.shapes]
        if self.map:
            starts, ends = self.map.segments()
            parts.append((starts, ends, np.full(len(starts), True)))
        return Walls(*map(np.concatenate, zip(*parts, strict=True)))

    def draw_start(
        self, walls: Walls, radius: float, rng: np.random.Generator
    ) -> tuple[complex, float]:
        """A position (x + iy) and heading (radians) at which a body of that radius fits."""
        heading = float(rng.uniform(0, TAU) if self.heading is None else np.radians(self.heading))
        if self.start:
            fits = walls.clearance(complex(*self.start)) > radius
            require(fits, "start: the robot's body would overlap a wall")
            return complex(*self.start), heading
        for clearance in (radius + START_CLEARANCE, 1.2 * radius):
            for x, y in self._spots(clearance, rng):
                if walls.clearance(complex(x, y)) > clearance and self.is_free(x, y):
                    return complex(x, y), heading
        raise ValueError("found no free space that the robot fits in")

    def _spots(self, clearance: float, rng: np.random.Generator) -> Floats:
        if self.map:
            return rng.permutation(self.map.spots(clearance))[:START_TRIES]
        corners = self.shapes[0].points()
        return rng.uniform(corners.min(axis=0), corners.max(axis=0), (START_TRIES, 2))


def _segments(shape: Shape, solid: bool) -> tuple[Points, Points, Bools]:
    """As `Walls` takes them. A polygon may cross itself, so both its sides are kept."""
    line = shape.points() @ np.array([1, 1j])
    starts, ends = line[:-1], line[1:]
    one_sided = solid and bool(shape.box or shape.circle)
    if one_sided and (starts.conj() * ends).imag.sum() > 0:
        starts, ends = ends, starts
    return starts, ends, np.full(len(starts), one_sided)


def load_world(name_or_path: PathLike) -> World:
    """A world file, or a map_server YAML file. The files that it names lie relative to it."""
    path = locate(name_or_path, "worlds")
    data = read_yaml(path)
    return parse(World, _with_files(data, path) if isinstance(data, dict) else data, path)


def _with_files(data: dict[str, Any], path: Path) -> dict[str, Any]:
    """The same entries, with each file that they name read in."""
    try:
        if "image" in data:
            return {"map": _with_image(data, path)}
        if isinstance(data.get("map"), str):
            map_path = path.parent / data["map"]
            data["map"] = _with_image(read_yaml(map_path), map_path)
        if isinstance(data.get("picture"), str):
            data["picture"] = Bitmap.load(path.parent / data["picture"])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return data


def _with_image(data: object, path: Path) -> dict[str, Any]:
    if not isinstance(data, dict) or "image" not in data:
        raise InputError(f"{path}: not a map_server file: it names no image")
    image = Bitmap.load(path.parent / str(data["image"]))
    return data | {"image": image, "mode": str(data.get("mode", "trinary")).lower()}
