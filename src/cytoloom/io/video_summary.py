"""How a video is read, as plain values for `cytoloom inspect`."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from cytoloom.io.video import probe


def summarise_video(path: Path) -> dict[str, Any]:
    """The keys that a stack's summary must have, then a video's own. Its channels are red, green and blue."""
    video = probe(path)
    (width, height), gaps = video.size, [later - earlier for earlier, later in pairwise(video.times)]
    return {
        "path": str(path),
        "shape": [len(video.times), 3, 1, height, width],
        "scenes": 1,
        "voxel_um": [None] * 3,
        "frames": len(video.times),
        "seconds": video.seconds,
        "rate": video.rate,
        "frame_gap_s": [min(gaps, default=0), max(gaps, default=0)],
        "width": width,
        "height": height,
        "rotation": video.display.rotation,
        "pixel_aspect": video.pixel_aspect,
        "codec": video.codec,
    }
