"""When each frame of a recording was taken."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from cytoloom.io import janelia
from cytoloom.io.filenames import Key
from cytoloom.io.formats.scene import Scene
from cytoloom.io.images import format_of


def skipped_before(keys: list[Key]) -> list[int]:
    """How many time points are missing before each, where one number in the names counts them."""
    counters = [column for column in zip(*keys, strict=False) if len(set(column)) > 1]
    if len(counters) == 1 and len({len(key) for key in keys}) == 1:
        gaps = [later - earlier for earlier, later in pairwise(counters[0])]
        step = math.gcd(*gaps)
        # Dates and times of day also jump, but by far more than a lost file or two would.
        if Counter(gaps)[step] * 2 >= len(gaps) and sum(gaps) <= 2 * step * len(keys):
            return [0, *(gap // step - 1 for gap in gaps)]
    return [0] * len(keys)


def minutes(
    frames: list[tuple[Path, int, int]], scenes: dict[Path, Scene], flags: list[str]
) -> list[float] | None:
    """Since the first frame, by the first of the clocks that advances at every frame.

    A frame is its file, its index in that file, and the number of intervals since the first frame.
    """
    if len(frames) == 1:
        return None
    files = [file for file, _, _ in frames]
    stamps = [_stamp(scenes[file], index) for file, index, _ in frames]
    starts = [scenes[file].started for file in files]
    interval = scenes[files[0]].interval
    dated = [start and start + (stamp or 0) for start, stamp in zip(starts, stamps, strict=True)]
    # Files that each count from their own start have stamps that may still rise, by chance.
    own_clocks = len(set(starts)) > 1 and format_of(files[0]) != "tiff"
    clocks: list[Sequence[float | None]] = [
        [janelia.elapsed(file) for file in files],
        [janelia.seconds(file) for file in files],
        dated if own_clocks else stamps,
        [interval and tick * interval for _, _, tick in frames],
        dated,
    ]
    for clock in clocks:
        known = [time for time in clock if time is not None]
        if len(known) == len(frames) and all(earlier < later for earlier, later in pairwise(known)):
            if clock is dated and not own_clocks:
                flags.append("Frame times are the files' acquisition dates, which some converters overwrite.")
            return [(time - known[0]) / 60 for time in known]
    return None


def _stamp(scene: Scene, index: int) -> float | None:
    return scene.seconds[index] if scene.seconds and len(scene.seconds) == scene.shape[0] else None
