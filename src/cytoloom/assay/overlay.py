"""The window and the sitting mosquitoes, drawn on a video's frames."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from cytoloom.counting.picture import Picture, Still
from cytoloom.counting.records import Landings, Watch
from cytoloom.frames import Array

_WINDOW, _MARK, _TEXT, _SHADE = (0, 220, 255), (255, 230, 0), (255, 255, 255), (0, 0, 0)
# OpenCV draws between pixels from whole numbers with this many binary places.
_PLACES = 4
# Of a mosquito's length. The ring stays clear of the body, so that the reader can judge what it marks.
_RING = 0.7


def annotated(
    pictures: Iterable[Picture], watch: Watch, found: Landings, first_frame: int = 0
) -> Iterator[Still]:
    """The pictures that were watched, with marks, and the frame, its time and its count in a corner."""
    for frame, picture in enumerate(pictures):
        image = marked(picture.rgb(), watch, found, frame)
        count = found.counts["count"].iloc[frame]
        state = f"count {count}" if watch.outline(frame) is not None else "no window"
        _caption(image, f"frame {first_frame + frame}   {picture.time_s:.2f} s   {state}")
        yield Still(picture.time_s, image)


def marked(image: Array, watch: Watch, found: Landings, frame: int, extent: int | None = None) -> Array:
    """A copy with the window's outline, and a numbered ring for each landing.

    Lines and numbers suit a view that is `extent` pixels across: by default, the whole picture.
    """
    image = image.copy()
    scale = (extent or max(image.shape)) / 720
    line = max(round(scale), 1)
    if (outline := watch.outline(frame)) is not None:
        corners = np.round(outline * 2**_PLACES).astype(np.int32)
        for colour, width in ((_SHADE, line + 2), (_WINDOW, line)):
            cv2.polylines(image, [corners], True, colour, width, cv2.LINE_AA, _PLACES)
    places = found.places(frame)[["landing", "x_px", "y_px", "length_px"]]
    for landing, x, y, length in places.to_numpy(float).tolist():
        radius = max(_RING * length, 8)
        centre, fine_radius = (round(x * 2**_PLACES), round(y * 2**_PLACES)), round(radius * 2**_PLACES)
        corner = round(x + 0.75 * radius), round(y - 0.75 * radius)
        for colour, width in ((_SHADE, line + 2), (_MARK, line)):
            cv2.circle(image, centre, fine_radius, colour, width, cv2.LINE_AA, _PLACES)
        _write(image, f"{landing:.0f}", corner, 0.4 * scale, _MARK)
    return image


def _caption(image: Array, text: str) -> None:
    scale = max(image.shape) / 720
    _write(image, text, (round(8 * scale), round(22 * scale)), 0.55 * scale, _TEXT)


def _write(image: Array, text: str, corner: tuple[int, int], size: float, colour: tuple[int, ...]) -> None:
    """Text on a dark plate, which can be read on any skin or glove."""
    font, line = cv2.FONT_HERSHEY_SIMPLEX, max(round(2 * size), 1)
    (width, height), _ = cv2.getTextSize(text, font, size, line)
    x, y = corner
    image[max(y - height - line, 0) : max(y + 3 * line, 0), max(x - line, 0) : max(x + width + line, 0)] //= 3
    cv2.putText(image, text, corner, font, size, colour, line, cv2.LINE_AA)
