"""The frame of Bact-3D and LCuts, which differ only in how they find the cells' axes."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage
from skimage.measure import block_reduce

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.geometry.relabel import consecutive
from cytoloom.preparation.background import levels
from cytoloom.preparation.padding import imaged
from cytoloom.segmentation.result import ONLY_NOISE, Segmentation
from cytoloom.segmentation.ridges.outlines import level_sets, spherocylinders
from cytoloom.segmentation.ridges.relief import Relief, relief_of
from cytoloom.segmentation.ridges.survey import survey, white_noise
from cytoloom.segmentation.ridges.vetting import vetted
from cytoloom.segmentation.settings import SegmentSettings

MOST_VOXELS = 200_000_000
_FEWEST_PIXELS = 8
_ENOUGH_PIXELS = 7  # across a cell
_TOO_FEW_PIXELS = 4
_AROUND = np.arange(9).reshape(1, 3, 3) != 4
_COARSE = "Cells are under 4 pixels wide, so expect touching ones to merge."


def cells_around_axes(
    image: Array,
    voxel: Voxel,
    settings: SegmentSettings,
    find_axes: Callable[[Relief], tuple[Array, list[str]]],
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
    width = settings.cell_width or found.width
    chosen = {"cell_width": width, "stain": "membrane" if found.is_hollow else "cytosol"}
    estimates = {f"segment.{key}": value for key, value in chosen.items() if not getattr(settings, key)}

    bins = np.minimum(width / _ENOUGH_PIXELS / np.array(voxel), np.divide(image.shape, 4)).clip(1).astype(int)
    whole = tuple(slice(n - n % k) for n, k in zip(image.shape, bins, strict=True))
    binned = block_reduce(image[whole], tuple(bins), np.mean) if bins.max() > 1 else image
    relief = relief_of(binned, tuple(bins * voxel), found._replace(width=width))
    axes, flags = find_axes(relief)
    axes = vetted(axes, relief) + (bins - 1) / 2 * voxel
    del relief
    if not len(axes):
        return nothing
    labels = level_sets(image, voxel, axes, width, found.is_hollow)
    if len(image) * voxel[0] > width and len(image) > 2:
        labels = spherocylinders(labels, image, voxel, found.is_hollow)
    flags += [_COARSE] if width < _TOO_FEW_PIXELS * max(voxel[1:]) else []
    return Segmentation(consecutive(labels)[0], estimates=estimates, flags=flags)


def _normalised(image: Array) -> Array:
    """With the background and any padding at 0, no hot pixels, and no value beyond 1."""
    image = image.astype(np.float32)
    has_data = imaged(image)
    image -= levels(image, has_data).background
    image[~has_data] = 0
    around = ndimage.maximum_filter(image, footprint=_AROUND, mode="mirror")
    np.minimum(image, around.clip(0) * 1.5 + 6 * white_noise(image), out=image)
    return image / (max(image.max(), -image.min()) or 1)
