"""Nikon ND2."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from nd2 import ND2File

from cytoloom.frames import Array
from cytoloom.io.formats import units
from cytoloom.io.formats.scene import Scene, Sizes, plane_numbers, positions, truncated
from cytoloom.microscope import Optics

_UNIX_EPOCH_JULIAN_DAY = 2_440_587.5


@contextmanager
def open_scenes(path: Path) -> Iterator[list[Scene]]:
    with ND2File(path) as file:
        sizes = dict(file.sizes) | {axis: file.sizes.get(axis, 1) for axis in "YX"}
        flags = _drop_unfinished(sizes, file.attributes.sequenceCount)
        channels = file.metadata.channels or []
        volume, lens = channels[0].volume, channels[0].microscope
        # The library reports 1 um for an axis that was never calibrated.
        x, y, z = (
            units.micrometres(size, "um") if calibrated else None
            for size, calibrated in zip(volume.axesCalibration, volume.axesCalibrated, strict=True)
        )
        kind = units.microscope(" ".join(lens.modalityFlags))
        scenes = []
        for position in positions(sizes):
            seconds, started = _times(file, sizes, position)
            scenes.append(
                Scene(
                    sizes,
                    file.dtype,
                    partial(_fetch, file, sizes),
                    position,
                    voxel=(z, y, x),
                    channels=[channel.channel.name for channel in channels],
                    wavelengths=[
                        units.micrometres(channel.channel.emissionLambdaNm, "nm") for channel in channels
                    ],
                    seconds=seconds,
                    started=started,
                    optics=Optics(kind, lens.objectiveNumericalAperture, lens.immersionRefractiveIndex),
                    flags=flags,
                )
            )
        yield scenes


def _loops(sizes: Sizes) -> Sizes:
    """The axes that count stored frames; each frame holds every channel."""
    return {axis: size for axis, size in sizes.items() if axis not in "CSYX"}


def _drop_unfinished(sizes: Sizes, stored: int) -> tuple[str, ...]:
    """A run that was stopped early promises frames that the library would fill with zeros."""
    promised = math.prod(_loops(sizes).values())
    if stored >= promised:
        return ()
    finished = stored * sizes["T"] // promised if next(iter(sizes)) == "T" else 0
    if not finished:
        raise truncated(f"its header promises {promised:,} planes, and it has {stored:,}")
    planned, sizes["T"] = sizes["T"], finished
    return (f"The recording was stopped early: {finished} of its {planned} time points are complete.",)


def _times(file: ND2File, sizes: Sizes, position: Sizes) -> tuple[list[float] | None, float | None]:
    if file.is_legacy:
        return None, None
    firsts = plane_numbers(_loops(sizes), position | {"Z": 0})
    stamps = [file.frame_metadata(number).channels[0].time for number in firsts]  # type: ignore[union-attr]
    seconds = [stamp.relativeTimeMs / 1000 for stamp in stamps]
    return seconds, (stamps[0].absoluteJulianDayNumber - _UNIX_EPOCH_JULIAN_DAY) * 86_400 - seconds[0]


def _fetch(file: ND2File, sizes: Sizes, where: Sizes) -> Array:
    frames = np.stack([file.read_frame(number) for number in plane_numbers(_loops(sizes), where)])
    # The file is mapped into memory: mapping it afresh lets go of the pages just read.
    file.close()
    file.open()
    return frames
