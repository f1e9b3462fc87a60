"""One frame as the page's viewer draws it: planes, a coarse label volume and each cell's measures."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cytoloom.frames import Array, LabelFrame
from cytoloom.reporting.encoding import grey_picture, grey_range, packed, weight

_MOST_PLANES = 64
_FEW_PLANES = 5
_MOST_PLANE_PIXELS = 12_000_000
_SIDES = (1024, 720, 512, 360, 256, 180, 128)
_VOLUME_VOXELS = 3_000_000
# Pixels across a typical cell's volume, below which its outline says nothing.
_LEGIBLE_CELL = 8


def view_frame(
    frame: LabelFrame, image: Array | None, cells: pd.DataFrame, columns: Mapping[str, Array], allowance: int
) -> dict[str, Any] | None:
    """As much detail as fits in `allowance` bytes. `cells` is in label order, and `columns` follow it."""
    names = cells["label"].to_numpy(np.int64)
    view: dict[str, Any] = {"labels": packed(names.astype(np.float64)), "values": {}}
    for name, values in columns.items():
        column = packed(values)
        if weight(view) + weight({name: column}) > allowance * 0.3:
            break
        view["values"][name] = column
    view["solid"] = _solid(frame, names, cells, (allowance - weight(view)) // 2)
    view["slices"] = _slices(frame, image, names, cells, allowance - weight(view))
    return view if view["slices"] else None


def cell_size(cells: pd.DataFrame, frame: LabelFrame) -> float:
    """The side of a cube as large as the median cell, in micrometres."""
    return float(cells["volume_um3"].median() ** (1 / 3)) if len(cells) else 12 * frame.voxel[2]


def rows_of(labels: Array, names: Array) -> Array:
    """Each label's place in the sorted `names`, from 1. The background and unlisted labels are 0."""
    listed = np.append(0, names)
    rows = np.searchsorted(listed, labels).clip(max=len(names))
    return np.where(listed[rows] == labels, rows, 0).astype(np.min_scalar_type(len(names)))


def window(centre: float, length: int, limit: int) -> slice:
    """`length` indices around `centre`, moved to lie within `limit`."""
    start = max(min(round(centre - length / 2), limit - length), 0)
    return slice(start, min(start + length, limit))


def _slices(
    frame: LabelFrame, image: Array | None, names: Array, cells: pd.DataFrame, allowance: int
) -> dict[str, Any] | None:
    """Give up planes first, then resolution while cells stay legible, and then the field's margins."""
    depth, *extent = frame.labels.shape
    greys = (0.0, 1.0) if image is None else grey_range(image)
    centre = _middle(frame, cells)[1:]
    busiest = _opening_plane(frame, cells)
    coarsest = max(int(cell_size(cells, frame) / frame.voxel[2] / _LEGIBLE_CELL), 1)

    def plane(z: int, part: tuple[slice, ...]) -> dict[str, Any]:
        picture = None if image is None else grey_picture(image[z][part], *greys)
        return {"z": z, "image": picture, "rows": packed(rows_of(frame.labels[z][part], names))}

    for side in _SIDES:
        step = min(math.ceil(max(extent) / side), coarsest)
        spans = (window(at, side * step, limit) for at, limit in zip(centre, extent, strict=True))
        part = tuple(slice(span.start, span.stop, step) for span in spans)
        affordable = allowance // weight(plane(busiest, part))
        if affordable >= min(_FEW_PLANES, depth):
            break
    height, width = frame.labels[0][part].shape
    wanted = min(affordable, _MOST_PLANES, _MOST_PLANE_PIXELS // (height * width))
    if wanted < 1:
        return None
    gap = math.ceil(depth / wanted)
    planes = [plane(z, part) for z in range(busiest % gap, depth, gap)]
    while weight(planes) > allowance:
        planes.remove(max(planes, key=lambda other: abs(other["z"] - busiest)))
        if not planes:
            return None
    return {
        "shape": [height, width],
        "voxel": [frame.voxel[0], frame.voxel[1] * step, frame.voxel[2] * step],
        "depth": depth,
        "busiest": busiest,
        "cropped": max(extent) > side * step,
        "planes": planes,
    }


def _middle(frame: LabelFrame, cells: pd.DataFrame) -> Array:
    """The voxel amid the cells."""
    if cells.empty:
        return np.divide(frame.labels.shape, 2)
    return cells[["z_um", "y_um", "x_um"]].median().to_numpy(float) / frame.voxel


def _opening_plane(frame: LabelFrame, cells: pd.DataFrame) -> int:
    """The fullest plane near the middle: a dome's very fullest is its deepest and dimmest."""
    if cells.empty:
        return len(frame.labels) // 2
    heights = np.rint(cells["z_um"].quantile([0.35, 0.65]).to_numpy(float) / frame.voxel[0])
    low, high = heights.clip(0, len(frame.labels) - 1).astype(int)
    return int(low + np.count_nonzero(frame.labels[low : high + 1, ::4, ::4], axis=(1, 2)).argmax())


def _solid(frame: LabelFrame, names: Array, cells: pd.DataFrame, allowance: int) -> dict[str, Any] | None:
    """The box that holds the cells, on as fine a grid of cubes as fits, or else the middle of that box."""
    if cells.empty:
        return None
    labels, voxel = frame.labels, np.array(frame.voxel)
    shadow = labels.any(axis=0)
    used = [
        np.flatnonzero(line) for line in (labels.any(axis=(1, 2)), shadow.any(axis=1), shadow.any(axis=0))
    ]
    start, extent = np.array([(line[0], line[-1] + 1 - line[0]) for line in used]).T
    grid = max((np.prod(extent * voxel) / _VOLUME_VOXELS) ** (1 / 3), voxel.min())
    coarsest, cropped = max(cell_size(cells, frame) / 3, grid), False
    while extent.all():
        picks = [
            first + np.arange(min(step, length) / 2, length, step).astype(int).clip(max=length - 1)
            for first, length, step in zip(start, extent, grid / voxel, strict=True)
        ]
        rows = np.stack([rows_of(labels[z][np.ix_(*picks[1:])], names) for z in picks[0]])
        solid = {"shape": rows.shape, "grid": grid, "cropped": cropped, "rows": packed(rows)}
        if weight(solid) <= allowance:
            return solid
        excess = max((weight(solid) / max(allowance, 1)) ** 0.5, 1.1)
        if grid < coarsest:
            grid = min(grid * excess, coarsest)
        else:
            kept = (extent / [1, excess, excess]).astype(int)
            start, extent, cropped = start + (extent - kept) // 2, kept, True
    return None
