"""World files: an outline, obstacles and a start, in metres and degrees."""

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.files import PathLike, locate, read_yaml
from ssh_bootstrap.core.numeric import TAU, Floats, on_circle
from ssh_bootstrap.core.schema import Schema, parse, require
from ssh_bootstrap.sim.walls import Walls

Point = tuple[float, float]

CIRCLE_SIDES = 180
MAX_SEGMENTS = 50_000
MAX_COORDINATE = 10_000.0
START_CLEARANCE = 0.2


class Shape(Schema):
    """Exactly one of the four forms."""

    box: tuple[float, float, float, float] | None = None  # two opposite corners
    circle: tuple[float, float, float] | None = None  # centre and radius
    polygon: list[Point] | None = None
    wall: list[Point] | None = None  # an open line, of no thickness

    def check(self) -> None:
        given = [form for form, value in self if value is not None]
        require(len(given) == 1, "give exactly one of box, circle, polygon and wall")
        require(not self.circle or self.circle[2] > 0, "a circle's radius must be positive")
        points = self.points()
        require(np.all(np.abs(points) <= MAX_COORDINATE), f"beyond {MAX_COORDINATE:.0f} m")
        if self.wall is not None:
            require(len(np.unique(points, axis=0)) >= 2, "a wall needs two different points")
        else:
            enclosing = len(points) > 3 and np.linalg.matrix_rank(points - points[0]) == 2
            require(enclosing, f"the {given[0]} encloses no area")

    def points(self) -> Floats:
        """The corners in order, shape (n, 2); a closed shape repeats its first."""
        if self.wall is not None:
            return np.array(self.wall).reshape(-1, 2)
        if self.box:
            x0, y0, x1, y1 = self.box
            corners = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
        elif self.circle:
            around = on_circle(np.linspace(0, TAU, CIRCLE_SIDES, endpoint=False))
            corners = np.array(self.circle[:2]) + self.circle[2] * around
        else:
            corners = np.array(self.polygon).reshape(-1, 2)
        return np.vstack([corners, corners[:1]])

    def contains(self, x: float, y: float) -> bool:
        if self.wall is not None:
            return False
        rays = self.points() @ [1, 1j] - complex(x, y)
        return bool(abs(np.angle(rays[1:] * rays[:-1].conj()).sum()) > np.pi)


class World(Schema):
    room: Shape
    obstacles: list[Shape] = Field(default_factory=list)
    start: Point | None = None  # drawn from the seed when absent
    heading: float | None = None  # degrees anticlockwise from east; likewise

    def check(self) -> None:
        require(self.room.wall is None, "room: must be closed: a box, circle or polygon")
        segments = sum(len(shape.points()) - 1 for shape in self.shapes)
        require(segments <= MAX_SEGMENTS, f"more than the limit of {MAX_SEGMENTS} wall segments")
        if self.start:
            require(self.is_free(*self.start), "start: outside the room or inside an obstacle")

    @property
    def shapes(self) -> list[Shape]:
        return [self.room, *self.obstacles]

    def is_free(self, x: float, y: float) -> bool:
        return self.room.contains(x, y) and not any(s.contains(x, y) for s in self.obstacles)

    def walls(self) -> Walls:
        lines = [shape.points() @ np.array([1, 1j]) for shape in self.shapes]
        return Walls(
            np.concatenate([line[:-1] for line in lines]),
            np.concatenate([line[1:] for line in lines]),
        )

    def draw_start(self, radius: float, rng: np.random.Generator) -> tuple[complex, float]:
        """A position (x + iy) and heading (radians) at which a body of that radius fits."""
        heading = rng.uniform(0, TAU) if self.heading is None else np.radians(self.heading)
        walls = self.walls()
        if self.start:
            fits = walls.clearance(complex(*self.start)) > radius
            require(fits, "start: the robot's body would overlap a wall")
            return complex(*self.start), float(heading)
        corners = self.room.points()
        for x, y in rng.uniform(corners.min(axis=0), corners.max(axis=0), (2000, 2)):
            if walls.clearance(complex(x, y)) > radius + START_CLEARANCE and self.is_free(x, y):
                return complex(x, y), float(heading)
        raise ValueError("found no free space for the robot; give a start")


def load_world(name_or_path: PathLike) -> World:
    path = locate(name_or_path, "worlds")
    return parse(World, read_yaml(path), path)
