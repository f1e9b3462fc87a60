"""A decoded frame as a player shows it: upright, with square pixels. It is converted only when asked for."""

from dataclasses import dataclass, field

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from cytoloom.frames import Array

# Their first plane is 8-bit brightness, and nothing else.
_LUMA_FIRST = {"gray", "nv12", "nv21"} | {
    f"yuv{full}{chroma}p" for full in ("", "j") for chroma in (410, 411, 420, 422, 440, 444)
}


@dataclass(frozen=True)
class Display:
    """How stored frames are shown: stretched to `width` by `height`, then transposed, then flipped."""

    width: int
    height: int
    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, frame: VideoFrame, pixel_aspect: float) -> Display:
        size = round(frame.width * pixel_aspect), frame.height
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(*size)
        (xx, xy), (yx, yy) = np.frombuffer(matrix, np.int32).reshape(3, 3)[:2, :2].tolist()
        if abs(xy) > abs(xx):
            return cls(*size, True, yx < 0, xy < 0)
        return cls(*size, False, xx < 0, yy < 0)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, as shown."""
        return (self.height, self.width) if self.transposed else (self.width, self.height)

    @property
    def rotation(self) -> int:
        """The turn from stored to shown, in degrees clockwise."""
        return (90 if self.flip_x else 270) if self.transposed else 180 * self.flip_y

    def upright(self, image: Array) -> Array:
        if not (self.transposed or self.flip_x or self.flip_y):
            return np.ascontiguousarray(image)
        import cv2

        if self.transposed:
            image = cv2.transpose(image)
        if self.flip_x or self.flip_y:
            image = cv2.flip(image, -1 if self.flip_x and self.flip_y else int(self.flip_x))
        return image


@dataclass
class Converter:
    """Converts the frames of one pass. Setting a conversion up costs more than running it, so it is kept."""

    display: Display
    _to_rgb: VideoReformatter = field(default_factory=VideoReformatter)
    _to_grey: VideoReformatter = field(default_factory=VideoReformatter)

    def rgb(self, frame: VideoFrame) -> Array:
        return self._convert(self._to_rgb, frame, "rgb24")

    def grey(self, frame: VideoFrame) -> Array:
        width, height = self.display.width, self.display.height
        if frame.format.name not in _LUMA_FIRST or (frame.width, frame.height) != (width, height):
            return self._convert(self._to_grey, frame, "gray")
        plane = frame.planes[0]
        if plane.line_size < 0:
            return self._convert(self._to_grey, frame, "gray")
        rows = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)
        # The decoder may still need this plane for later frames.
        rows.flags.writeable = False
        return self.display.upright(rows[:height, :width])

    def _convert(self, reformatter: VideoReformatter, frame: VideoFrame, layout: str) -> Array:
        # Naming an interpolation drops the default's exact rounding, which takes ten times as long.
        width, height = self.display.width, self.display.height
        shown = reformatter.reformat(frame, width, height, layout, interpolation="BICUBIC", threads=1)
        return self.display.upright(shown.to_ndarray())


@dataclass(frozen=True, slots=True)
class VideoPicture:
    """`number` counts from 0, and `time_s` from the video's first frame."""

    number: int
    time_s: float
    _frame: VideoFrame
    _converter: Converter

    def rgb(self) -> Array:
        return self._converter.rgb(self._frame)

    def grey(self) -> Array:
        return self._converter.grey(self._frame)
