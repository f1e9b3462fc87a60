"""Which voxels were imaged, and which were filled in by a deskew, a registration or a stitcher."""

import numpy as np

from cytoloom.frames import Array


def plane_boxes(has_data: Array) -> list[tuple[slice, slice] | None]:
    """For each plane, the rectangle around its data, or None if it has none."""
    boxes: list[tuple[slice, slice] | None] = []
    for rows, columns in zip(has_data.any(axis=2), has_data.any(axis=1), strict=True):
        ys, xs = np.flatnonzero(rows), np.flatnonzero(columns)
        boxes.append((slice(ys[0], ys[-1] + 1), slice(xs[0], xs[-1] + 1)) if len(ys) else None)
    return boxes


def imaged(image: Array) -> Array:
    """A mask that leaves out padding: whole planes, outer rows and outer columns of one flat value.

    That value is 0 in an image that goes below it, and otherwise the lowest: an offset changes nothing.
    """
    has_data = image != max(image.min(), 0)
    if image.min() < 0 and has_data.all():
        has_data = image != image.min()
    # A mosaic's missing tiles are empty in every plane. Where most of the field is, it is the background.
    covered = has_data.any(axis=0)
    has_gaps = len(image) > 1 and 0.5 < covered.mean() < 1 and has_data[:, covered].mean() > 0.9
    for plane, box in zip(has_data, plane_boxes(has_data), strict=True):
        if box:
            plane[box] = covered[box] if has_gaps else True
    return has_data
