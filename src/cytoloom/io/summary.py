"""How an input is read, as plain values for `cytoloom inspect`."""

from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from cytoloom.io.recordings import Recording, describe, pick_scene


def summarise(path: Path, scene: int = 0, axes: str | None = None) -> dict[str, Any]:
    """The shape and the voxel size are those of the scene's first frame. The interval is the median gap."""
    recordings = describe(path, axes, quickly=True)
    recording = pick_scene(path, recordings, scene)
    minutes = recording.minutes
    return {
        "path": str(path),
        "shape": _shape(recording),
        "scenes": len(recordings),
        "voxel_um": list(recording.stacks[0].voxel),
        "dtype": recording.stacks[0].dtype,
        "channels": recording.channels,
        "wavelengths_um": recording.wavelengths,
        "interval_min": median(later - earlier for earlier, later in pairwise(minutes)) if minutes else None,
        "times_min": minutes,
        "optics": {key: value for key, value in asdict(recording.optics).items() if key != "wavelength"},
        "skew": recording.skew and {"angle": recording.skew.angle, "axis": recording.skew.axis},
        "all_scenes": [{"name": each.name, "shape": _shape(each)} for each in recordings],
        "flags": recording.flags,
    }


def _shape(recording: Recording) -> list[int]:
    return [len(recording.stacks), len(recording.channels), *recording.stacks[0].shape]
