"""One frame of a video. Pixels are (x, y) in the upright frame, with their centres at whole numbers."""

from dataclasses import dataclass
from typing import Protocol

from cytoloom.frames import Array


class Picture(Protocol):
    """Most frames are never looked at in colour, so a decoder converts them only when asked."""

    @property
    def time_s(self) -> float: ...

    def rgb(self) -> Array:
        """uint8, of shape (height, width, 3)."""

    def grey(self) -> Array:
        """uint8, of shape (height, width)."""


@dataclass(frozen=True)
class Still:
    """A picture from a uint8 RGB array."""

    time_s: float
    pixels: Array

    def rgb(self) -> Array:
        return self.pixels

    def grey(self) -> Array:
        import cv2

        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
