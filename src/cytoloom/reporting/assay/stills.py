"""A few frames of a video, with the window and the mosquitoes marked."""

import cv2
import numpy as np
import pandas as pd

from cytoloom.assay.overlay import draw_marks
from cytoloom.counting.records import Landings, Watch
from cytoloom.frames import Array
from cytoloom.io.video import Video
from cytoloom.reporting.encoding import webp
from cytoloom.reporting.results import Picture

_CLOSE_UPS = 5
_LEAST_SIDE, _LONGEST_SIDE = 32, 640
# Around the window, as a share of its size.
_MARGIN = 0.12


def stills(video: Video, watch: Watch, found: Landings, first_frame: int) -> dict[str, Picture]:
    """The fullest frame whole, then close-ups of it and of others through the video."""
    counts = found.counts["count"].dropna()
    if counts.empty:
        return {}
    fullest = counts.index[counts == counts.max()]
    fullest = fullest[len(fullest) // 2]
    others = counts.index[np.linspace(0, len(counts) - 1, 2 * _CLOSE_UPS - 1).astype(int)[1::2]]
    frames, pictures = sorted({fullest, *others}), {}
    for frame, picture in zip(
        frames, video.pictures_at(first_frame + frame for frame in frames), strict=True
    ):
        image, outline, places = picture.rgb(), watch.outline(frame), found.places(frame)
        assert outline is not None
        caption = f"Frame {picture.number}, {picture.time_s:.1f} s: {counts[frame]} sitting."
        margin, size = _MARGIN * np.ptp(outline, axis=0).max(), np.array(video.size)
        start = np.clip(outline.min(axis=0) - margin, 0, size - _LEAST_SIDE)
        stop = np.clip(outline.max(axis=0) + margin, start + _LEAST_SIDE, size)
        pictures[f"still_{frame}"] = _view(image, outline, places, np.array([start, stop], int), caption)
        if frame == fullest:
            caption = f"The whole view at the highest count. {caption}"
            pictures["still"] = _view(image, outline, places, np.array([(0, 0), size]), caption)
    return {"still": pictures.pop("still")} | pictures


def _view(image: Array, outline: Array, places: pd.DataFrame, box: Array, caption: str) -> Picture:
    """The part between two corners. It is marked after scaling, so that marks look the same in every view."""
    (left, top), (right, bottom) = box
    zoom = _LONGEST_SIDE / max(right - left, bottom - top)
    way = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    view = cv2.resize(image[top:bottom, left:right], None, fx=zoom, fy=zoom, interpolation=way)
    outline, centres = (
        (points - box[0] + 0.5) * zoom - 0.5 for points in (outline, places[["x_px", "y_px"]])
    )
    draw_marks(view, outline, places.assign(**centres, length_px=places["length_px"] * zoom))
    return Picture(uri=webp(view, 82), width=view.shape[1], caption=caption)
