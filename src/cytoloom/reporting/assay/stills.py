"""A few frames of a video, with the window and the mosquitoes marked."""

import cv2
import numpy as np

from cytoloom.assay.overlay import marked
from cytoloom.counting.records import Landings, Watch
from cytoloom.frames import Array
from cytoloom.io.video import Video
from cytoloom.reporting.encoding import webp
from cytoloom.reporting.results import Picture

_CLOSE_UPS = 5
_LONGEST_SIDE = 720
# Around the window, as a share of its size.
_MARGIN = 0.12
_WHOLE = (slice(None), slice(None))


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
        image = picture.rgb()
        caption = f"Frame {picture.number}, {picture.time_s:.1f} s: {counts[frame]} sitting."
        views = {f"still_{frame}": (_around(watch.outline(frame)), caption)}
        if frame == fullest:
            views["still"] = _WHOLE, f"The whole view at the highest count. {caption}"
        for name, (part, text) in views.items():
            view = marked(image, watch, found, frame, max(image[part].shape) * 3 // 2)[part]
            scale = min(_LONGEST_SIDE / max(view.shape), 1)
            view = cv2.resize(view, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            pictures[name] = Picture(uri=webp(view, 82), width=view.shape[1], caption=text)
    return {"still": pictures.pop("still")} | pictures


def _around(outline: Array | None) -> tuple[slice, slice]:
    if outline is None:
        return _WHOLE
    margin = _MARGIN * np.ptp(outline, axis=0).max()
    (left, top), (right, bottom) = np.maximum([outline.min(0) - margin, outline.max(0) + margin], 0).astype(
        int
    )
    return slice(top, bottom + 1), slice(left, right + 1)
