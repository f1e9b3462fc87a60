"""The segment step."""

from dataclasses import replace
from importlib import import_module

from cytoloom.checks import check_finite, check_stack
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
    check_stack(image, voxel, "image")
    check_finite(image, "image")
    settings = settings or SegmentSettings()
    if settings.method != "unet" or len(image) > 1:
        return import_module(METHODS[settings.method]).segment(image, voxel, settings)
    found = import_module(METHODS[settings.plane_method]).segment(image, voxel, settings)
    return replace(found, estimates={"segment.plane_method": settings.plane_method} | found.estimates)
