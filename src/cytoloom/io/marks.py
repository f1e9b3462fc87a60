"""Frames saved for people to mark or count, and the marks that they made."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.io.counts import WHEN, read_moments
from cytoloom.io.tables import write_table
from cytoloom.io.typed_tables import TypedTable, read_typed
from cytoloom.io.video import probe
from cytoloom.io.video_pictures import VideoPicture
from cytoloom.scoring.counts import nearest_frames

MOST_FRAMES = 200

_NAME = re.compile(r"frame_([0-9]{1,9})")
_TITLES = WHEN | {
    "x": r"x(_(px|pixels?))?",
    "y": r"y(_(px|pixels?))?",
    "slice": "slice",
    "image": "label|image|file",
}


def write_frames(folder: Path, pictures: Iterable[VideoPicture]) -> None:
    """A PNG file a picture, and a counts.csv to fill in."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for picture in pictures:
        Image.fromarray(picture.rgb()).save(folder / f"frame_{picture.number:07}.png", compress_level=1)
        rows.append({"frame": picture.number, "time_s": round(picture.time_s, 2), "count": None})
    write_table(folder / "counts.csv", pd.DataFrame(rows))


def read_marked(source: Path, points: Path) -> list[tuple[Array, Array]]:
    """The RGB image and the x, y points of each marked frame of a video, or of a folder of its frames."""
    table = read_typed(points, _TITLES, [["x"], ["y"]], "frame,x,y")
    if source.is_dir():
        files = {
            int(name[1]): file for file in source.glob("frame_*.png") if (name := _NAME.fullmatch(file.stem))
        }
        if not files:
            raise InputError(
                f"{source}: it has no frames from cytoloom frames. Give that folder, or the video."
            )
        marks = _marks(table, _frames(table, sorted(files), None))
        images: Iterable[Array] = (_read_png(files[frame]) for frame in marks)
    else:
        video = probe(source)
        marks = _marks(table, _frames(table, range(len(video.times)), video.times))
        images = (picture.rgb() for picture in video.pictures_at(marks))
    marked = []
    for image, places in zip(images, marks.values(), strict=True):
        height, width = image.shape[:2]
        for row, (x, y) in places.items():
            if x >= width or y >= height:
                raise table.error(
                    row, f"{x:g}, {y:g} is outside the frame of {width} x {height}. Give x, y in pixels."
                )
        marked.append((image, np.array(list(places.values()), float).reshape(-1, 2)))
    return marked


def _frames(table: TypedTable, available: Sequence[int], times: list[float] | None) -> list[int]:
    """Each row's frame, from the surest column that the table has."""
    names = [_NAME.findall(text) for text in table.columns.get("image", ())]
    when, moments = read_moments(table)
    frames = moments
    if names and all(names):
        frames = [int(found[-1]) for found in names]
    elif "slice" in table.columns:
        # Fiji counts from 1, under Slice or, in a time series, under Frame.
        places = (
            moments
            if when == "frame" and set(table.whole("slice")) == {1} and all(moments)
            else table.whole("slice")
        )
        frames = [
            available[int(place) - 1] if place and place <= len(available) else None for place in places
        ]
    elif not WHEN.keys() & table.columns.keys():
        if len(available) > 1:
            raise InputError(
                f"{table.path}: it does not say which frame each point is in. Add a column named frame, "
                "or in Fiji tick 'Stack position' or 'Display label' under Analyze > Set Measurements."
            )
        frames = [available[0]] * len(table.lines)
    elif when == "time_s":
        frames = (
            nearest_frames(np.array(times), np.array(moments, float)).tolist()
            if times
            else [None] * len(moments)
        )
    for row, frame in enumerate(frames):
        if frame is None or frame not in available:
            raise table.error(
                row, f"its frame is not among the {len(available)} given. Give its number, from 0."
            )
    return [int(frame or 0) for frame in frames]


def _marks(table: TypedTable, frames: list[int]) -> dict[int, dict[int, tuple[float, float]]]:
    """By frame, then by row. A row with neither x nor y says that its frame has no mosquito."""
    marks: dict[int, dict[int, tuple[float, float]]] = {frame: {} for frame in sorted(frames)}
    for row, (frame, x, y) in enumerate(zip(frames, table.numbers("x"), table.numbers("y"), strict=True)):
        if (x is None) != (y is None):
            raise table.error(row, "it has only one of x and y. Fill in the other.")
        # Measuring twice in Fiji lists every point again.
        if x is not None and y is not None and (x, y) not in marks[frame].values():
            marks[frame][row] = x, y
    if not any(marks.values()):
        raise InputError(f"{table.path}: it has no points. Mark every sitting mosquito in a few frames.")
    if len(marks) > MOST_FRAMES:
        raise InputError(f"{table.path}: it marks {len(marks)} frames. Keep at most {MOST_FRAMES}.")
    return marks


def _read_png(path: Path) -> Array:
    try:
        with Image.open(path, formats=["PNG"]) as image:
            return np.asarray(image.convert("RGB"))
    except OSError, SyntaxError, Image.DecompressionBombError:
        raise InputError(f"{path}: it cannot be read as PNG. Save it again with cytoloom frames.") from None
