"""What the names in a folder say: which file is which time point and channel."""

import re
from collections.abc import Collection
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.images import format_of, stem

_TIME = re.compile(r"(?<![a-z])(?:t|tp|time|timepoint|frame|stack)[_ -]?(\d+)", re.IGNORECASE)
_CHANNEL = re.compile(r"(?<![a-z])(?:c|ch|channel|w)(\d+)", re.IGNORECASE)
_CAMERA = re.compile(r"_Cam([A-Z])_")
_LOOP = re.compile(r"_Iter_(\d+)")

type Key = tuple[int, ...]


def visible_files(folder: Path) -> list[Path]:
    """Without hidden files, such as the `._` twins that macOS leaves on shared drives."""
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))


def image_files(folder: Path, ignored: Collection[Path] = ()) -> list[Path]:
    others = {path.resolve() for path in ignored}
    files = [path for path in visible_files(folder) if format_of(path)]
    files = [path for path in files if not others or path.resolve() not in others]
    if not files:
        raise InputError(f"{folder}: the folder holds no images. Give the folder with one file a time point.")
    return files


def time_points(files: list[Path]) -> dict[Key, list[Path]]:
    """The files of each time point, a channel each, in order and by the numbers in their names."""
    names = [stem(path) for path in files]
    channels = _varying([_channel(name) for name in names]) or [()] * len(files)
    if channels[0]:
        names = [_CHANNEL.sub("", _CAMERA.sub("_", name)) for name in names]
    times = _times(names, several_channels=bool(channels[0]))
    starts = [re.split(r"\d", name)[0].casefold() for name in names]
    points: dict[Key, dict[Key, Path]] = {}
    for path, start, time, channel in zip(files, starts, times, channels, strict=True):
        rival = files[0] if start != starts[0] else points.setdefault(time, {}).setdefault(channel, path)
        if rival != path:
            raise InputError(
                f"{path.parent}: {rival.name} and {path.name} are not two time points of one series. "
                "A folder is one time-lapse with a number in each name: give separate samples as separate "
                "inputs, and move other images out."
            )
    every = sorted(set(channels))
    for found in points.values():
        if len(found) < len(every):
            raise InputError(
                f"{next(iter(found.values()))}: this time point has {len(found)} of the folder's "
                f"{len(every)} channels. Every frame needs the same channels: restore the missing file, or "
                "move this one out."
            )
    return {time: [points[time][channel] for channel in every] for time in sorted(points)}


def frame_number(path: Path) -> int | None:
    """The frame that a file of corrections is for: its last `t0003`, or else its last number."""
    name = stem(path) if format_of(path) else path.stem
    numbers = _TIME.findall(name) or re.findall(r"\d+", name)
    return int(numbers[-1]) if numbers else None


def _channel(name: str) -> Key:
    return (*map(ord, _CAMERA.findall(name)), *map(int, _CHANNEL.findall(name)))


def _times(names: list[str], *, several_channels: bool) -> list[Key]:
    marked = [tuple(map(int, _LOOP.findall(name) + _TIME.findall(name))) for name in names]
    if varying := _varying(marked):
        return varying
    if several_channels and all(marked):
        return marked
    return [tuple(map(int, re.findall(r"\d+", name))) for name in names]


def _varying(keys: list[Key]) -> list[Key] | None:
    return keys if all(keys) and len(set(keys)) > 1 else None
