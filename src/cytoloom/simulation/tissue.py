"""A growing dome of walled cells with its true lineage, remounted at random for each frame."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from cytoloom.frames import Array, LabelFrame, Voxel
from cytoloom.geometry.moments import moments

# The tissue is kept as it was at the start, on a grid of this step (um), and stretched for each frame.
_STEP = 0.4
_MARGIN_UM = 4.0


@dataclass(frozen=True)
class Dome:
    """The tissue and how it is filmed. Growth is the volume ratio per frame, at the apex and at the rim."""

    radius_um: float = 28.0
    cell_um: float = 5.8
    apex_growth: float = 1.08
    rim_growth: float = 1.16
    voxel: Voxel = (0.5, 0.3, 0.3)
    turn_degrees: float = 180.0
    tilt_degrees: float = 6.0
    shift_um: float = 4.0
    z_stretch: float = 1.0


@dataclass(frozen=True)
class DomeFrame:
    """True cells, and rows of (label, its parent in the frame before) for cells seen in both."""

    cells: LabelFrame
    parents: Array


def grow_dome(frames: int, dome: Dome | None = None, seed: int = 0) -> Iterator[DomeFrame]:
    """Grow a hemisphere with two anticlinally dividing outer layers. Its apex is at low z."""
    dome = dome or Dome()
    random = np.random.default_rng(seed)
    tissue, centre = _first_cells(dome, random)
    _divide(tissue, centre, dome, 0, random)
    names: Array = np.zeros(1, np.int64)
    seen = names
    for index in range(frames):
        origin = _divide(tissue, centre, dome, index, random) if index else np.zeros(tissue.max() + 1, int)
        parent = names[origin]
        # Fresh numbers in every frame, as a segmentation would give.
        names = np.append(0, random.permutation(len(origin) - 1) + 1)
        labels = names.astype(np.uint16)[_mount(tissue, centre, dome, index, random)]
        rows = np.stack([names, parent], axis=1)[1:]
        present = np.unique(labels)[1:]
        rows = rows[np.isin(rows[:, 0], present) & np.isin(rows[:, 1], seen) & (rows[:, 1] > 0)]
        seen = present
        yield DomeFrame(LabelFrame(labels, dome.voxel), rows)


def image_walls(
    cells: LabelFrame, photons: float = 60.0, fading_um: float = 30.0, blur_um: float = 0.7, seed: int = 0
) -> Array:
    """A noisy confocal stack of unevenly stained walls that fade with depth. `blur_um` is along z."""
    random = np.random.default_rng(seed)
    labels, voxel = cells.labels, np.asarray(cells.voxel)
    stain = random.lognormal(0, 0.25, labels.max() + 1).astype(np.float32)
    stain[0] = 0
    dye = stain[labels]
    light = 0.08 * dye
    for axis in range(3):
        # Each cell lines its own side of a wall.
        here, lining, glow = (np.moveaxis(array, axis, 0) for array in (labels, dye, light))
        face = (here[1:] != here[:-1]) * (lining[1:] + lining[:-1]) * (0.25 / voxel[axis])
        glow[1:] += face
        glow[:-1] += face
    light *= np.exp(np.cumsum(labels > 0, axis=0, dtype=np.float32) * (-voxel[0] / fading_um))
    light = ndimage.gaussian_filter(light, np.array([blur_um, 0.2, 0.2]) / voxel)
    counts = random.poisson(photons * (light + 0.03)) + random.normal(10, 2, light.shape)
    return counts.clip(0, 65535).astype(np.uint16)


def _first_cells(dome: Dome, random: np.random.Generator) -> tuple[Array, Array]:
    """Voronoi cells of well-spaced seeds, the outer ones in two shells. The ball reaches below every view."""
    radius, cell = dome.radius_um, dome.cell_um
    centre = np.full(3, radius + _STEP)
    shape = np.ceil((centre + radius * np.array([0.4, 1, 1])) / _STEP).astype(int) + 2
    points = random.uniform(0, shape * _STEP - _STEP, (int(60 * (radius / cell) ** 3), 3)) - centre
    reach = np.linalg.norm(points, axis=1)
    shell = np.floor((radius - reach) / (0.9 * cell))
    points *= np.where(shell < 2, (radius - (shell + 0.5) * 0.9 * cell) / reach, 1)[:, None]
    seeds = np.empty((0, 3))
    for point in points[shell >= 0] + centre:
        if np.linalg.norm(seeds - point, axis=1).min(initial=np.inf) > 0.8 * cell:
            seeds = np.vstack([seeds, point])
    marks = np.zeros(shape, np.int32)
    marks[tuple(np.rint(seeds / _STEP).astype(int).clip(0, shape - 1).T)] = np.arange(1, len(seeds) + 1)
    tissue = marks[
        tuple(ndimage.distance_transform_edt(marks == 0, return_distances=False, return_indices=True))
    ]
    z, y, x = (axis * _STEP - centre[0] for axis in np.ogrid[tuple(map(slice, shape))])
    return tissue * (z**2 + y**2 + x**2 < radius**2), centre


def _swelling(offset: Array, dome: Dome, index: int) -> Array:
    """How much lengths have grown along each ray (3, ...) from the centre. Rays keep their direction."""
    upright = offset[0] ** 2 / ((offset**2).sum(0) + 1e-9)
    return (dome.rim_growth + (dome.apex_growth - dome.rim_growth) * upright) ** (index / 3)


def _divide(tissue: Array, centre: Array, dome: Dome, index: int, random: np.random.Generator) -> Array:
    """Halve the cells that have grown large, in place. Returns each label's label before."""
    cells = moments(tissue, (_STEP,) * 3)
    offset = cells.centre - centre
    volume = cells.volume * _swelling(offset.T, dome, index) ** 3
    origin = list(range(tissue.max() + 1))
    for row in np.flatnonzero(volume > 1.35 * dome.cell_um**3 * random.lognormal(0, 0.08, len(volume))):
        spread, reach = cells.covariance[row], np.linalg.norm(offset[row])
        if reach > dome.radius_um - 1.8 * dome.cell_um:
            flat = np.eye(3) - np.outer(offset[row], offset[row]) / reach**2
            spread = flat @ spread @ flat
        normal = np.linalg.eigh(spread)[1][:, -1]
        box: Array = tissue[cells.box(int(row))]
        inside = np.argwhere(box == cells.label[row])
        side = ((inside + cells.start[row]) * _STEP - cells.centre[row]) @ normal > random.normal(0, 0.2)
        box[tuple(inside[side].T)] = len(origin)
        origin.append(cells.label[row])
    return np.array(origin)


