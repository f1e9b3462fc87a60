"""One field of view in an open file, described alike for every format."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.microscope import Optics, Skew

type Sizes = dict[str, int]
type FileVoxel = tuple[float | None, float | None, float | None]

# Any other axis (stage position, tile, view) separates scenes. S holds the samples of a colour pixel.
_SCENE_AXES = frozenset("TCSZYX")
MAX_SCENES = 10_000
MAX_FRAMES = 100_000
MAX_CHANNELS = 1024
MAX_VOXELS = 2**32


@dataclass(frozen=True)
class Scene:
    """`sizes` lists the axes in stored order, and `fetch` gives the pixels at indices of some of them.

    `seconds` holds a time a frame, counted from `started`, which is a POSIX time.
    """

    sizes: Sizes
    dtype: np.dtype[Any]
    fetch: Callable[[Sizes], Array] | None
    position: Sizes = field(default_factory=dict)
    name: str = ""
    voxel: FileVoxel = (None, None, None)
    channels: Sequence[str | None] = ()
    wavelengths: Sequence[float | None] = ()
    seconds: Sequence[float] | None = None
    interval: float | None = None
    started: float | None = None
    optics: Optics = field(default_factory=Optics)
    skew: Skew | None = None
    other_files: tuple[Path, ...] = ()
    flags: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        frames, channels, *space = self.shape
        if (
            min(self.shape) < 1
            or frames > MAX_FRAMES
            or channels > MAX_CHANNELS
            or (channels * math.prod(space) > MAX_VOXELS)
        ):
            raise impossible_size(self.shape)
        if self.dtype.kind not in "buif":
            raise InputError(f"its pixels are of type {self.dtype}. Export the intensities as a TIFF.")

    @property
    def shape(self) -> tuple[int, int, int, int, int]:
        """T, C, Z, Y, X."""
        t, c, s, z, y, x = (self.sizes.get(axis, 1) for axis in "TCSZYX")
        return t, c * s, z, y, x

    def read(self, time: int) -> Array:
        """One time point, as c, z, y, x."""
        assert self.fetch, "the file is closed"
        where = self.position | ({"T": time} if "T" in self.sizes else {})
        axes = [axis for axis in self.sizes if axis not in where]
        array = self.fetch(where).reshape([self.sizes[axis] for axis in axes])
        return array.transpose([axes.index(axis) for axis in "CSZYX" if axis in axes]).reshape(self.shape[1:])


def positions(sizes: Sizes) -> list[Sizes]:
    """The indices that pick each scene out of an image with these axes."""
    axes = [axis for axis in sizes if axis not in _SCENE_AXES]
    if math.prod(sizes[axis] for axis in axes) > MAX_SCENES:
        raise impossible_size(tuple(sizes.values()))
    indices = itertools.product(*(range(sizes[axis]) for axis in axes))
    return [dict(zip(axes, index, strict=True)) for index in indices]


def plane_numbers(sizes: Sizes, where: Sizes) -> list[int]:
    """Which of a file's planes lie at the indices `where`, if they are stored in the order of `sizes`."""
    numbers = np.zeros(1, np.int64)
    for axis, size in sizes.items():
        numbers = np.add.outer(numbers * size, [where[axis]] if axis in where else np.arange(size)).ravel()
    return numbers.tolist()


def impossible_size(shape: Sequence[int]) -> InputError:
    return InputError(
        f"its header claims an impossible size, {' x '.join(map(str, shape))}. The limits are "
        f"{MAX_VOXELS:,} voxels a time point, {MAX_CHANNELS:,} channels, {MAX_FRAMES:,} time points and "
        f"{MAX_SCENES:,} scenes. Export it again, in parts if it really is that large."
    )


def truncated(evidence: str) -> InputError:
    return InputError(f"the file is truncated or damaged: {evidence}. Copy or export it again.")
