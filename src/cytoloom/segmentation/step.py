"""The segment step."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.section import method_names
from cytoloom.segmentation.result import Segmentation
from cytoloom.segmentation.settings import SegmentSettings

METHODS = {name: f"cytoloom.segmentation.methods.{name}" for name in method_names(SegmentSettings)}


def segment(image: Array, voxel: Voxel, settings: SegmentSettings | None = None) -> Array:
    """Label each cell of a z, y, x image whose voxels measure `voxel` micrometres.

    The image may be raw or deconvolved, in any units. The labels are on its grid, with 0 for the background.
    A single plane has the shape (1, y, x), and any z size.

        labels = cytoloom.segment(image, (0.2, 0.1, 0.1))
    """
    return segment_in_detail(image, voxel, settings).labels


def segment_in_detail(image: Array, voxel: Voxel, settings: SegmentSettings | None = None) -> Segmentation:
    """As `segment`, with each cell's confidence, the automatic estimates and reasons for distrust."""
    if image.ndim != 3 or not image.size:
        raise InputError(f"The image has shape {image.shape}. Pass one z, y, x stack.")
    if np.shape(voxel) != (3,) or not all(0 < size < np.inf for size in voxel):
        raise InputError(f"The voxel size is {voxel}. Pass its z, y and x sides in micrometres.")
    if not np.isfinite([image.min(), image.max()]).all():
        raise InputError("The image holds NaN or infinite values. Replace them with 0.")
    settings = settings or SegmentSettings()
    if settings.method != "unet" or len(image) > 1:
        return import_module(METHODS[settings.method]).segment(image, voxel, settings)
    found = import_module(METHODS[settings.plane_method]).segment(image, voxel, settings)
    return replace(found, estimates={"segment.plane_method": settings.plane_method} | found.estimates)
