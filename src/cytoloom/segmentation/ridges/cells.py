"""The frame of Bact-3D and LCuts, which differ only in how they find the cells' axes."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import block_reduce

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.geometry.relabel import consecutive
from cytoloom.preparation.background import levels
from cytoloom.preparation.padding import imaged
from cytoloom.segmentation.result import ONLY_NOISE, Segmentation
from cytoloom.segmentation.ridges.outlines import level_sets, spherocylinders
from cytoloom.segmentation.ridges.relief import Relief, relief_of
from cytoloom.segmentation.ridges.survey import Survey, survey, white_noise
from cytoloom.segmentation.ridges.vetting import vetted
from cytoloom.segmentation.settings import SegmentSettings

type FindAxes = Callable[[Relief], tuple[Array, list[str]]]

MOST_VOXELS = 200_000_000
_FEWEST_PIXELS = 8
_ENOUGH_PIXELS = 7  # across a cell
_TOO_FEW_PIXELS = 4
_AROUND = np.arange(9).reshape(1, 3, 3) != 4
_LEAST_HELD = 0.5  # Hollow cells that hold less of the bright voxels were mostly missed.
_AS_FILLED = 1.6  # from a hollow cell's width to that of its blurred walls' outside
_FAINT_WALLS = "The cells' walls are too faint to follow, so they count as filled. Expect some in pieces."
_COARSE = "Cells are under 4 pixels wide, so expect touching ones to merge."


def cells_around_axes(
    image: Array,
    voxel: Voxel,
    settings: SegmentSettings,
    find_axes: FindAxes,
) -> Segmentation:
    """`find_axes` gives candidates (n, points, 3) in micrometres, and reasons for distrust."""
    if image.size > MOST_VOXELS:
        raise InputError(
            f"The image has {image.size:,} voxels, and Bact-3D and LCuts take at most {MOST_VOXELS:,}. "
            "Crop it with --crop."
        )
    nothing = Segmentation(np.zeros(image.shape, np.int32), flags=[ONLY_NOISE])
    if min(image.shape[1:]) < _FEWEST_PIXELS or image.min() == image.max():
        return nothing
    image = _normalised(image)
    found = survey(image, voxel, settings.stain and settings.stain == "membrane")
    if found is None:
        return nothing
    cells = found._replace(width=settings.cell_width or found.width)
    labels, flags = _outlined(image, voxel, cells, find_axes)
    if cells.is_hollow and not settings.stain and _share_held(image, labels) < _LEAST_HELD:
        cells = Survey(settings.cell_width or round(_AS_FILLED * found.width, 2), is_hollow=False)
        labels, flags = _outlined(image, voxel, cells, find_axes)
        flags.append(_FAINT_WALLS)
    if not labels.any():
        return nothing
    chosen = {"cell_width": cells.width, "stain": "membrane" if cells.is_hollow else "cytosol"}
    estimates = {f"segment.{key}": value for key, value in chosen.items() if not getattr(settings, key)}
    flags += [_COARSE] if cells.width < _TOO_FEW_PIXELS * max(voxel[1:]) else []
    return Segmentation(consecutive(labels)[0], estimates=estimates, flags=flags)


def _outlined(image: Array, voxel: Voxel, cells: Survey, find_axes: FindAxes) -> tuple[Array, list[str]]:
    width = cells.width
    bins = np.minimum(width / _ENOUGH_PIXELS / np.array(voxel), np.divide(image.shape, 4)).clip(1).astype(int)
    whole = tuple(slice(n - n % k) for n, k in zip(image.shape, bins, strict=True))
    binned = block_reduce(image[whole], tuple(bins), np.mean) if bins.max() > 1 else image
    relief = relief_of(binned, tuple(bins * voxel), cells)
    axes, flags = find_axes(relief)
    axes = vetted(axes, relief) + (bins - 1) / 2 * voxel
    del relief
    if not len(axes):
        return np.zeros(image.shape, np.int32), flags
    labels = level_sets(image, voxel, axes, width, cells.is_hollow)
    if len(image) * voxel[0] > width and len(image) > 2:
        labels = spherocylinders(labels, image, voxel, cells.is_hollow)
    return labels, flags


def _share_held(image: Array, labels: Array) -> float:
    """Of the bright voxels, those in a cell or on its outline."""
    smooth = ndimage.gaussian_filter(image, 1)
    return float(ndimage.maximum_filter(labels > 0, 3)[smooth > threshold_otsu(smooth.ravel())].mean())


def _normalised(image: Array) -> Array:
    """With the background and any padding at 0, no hot pixels, and no value beyond 1."""
    image = image.astype(np.float32)
    has_data = imaged(image)
    image -= levels(image, has_data).background
    image[~has_data] = 0
    around = ndimage.maximum_filter(image, footprint=_AROUND, mode="mirror")
    np.minimum(image, around.clip(0) * 1.5 + 6 * white_noise(image), out=image)
    return image / (max(image.max(), -image.min()) or 1)
