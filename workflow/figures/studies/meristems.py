"""Simulated shoot meristems, filmed as Mkrtchyan (2017) describes in 3.3.1."""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array, LabelFrame, Voxel
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.step import refine
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment
from cytoloom.simulation.tissue import Dome, grow_dome, image_walls

VOXEL: Voxel = (1.5, 0.35, 0.35)
HOURS = 72
# The slice that is followed. It lies in the second layer of cells.
SLICE = 8
# Her tables show about one division a cell in 72 hours.
_APEX_GROWTH, _RIM_GROWTH = 1.8, 2.3


@dataclass(frozen=True)
class Meristem:
    """True labels on one grid, and for each frame the parent of each label."""

    labels: list[Array]
    parents: list[dict[int, int]]


def grow(
    seed: int, frames: int, hours_apart: float, turn_degrees: float = 0, shift_um: float = 0
) -> Meristem:
    """Before each scan the plant is turned and shifted by up to these amounts. If it is turned, it is also
    tilted, and the scan starts up to three slices early."""
    share = hours_apart / HOURS
    dome = Dome(
        radius_um=21,
        apex_growth=_APEX_GROWTH**share,
        rim_growth=_RIM_GROWTH**share,
        voxel=VOXEL,
        turn_degrees=turn_degrees,
        tilt_degrees=min(turn_degrees, 3),
        shift_um=shift_um,
    )
    grown = list(grow_dome(frames, dome, seed))
    width = max(frame.cells.labels.shape[1] for frame in grown)
    early = np.random.default_rng(seed).integers(4 if turn_degrees else 1, size=frames)
    labels = []
    for frame, above in zip(grown, early, strict=True):
        spare = width - frame.cells.labels.shape[1]
        around = (spare // 2, spare - spare // 2)
        labels.append(np.pad(frame.cells.labels, ((above, 0), around, around)))
    return Meristem(labels, [dict(frame.parents.tolist()) for frame in grown])


def photograph(labels: Array, photons: float, seed: int) -> Array:
    return image_walls(LabelFrame(labels, VOXEL), photons, seed=seed)


def find_cells(image: Array, voxel: Voxel = VOXEL) -> Array:
    """What `--kind tissue` finds, with no setting given."""
    labels = segment(image, voxel, SegmentSettings(method="watershed"))
    return refine(labels, voxel, RefineSettings(method="tissue"))
