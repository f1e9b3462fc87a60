"""A file or folder as time-lapses, one a scene, from the headers alone."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io import janelia
from cytoloom.io.filenames import Key, image_files, time_points
from cytoloom.io.formats.scene import FileVoxel, Scene
from cytoloom.io.images import check_present, format_of, open_scenes
from cytoloom.microscope import Optics, Skew


@dataclass(frozen=True)
class Stack:
    """One time point: index `time` in each of `files`, which hold its channels.

    `tick` counts intervals since the first time point, including those whose files are missing.
    """

    files: tuple[Path, ...]
    time: int
    tick: int
    shape: tuple[int, int, int]
    voxel: FileVoxel
    dtype: str


@dataclass(frozen=True)
class Recording:
    name: str
    stacks: list[Stack]
    channels: list[str]
    wavelengths: list[float | None]
    minutes: list[float] | None
    optics: Optics
    skew: Skew | None
    other_files: tuple[Path, ...]
    flags: list[str]


def describe(
    path: Path, axes: str | None = None, ignored: Collection[Path] = (), most_opened: int | None = None
) -> list[Recording]:
    """A recording a scene. In a folder of more than `most_opened` files, the first speaks for the others."""
    check_present(path)
    is_folder = path.is_dir() and not format_of(path)
    files = janelia.raw_stacks(image_files(path, ignored)) if is_folder else [path]
    first = _headers(files[0], axes)
    if any(scene.other_files for scene in first):
        # Each file of a multi-file OME-TIFF describes the whole set.
        files = files[:1]
    points = time_points(files)
    alike = most_opened is not None and len(files) > most_opened and first[0].shape[0] == 1
    headers = {file: first if alike or file == files[0] else _headers(file, axes) for file in files}
    for file, scenes in headers.items():
        if len(scenes) != len(first):
            raise InputError(
                f"{file}: it has {len(scenes)} scenes, but {files[0].name} has {len(first)}. Every time "
                "point needs the same scenes: move this file out, or export one scene a folder."
            )
    instrument = (
        janelia.read_instrument(files[0], whole_folder=is_folder) if format_of(files[0]) == "tiff" else None
    )
    return [
        _recording(points, {file: scenes[index] for file, scenes in headers.items()}, instrument)
        for index in range(len(first))
    ]


def pick_scene(path: Path, recordings: list[Recording], scene: int) -> Recording:
    if not 0 <= scene < len(recordings):
        raise InputError(
            f"{path}: it has no scene {scene}. Scenes count from 0: choose from 0 to {len(recordings) - 1}."
        )
    return recordings[scene]


def _headers(path: Path, axes: str | None) -> list[Scene]:
    with open_scenes(path, axes) as scenes:
        # Without their hold on the file's index of pages, which adds up over a folder.
        return [replace(scene, fetch=None) for scene in scenes]


def _recording(
    points: dict[Key, list[Path]], scenes: dict[Path, Scene], instrument: janelia.Instrument | None
) -> Recording:
    groups = list(points.values())
    first = scenes[groups[0][0]]
    names, wavelengths = _channels(groups[0], scenes)
    stacks: list[Stack] = []
    skipped = _skipped_before(list(points))
    for files, gap in zip(groups, skipped, strict=True):
        _check_alike(files, groups[0], scenes)
        scene = scenes[files[0]]
        frames, _, z, y, x = scene.shape
        voxel = scene.voxel
        if instrument:
            dz, dy, dx = (stated or own for stated, own in zip(instrument.voxel, voxel, strict=True))
            voxel = (dz, dy, dx)
        if z == 1 and voxel[0] == 1:
            voxel = (None, voxel[1], voxel[2])
        tick = stacks[-1].tick + 1 + gap if stacks else 0
        stacks += [
            Stack(tuple(files), t, tick + t, (z, y, x), voxel, scene.dtype.name) for t in range(frames)
        ]
    flags = list(first.flags)
    if any(skipped):
        flags.append(f"By the numbers in the files' names, {sum(skipped)} time points are missing.")
    return Recording(
        first.name,
        stacks,
        names,
        wavelengths,
        _minutes(stacks, scenes, flags),
        instrument.optics if instrument else first.optics,
        instrument.skew if instrument else first.skew,
        first.other_files,
        flags,
    )


def _channels(files: list[Path], scenes: dict[Path, Scene]) -> tuple[list[str], list[float | None]]:
    """A unique name and a wavelength for each channel."""
    names: list[str | None] = []
    wavelengths: list[float | None] = []
    for file in files:
        scene, count = scenes[file], scenes[file].shape[1]
        name, wavelength = (count == 1 and janelia.laser(file)) or (None, None)
        names += scene.channels if len(scene.channels) == count and any(scene.channels) else [name] * count
        wavelengths += (
            scene.wavelengths
            if len(scene.wavelengths) == count and any(scene.wavelengths)
            else [wavelength] * count
        )
    clean = [" ".join("".join(filter(str.isprintable, name or "")).split()) for name in names]
    unique = [
        f"ch{number}" if not name else f"{name} ({number})" if clean.count(name) > 1 else name
        for number, name in enumerate(clean)
    ]
    return unique, wavelengths


def _check_alike(files: list[Path], first: list[Path], scenes: dict[Path, Scene]) -> None:
    for file in files[1:]:
        ours, theirs = scenes[file].shape, scenes[files[0]].shape
        if (ours[0], *ours[2:]) != (theirs[0], *theirs[2:]):
            raise InputError(
                f"{file}: its shape is {ours}, but {files[0].name}, another channel of the same time point, "
                f"has {theirs}. Export the channels again with one size."
            )
    names, expected = _channels(files, scenes)[0], _channels(first, scenes)[0]
    named = all(any(scenes[file].channels) for file in (files[0], first[0]))
    if len(names) != len(expected) or (named and len(names) > 1 and names != expected):
        raise InputError(
            f"{files[0]}: it has the channels {', '.join(names)}, but {first[0].name} has "
            f"{', '.join(expected)}. Every frame needs the same channels: export it again, or move it out."
        )


def _skipped_before(keys: list[Key]) -> list[int]:
    """How many time points are missing before each, where one number in the names counts them."""
    counters = [column for column in zip(*keys, strict=False) if len(set(column)) > 1]
    if len(counters) == 1 and len({len(key) for key in keys}) == 1:
        gaps = [later - earlier for earlier, later in pairwise(counters[0])]
        step = math.gcd(*gaps)
        # Dates and times of day also jump, but by far more than a lost file or two would.
        if Counter(gaps)[step] * 2 >= len(gaps) and sum(gaps) <= 2 * step * len(keys):
            return [0, *(gap // step - 1 for gap in gaps)]
    return [0] * len(keys)


def _minutes(stacks: list[Stack], scenes: dict[Path, Scene], flags: list[str]) -> list[float] | None:
    """Since the first frame, by the first of the clocks that advances at every frame."""
    if len(stacks) == 1:
        return None
    files = [stack.files[0] for stack in stacks]
    stamps = [
        scene.seconds[stack.time] if scene.seconds and len(scene.seconds) == scene.shape[0] else None
        for stack, scene in zip(stacks, map(scenes.__getitem__, files), strict=True)
    ]
    starts = [scenes[file].started for file in files]
    interval = scenes[files[0]].interval
    dated = [start and start + (stamp or 0) for start, stamp in zip(starts, stamps, strict=True)]
    # Files that each count from their own start have stamps that may still rise, by chance.
    own_clocks = len(set(starts)) > 1 and format_of(files[0]) != "tiff"
    clocks: list[Sequence[float | None]] = [
        [janelia.elapsed(file) for file in files],
        [janelia.seconds(file) for file in files],
        dated if own_clocks else stamps,
        [interval and stack.tick * interval for stack in stacks],
        dated,
    ]
    for clock in clocks:
        known = [time for time in clock if time is not None]
        if len(known) == len(stacks) and all(earlier < later for earlier, later in pairwise(known)):
            if clock is dated and not own_clocks:
                flags.append("Frame times are the files' acquisition dates, which some converters overwrite.")
            return [(time - known[0]) / 60 for time in known]
    return None
