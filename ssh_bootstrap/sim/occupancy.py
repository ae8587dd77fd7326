"""ROS map_server maps as worlds. Whatever is not known to be free is solid."""

import cmath
from typing import Literal

import numpy as np
from pydantic import Field
from scipy import ndimage

from ssh_bootstrap.core.numeric import Bools, Floats, Points
from ssh_bootstrap.core.schema import Schema, require
from ssh_bootstrap.sim.bitmap import Bitmap

NEAR_A_WALL = 0.6  # metres; a start further out than this has nothing to look at


class OccupancyMap(Schema, extra="ignore"):
    """The keys of a map_server YAML file, read by Nav2's rules."""

    image: Bitmap
    resolution: float = Field(gt=0, le=10)
    origin: tuple[float, float, float]
    negate: bool
    occupied_thresh: float
    free_thresh: float
    mode: Literal["trinary", "scale", "raw"] = "trinary"

    def check(self) -> None:
        require(self.free_thresh <= self.occupied_thresh, "free_thresh exceeds occupied_thresh")

    def free(self) -> Bools:
        """(rows, columns), with row 0 at the origin."""
        pixels = self.image.pixels("RGBA")
        translucent = self.mode == "trinary" and "A" in self.image.open().getbands()
        shade = pixels[:, :, : 3 + translucent].mean(axis=2) / 255
        if self.mode == "raw":
            return np.asarray(np.round(255 * shade) <= 100 * self.free_thresh)
        free = (shade if self.negate else 1 - shade) < self.free_thresh
        return np.asarray(free & (pixels[:, :, 3] == 255) if self.mode == "scale" else free)

    def segments(self) -> tuple[Points, Points]:
        """The edges of the free cells, each straight run as one segment with them on its left."""
        free = np.pad(self.free(), 1).astype(np.int8)
        starts: list[Points] = []
        ends: list[Points] = []
        for grid, along, across in ((free, 1, 1j), (-free.T, 1j, 1)):
            for side in (1, -1):
                runs = np.diff((np.diff(grid, axis=0) == side).astype(np.int8), axis=1)
                for corners, change in ((starts, side), (ends, -side)):
                    line, place = np.nonzero(runs == change)
                    corners.append(line * across + place * along)
        return self._to_world(np.concatenate(starts)), self._to_world(np.concatenate(ends))

    def is_free(self, x: float, y: float) -> bool:
        cell = (complex(x, y) - complex(*self.origin[:2])) / self._cell()
        free = self.free()
        inside = 0 <= cell.imag < free.shape[0] and 0 <= cell.real < free.shape[1]
        return inside and bool(free[int(cell.imag), int(cell.real)])

    def spots(self, clearance: float) -> Floats:
        """(n, 2) good starts: indoors, near a wall, in the largest area that the body fits."""
        free = self.free()
        room = ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1] * self.resolution
        # Some maps mark the outside as free. Indoors, there is a wall in all four directions.
        indoors = np.ones_like(free)
        for axis in (0, 1):
            passed = np.cumsum(~free, axis=axis)
            indoors &= (passed > 0) & (passed < passed.max(axis=axis, keepdims=True))
        fits = room > clearance + self.resolution
        areas, _ = ndimage.label(fits & indoors if (fits & indoors).any() else fits)
        sizes = np.bincount(areas.ravel(), minlength=2)[1:]
        rows, columns = np.nonzero((areas == sizes.argmax() + 1) & (room < clearance + NEAR_A_WALL))
        points = self._to_world(columns + 0.5 + 1j * (rows + 0.5))
        return np.column_stack([points.real, points.imag])

    def _cell(self) -> complex:
        return cmath.rect(self.resolution, self.origin[2])

    def _to_world(self, cells: Points) -> Points:
        return complex(*self.origin[:2]) + cells * self._cell()
