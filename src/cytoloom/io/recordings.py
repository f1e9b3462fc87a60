"""A file or folder as time-lapses, one a scene, from the headers alone."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io import janelia
from cytoloom.io.clocks import minutes, skipped_before
from cytoloom.io.filenames import Key, image_files, time_points
from cytoloom.io.formats.scene import FileVoxel, Scene
from cytoloom.io.images import blamed_on, check_present, format_of, open_scenes
from cytoloom.microscope import Optics, Skew

_QUICK_TO_OPEN = 24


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
    path: Path, axes: str | None = None, ignored: Collection[Path] = (), *, quickly: bool = False
) -> list[Recording]:
    """A recording a scene. Done `quickly`, a long recording is judged by its start."""
    check_present(path)
    is_folder = path.is_dir() and not format_of(path)
    present = janelia.raw_stacks(image_files(path, ignored)) if is_folder else [path]
    files = janelia.finished(present)
    flags = ["The last time point lacks a channel, and was left out."] if files != present else []
    first = (quickly and not axes and _skimmed(files[0])) or _headers(files[0], axes)
    if any(scene.other_files for scene in first):
        # Each file of a multi-file OME-TIFF describes the whole set.
        files = files[:1]
    points = time_points(files)
    alike = quickly and len(files) > _QUICK_TO_OPEN and first[0].shape[0] == 1
    if alike:
        flags.append(f"Only the first of the {len(files)} files was opened. A run checks them all.")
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
        _recording(points, {file: scenes[index] for file, scenes in headers.items()}, instrument, flags)
        for index in range(len(first))
    ]


def pick_scene(path: Path, recordings: list[Recording], scene: int) -> Recording:
    if not 0 <= scene < len(recordings):
        raise InputError(
            f"{path}: it has no scene {scene}. Scenes count from 0: choose from 0 to {len(recordings) - 1}."
        )
    return recordings[scene]


def _skimmed(path: Path) -> list[Scene] | None:
    if format_of(path) != "tiff":
        return None
    from cytoloom.io.formats.tiff_skim import skim

    check_present(path)
    with blamed_on(path):
        return skim(path)


def _headers(path: Path, axes: str | None) -> list[Scene]:
    with open_scenes(path, axes) as scenes:
        # Without their hold on the file's index of pages, which adds up over a folder.
        return [replace(scene, fetch=None) for scene in scenes]


def _recording(
    points: dict[Key, list[Path]],
    scenes: dict[Path, Scene],
    instrument: janelia.Instrument | None,
    flags: list[str],
) -> Recording:
    groups = list(points.values())
    first = scenes[groups[0][0]]
    names, wavelengths = _channels(groups[0], scenes)
    stacks: list[Stack] = []
    skipped = skipped_before(list(points))
    for files, gap in zip(groups, skipped, strict=True):
        _check_alike(files, groups[0], scenes)
        scene = scenes[files[0]]
        frames, _, z, y, x = scene.shape
        voxel = instrument.voxel_over(scene.voxel) if instrument else scene.voxel
        if z == 1 and voxel[0] == 1:
            voxel = (None, voxel[1], voxel[2])
        tick = stacks[-1].tick + 1 + gap if stacks else 0
        stacks += [
            Stack(tuple(files), t, tick + t, (z, y, x), voxel, scene.dtype.name) for t in range(frames)
        ]
    flags = [*flags, *first.flags]
    if any(skipped):
        flags.append(f"By the numbers in the files' names, {sum(skipped)} time points are missing.")
    return Recording(
        first.name,
        stacks,
        names,
        wavelengths,
        minutes([(stack.files[0], stack.time, stack.tick) for stack in stacks], scenes, flags),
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
