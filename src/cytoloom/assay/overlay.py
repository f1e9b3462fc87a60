"""The window and the sitting mosquitoes, drawn on a video's frames."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
import pandas as pd

from cytoloom.counting.records import Landings, Watch
from cytoloom.frames import Array
from cytoloom.picture import Picture, Still

# Colours that no skin has.
_WINDOW, _MARK, _TEXT = (0, 220, 255), (255, 60, 255), (255, 255, 255)
# OpenCV draws between pixels from whole numbers with this many binary places.
_PLACES = 4
# Of a mosquito's length. The ring stays clear of the body, so that the reader can judge what it marks.
_RING = 0.7


def annotated(
    pictures: Iterable[Picture], watch: Watch, found: Landings, first_frame: int = 0
) -> Iterator[Still]:
    """The pictures that were watched, with marks, and the frame, its time and its count in a corner."""
    for frame, picture in enumerate(pictures):
        image, outline = picture.rgb().copy(), watch.outline(frame)
        draw_marks(image, outline, found.places(frame))
        count = found.counts["count"].iloc[frame]
        state = f"count {count}" if outline is not None else "no window"
        _caption(image, f"frame {first_frame + frame}   {picture.time_s:.2f} s   {state}")
        yield Still(picture.time_s, image)


def draw_marks(image: Array, outline: Array | None, places: pd.DataFrame) -> None:
    """Draw the window's outline, and a numbered ring for each row of `Landings.places`."""
    scale = max(image.shape) / 720
    line = max(round(2 * scale), 1)
    if outline is not None:
        corners = np.round(outline * 2**_PLACES).astype(np.int32)
        cv2.polylines(image, [corners], True, _WINDOW, line, cv2.LINE_AA, _PLACES)
    rings = places[["landing", "x_px", "y_px"]].assign(radius=_RING * places["length_px"]).to_numpy(float)
    for landing, x, y, radius in rings.tolist():
        centre = round(x * 2**_PLACES), round(y * 2**_PLACES)
        cv2.circle(image, centre, round(radius * 2**_PLACES), _MARK, line, cv2.LINE_AA, _PLACES)
        _write(image, f"{landing:.0f}", (round(x + 0.75 * radius), round(y - 0.75 * radius)), 0.42 * scale)


def _caption(image: Array, text: str) -> None:
    scale = max(image.shape) / 720
    _write(image, text, (round(8 * scale), round(22 * scale)), 0.55 * scale)


def _write(image: Array, text: str, corner: tuple[int, int], size: float) -> None:
    """Text on a dark plate, which can be read on any skin or glove."""
    font, line = cv2.FONT_HERSHEY_SIMPLEX, max(round(2 * size), 1)
    (width, height), _ = cv2.getTextSize(text, font, size, line)
    x, y = corner
    image[max(y - height - line, 0) : max(y + 3 * line, 0), max(x - line, 0) : max(x + width + line, 0)] //= 2
    cv2.putText(image, text, corner, font, size, _TEXT, line, cv2.LINE_AA)
