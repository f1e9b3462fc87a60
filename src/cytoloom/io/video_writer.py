"""Write pictures as a video."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from cytoloom.picture import Picture

_TICK = Fraction(1, 90_000)


def write_video(
    path: str | Path,
    pictures: Iterable[Picture],
    rate: float = 30,
    *,
    crf: int = 20,
    preset: str = "veryfast",
) -> None:
    """Write H.264 in MP4 or MOV, with each picture at its own time. An odd side gains a pixel.

    `rate` is the nominal frame rate. `crf` runs from 0 (lossless) to 51 (worst).
    """
    pictures = iter(pictures)
    first = next(pictures)
    height, width = first.rgb().shape[:2]
    padding = ((0, height % 2), (0, width % 2), (0, 0))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with av.open(Path(path).absolute(), "w", container_options={"movflags": "faststart"}) as container:
        options = {"crf": str(crf), "preset": preset}
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options=options)
        stream.cctx.width, stream.cctx.height = width + width % 2, height + height % 2
        stream.cctx.time_base = _TICK
        stream.cctx.colorspace, stream.cctx.color_range = Colorspace.ITU709, ColorRange.MPEG
        # More threads would give other bytes on other machines.
        stream.cctx.thread_count, stream.cctx.thread_type = 2, "FRAME"
        reformatter, stamp = VideoReformatter(), -1
        for picture in chain([first], pictures):
            image = np.pad(picture.rgb(), padding, "edge") if width % 2 or height % 2 else picture.rgb()
            frame = reformatter.reformat(
                av.VideoFrame.from_ndarray(image, "rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation="BICUBIC",
                threads=1,
            )
            stamp = max(stamp + 1, round((picture.time_s - first.time_s) / _TICK))
            frame.pts, frame.time_base = stamp, _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