def _mount(tissue: Array, centre: Array, dome: Dome, index: int, random: np.random.Generator) -> Array:
    """The grown tissue as one scan sees it: turned, tilted, shifted, stretched in z, and cut below."""
    radius = dome.radius_um * max(dome.apex_growth, dome.rim_growth) ** (index / 3)
    height = dome.radius_um * dome.apex_growth ** (index / 3)
    turn = Rotation.from_rotvec([random.uniform(-1, 1) * dome.turn_degrees, 0, 0], degrees=True)
    tilt = Rotation.from_rotvec([0, *random.uniform(-0.7, 0.7, 2) * dome.tilt_degrees], degrees=True)
    stretch = dome.z_stretch ** random.uniform(0, 1)
    middle = np.array([height * stretch, radius, radius]) + _MARGIN_UM
    shape = np.ceil(middle * [1, 2, 2] / dome.voxel).astype(int)
    middle += random.uniform(-1, 1, 3) * [min(dome.shift_um, 2), dome.shift_um, dome.shift_um]
    back = ((turn * tilt).as_matrix() / [stretch, 1, 1]).astype(np.float32)
    labels = np.empty(shape, tissue.dtype)
    seen = np.indices((1, *shape[1:]), np.float32).reshape(3, -1).T * dome.voxel - middle
    for z in range(shape[0]):
        offset = back @ (seen + np.array([z * dome.voxel[0], 0, 0])).T
        start = (offset / _swelling(offset, dome, index) + centre[:, None]) / _STEP
        labels[z] = ndimage.map_coordinates(tissue, start, order=0).reshape(shape[1:])
    return labels
