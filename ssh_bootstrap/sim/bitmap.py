"""An image file, carried inside the world that names it so that the world can travel alone."""

import base64
import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import read_bytes
from ssh_bootstrap.core.schema import Schema

MAX_BYTES = 100_000_000
MAX_PIXELS = 50_000_000


class Bitmap(Schema):
    content: str  # the file, in base64

    @classmethod
    def load(cls, path: Path) -> "Bitmap":
        bitmap = cls(content=base64.b64encode(read_bytes(path, MAX_BYTES)).decode())
        try:
            image = bitmap.open()
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(f"larger than the limit of {MAX_PIXELS:,} pixels")
            image.load()
        except UnidentifiedImageError:
            raise InputError(f"{path}: not an image") from None
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise InputError(f"{path}: {error}") from None
        return bitmap

    def open(self) -> Image.Image:
        return Image.open(io.BytesIO(base64.b64decode(self.content)))

    def pixels(self, mode: str) -> NDArray[np.uint8]:
        """Rows run up the picture, as y does."""
        return np.asarray(self.open().convert(mode))[::-1]
