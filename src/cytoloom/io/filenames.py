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
_PLANE = re.compile(r"(?<![a-z])z(\d+)", re.IGNORECASE)
_PLACE = re.compile(r"(?<![a-z\d])(?:s|p|pos|position|xy|scene|tile|well|dish|rep)(\d+)", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-_.])(\d\d?)\2(20\d\d)(?!\d)")
_DURATION = re.compile(r"(\d+(?:[.,]\d+)?) ?(s|sec|min|h|hr|hour|d|day)s?(?![a-z])", re.IGNORECASE)
# What Windows, macOS, Linux desktops and browsers add to the name of a second copy.
_COPY = re.compile(
    r"(?: ?\(\d+\)|(?: -)? copy(?: \d+| \(\d+\))?| \(copy(?: \d+)?\)|_copy| \d)$", re.IGNORECASE
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}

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
    _check_no_copies(files, names)
    channels = _varying([_channel(name) for name in names]) or [()] * len(files)
    if channels[0]:
        names = [_CHANNEL.sub("", _CAMERA.sub("_", name)) for name in names]
    _check_ordered(files[0].parent, names)
    names = [_DURATION.sub(_in_milliseconds, name) for name in names]
    times = _times(names, several_channels=bool(channels[0]))
    series = _series(names)
    points: dict[Key, dict[Key, Path]] = {}
    for path, own, time, channel in zip(files, series, times, channels, strict=True):
        rival = files[0] if own != series[0] else points.setdefault(time, {}).setdefault(channel, path)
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


def _check_no_copies(files: list[Path], names: list[str]) -> None:
    by_name = dict(zip(names, files, strict=True))
    for name, path in by_name.items():
        if (original := _COPY.sub("", name)) != name and original in by_name:
            raise InputError(
                f"{path}: this looks like a second copy of {by_name[original].name}, not another time point. "
                "Move one of the two out of the folder, or rename it."
            )


def _check_ordered(folder: Path, names: list[str]) -> None:
    """Refuse numbers that would put the files in an order other than time's."""
    if _varying([tuple(map(int, _PLANE.findall(name))) for name in names]):
        raise InputError(
            f"{folder}: its files, such as {names[0]}, are numbered by z plane. Save each time point as one "
            "stack (in Fiji: File > Import > Image Sequence)."
        )
    dates = [found.group(1, 3, 4) for name in names if (found := _YEAR_LAST.search(name))]
    changing = sum(len(set(part)) > 1 for part in zip(*dates, strict=True))
    if changing > 1 and not _varying(_marked(names)):
        raise InputError(
            f"{folder}: the dates in names such as {names[0]} may have the day or the month first, so their "
            "order is unknown. Put the year first, or add t1, t2 and so on to the names."
        )


def _in_milliseconds(duration: re.Match[str]) -> str:
    """So that 30min comes before 1h, and 0.25h before 0.5h."""
    return f"{round(float(duration[1].replace(',', '.')) * _SECONDS[duration[2][0].lower()] * 1000)}ms"


def _series(names: list[str]) -> list[tuple[str, ...]]:
    """What each name says besides its time: its start, its stage position, and the word after its counter."""
    parts = [re.split(r"(\d+)", name.casefold()) for name in names]
    numbers = zip(*(part[1::2] for part in parts), strict=False)
    counter = next((index for index, column in enumerate(numbers) if len(set(column)) > 1), None)
    words = [""] * len(names)
    if counter is not None and not _varying(_marked(names)):
        words = ["".join(re.findall(r"[^\W_]+", part[2 * counter + 2])[:1]) for part in parts]
    # A remark on some of the files, such as `_redo`, does not make another series.
    usual = next(filter(None, words), "")
    return [
        (part[0], word or usual, *_PLACE.findall(name))
        for part, word, name in zip(parts, words, names, strict=True)
    ]


def _marked(names: list[str]) -> list[Key]:
    return [tuple(map(int, _LOOP.findall(name) + _TIME.findall(name))) for name in names]


def _times(names: list[str], *, several_channels: bool) -> list[Key]:
    marked = _marked(names)
    if varying := _varying(marked):
        return varying
    if several_channels and all(marked):
        return marked
    return [tuple(map(int, re.findall(r"\d+", name))) for name in names]


def _varying(keys: list[Key]) -> list[Key] | None:
    return keys if all(keys) and len(set(keys)) > 1 else None
