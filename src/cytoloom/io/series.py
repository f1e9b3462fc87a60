"""Time series on disk: label files read one at a time, and a whole series written as one file."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tifffile

from cytoloom.frames import Array, LabelFrame, Voxel
from cytoloom.io.stacks import ome_voxel, read_stack


def read_label_frame(path: Path, z_correction: float = 1.0) -> LabelFrame:
    """One of our label files, with its z step multiplied by the frame's correction."""
    labels, (z, y, x) = read_stack(path)
    return LabelFrame(labels, (z * z_correction, y, x))


class LabelSeries(Sequence[LabelFrame]):
    """Reads a frame whenever it is asked for, and keeps none."""

    def __init__(self, files: Sequence[tuple[Path, float]]) -> None:
        """Each file comes with its z correction."""
        self._files = files

    def __len__(self) -> int:
        return len(self._files)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return LabelSeries(self._files[position])
        return read_label_frame(*self._files[position])


def write_series(path: Path, images: Array, voxel: Voxel, interval_min: float) -> None:
    """Write t, z, y, x images as an OME-TIFF that appears whole or not at all."""
    metadata = {
        "axes": "TZYX",
        "UUID": str(uuid.NIL),
        "TimeIncrement": interval_min,
        "TimeIncrementUnit": "min",
        **ome_voxel(voxel),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}")
    tifffile.imwrite(unfinished, images, ome=True, photometric="minisblack", metadata=metadata)
    unfinished.replace(path)
