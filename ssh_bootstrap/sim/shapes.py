"""The outlines that rooms and obstacles are made of, in metres."""

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Floats, on_circle
from ssh_bootstrap.core.schema import Schema, require

Point = tuple[float, float]

CIRCLE_SIDES = 180
MAX_COORDINATE = 10_000.0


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
