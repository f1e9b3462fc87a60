"""A checked sample, which survives JSON, and reading its pixels one time point at a time."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from cytoloom.frames import Array, Voxel
from cytoloom.io.images import FileError, open_scenes
from cytoloom.io.janelia import read_instrument
from cytoloom.microscope import MeasuredPsf, Optics, Skew
from cytoloom.section import Section

type Crop = tuple[tuple[int, int], ...]


class Frame(Section):
    """Time point `time` of scene `scene` in each of `files`, which hold its channels.

    `number` counts the input's frames from 0. `shape` is that after `crop`, and with `voxel` describes the
    stack before any deskew. `z_correction` is not applied to `voxel`.
    """

    number: int
    time_min: float | None
    files: tuple[Path, ...]
    scene: int
    time: int
    axes: str | None
    crop: Crop | None
    shape: tuple[int, int, int]
    voxel: Voxel
    z_correction: float = 1
    corrected: Path | None = None
    parents: Path | None = None


class Clip(Section):
    """Frames `start` to before `stop` of a video. `size` is its width and height as shown."""

    file: Path
    start: int
    stop: int
    size: tuple[int, int]
    window: tuple[tuple[float, float], ...] | None

    @property
    def frames(self) -> range:
        return range(self.start, self.stop)


class Sample(Section):
    """`name` is any text; `folder` is its safe form. `chosen` lists the channels to segment.

    `other_files` are the parts of a multi-file OME-TIFF that the frames do not name.
    A video has a `clip` in place of `frames`.
    """

    name: str
    folder: str
    condition: str
    replicate: str
    channel_names: tuple[str, ...] = ()
    chosen: tuple[int, ...] = ()
    optics: Optics = Optics()
    skew: Skew | None = None
    psf: Path | None = None
    dark: Path | None = None
    flat: Path | None = None
    other_files: tuple[Path, ...] = ()
    frames: list[Frame] = Field(default_factory=list)
    clip: Clip | None = None
    flags: list[str] = Field(default_factory=list)
    estimates: dict[str, Any] = Field(default_factory=dict)

    @property
    def frame_count(self) -> int:
        return len(self.clip.frames if self.clip else self.frames)


def read_frame(frame: Frame) -> Array:
    """Every channel of one time point, as c, z, y, x, in the file's own type."""
    channels = []
    for file in frame.files:
        with open_scenes(file, frame.axes) as scenes:
            channels.append(_checked(scenes[frame.scene].read(frame.time), frame, file))
    return channels[0] if len(channels) == 1 else np.concatenate(channels)


def read_frames(frames: Iterable[Frame]) -> Iterator[Array]:
    """`read_frame` for each. A file that holds several of them is indexed only once."""
    for (files, axes), group in groupby(frames, lambda frame: (frame.files, frame.axes)):
        if len(files) > 1:
            yield from map(read_frame, group)
            continue
        with open_scenes(files[0], axes) as scenes:
            for frame in group:
                yield _checked(scenes[frame.scene].read(frame.time), frame, files[0])


def read_labels(frame: Frame, sample: Sample) -> Array:
    """A frame that holds another tool's labels or mask."""
    return _as_labels(read_frame(frame)[sample.chosen[0]], frame.files[0])


def read_corrected(frame: Frame, shape: tuple[int, ...]) -> Array:
    """The user's labels for a frame whose prepared image has `shape`."""
    assert frame.corrected
    labels = read_image(frame.corrected)[0]
    if labels.shape != tuple(shape):
        labels = _cropped(labels, frame.crop)
    if labels.shape != tuple(shape):
        raise FileError(
            f"{frame.corrected}: these labels do not have the shape of frame {frame.number}, {tuple(shape)}. "
            "Correct a copy of that frame's label image, without cropping or resampling it."
        )
    return _as_labels(labels, frame.corrected)


def read_calibration(sample: Sample) -> tuple[Array | None, Array | None]:
    """The dark frame and the flat field as c, y, x, cropped like the frames. Planes are averaged."""
    crop = sample.frames[0].crop
    dark, flat = (
        _cropped(read_image(path).mean(axis=1, dtype=np.float32), crop and crop[1:]) if path else None
        for path in (sample.dark, sample.flat)
    )
    return dark, flat


def read_psf(sample: Sample) -> MeasuredPsf | None:
    """From a file with as many channels as the sample, the first chosen one."""
    if sample.psf is None:
        return None
    with open_scenes(sample.psf) as (scene, *_):
        image = _finite(scene.read(0), sample.psf)
    if scene.shape[2] == 1:
        # ImageJ calls the planes of a stack channels unless it is told otherwise.
        image = image.swapaxes(0, 1)
    if len(image) not in (1, len(sample.channel_names)):
        raise FileError(
            f"{sample.psf}: this PSF has {len(image)} channels and the sample has "
            f"{len(sample.channel_names)}. Save the PSF of the channel to segment on its own."
        )
    bead = image[sample.chosen[0] if len(image) > 1 else 0]
    if instrument := read_instrument(sample.psf, whole_folder=False):
        return MeasuredPsf(bead, instrument.voxel_over(scene.voxel), instrument.skew)
    return MeasuredPsf(bead, scene.voxel, scene.skew)


def read_image(path: Path) -> Array:
    """The first time point of a file's first scene, as c, z, y, x."""
    with open_scenes(path) as (scene, *_):
        return _finite(scene.read(0), path)


def _checked(image: Array, frame: Frame, file: Path) -> Array:
    image = _cropped(image, frame.crop)
    if image.shape[1:] != frame.shape:
        raise FileError(f"{file}: the file has changed since the run began. Run the command again.")
    return _finite(image, file, f"frame {frame.number}")


def _cropped(image: Array, crop: Crop | None) -> Array:
    if not crop:
        return image
    whole = [(0, size) for size in image.shape[: -len(crop)]]
    return image[tuple(slice(*ends) for ends in [*whole, *crop])].copy()


def _finite(image: Array, file: Path, what: str = "it") -> Array:
    if image.dtype.kind == "f" and not np.isfinite([image.min(), image.max()]).all():
        raise FileError(
            f"{file}: {what} has {np.count_nonzero(~np.isfinite(image)):,} voxels that are NaN or infinite. "
            "Replace them with 0 (in Fiji: Process > Noise > Remove NaNs), or use the original image."
        )
    return image.astype(image.dtype.newbyteorder("="), copy=False)


def _as_labels(image: Array, file: Path) -> Array:
    # Fiji saves labels above 65,535 as floats.
    labels = (
        image if image.dtype.kind in "ui" else image.astype(np.uint8 if image.dtype == bool else np.int64)
    )
    if int(labels.min()) < 0 or (labels is not image and not np.array_equal(labels, image)):
        raise FileError(
            f"{file}: it has negative or fractional values, so it is not a label image. Give whole numbers "
            "with 0 for the background, or use --start raw for a microscope image."
        )
    return labels
