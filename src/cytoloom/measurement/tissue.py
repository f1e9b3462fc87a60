"""Layers, neighbours and walls of one frame of tissue."""

import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.spatial import KDTree

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.contacts import contacts
from cytoloom.geometry.directions import unit
from cytoloom.geometry.moments import Moments, moments
from cytoloom.geometry.outward import outward
from cytoloom.geometry.relabel import consecutive

NORMAL = ["normal_z", "normal_y", "normal_x"]
# A cell is in a layer if this share of its walls faces the layer above: touching at a corner is not enough.
_LAYER_SHARE = 0.05


def measure_tissue(labels: Array, voxel: Voxel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each cell, and a row for each wall. In the walls, `label_a` 0 is the outside."""
    compact, names = consecutive(labels)
    cells = moments(compact, voxel)
    pairs, area = contacts(compact, voxel)
    if area[pairs[:, 0] == 0].sum() > 4 * area[pairs[:, 0] > 0].sum():
        compact = _without_wall_lines(compact)
        pairs, area = contacts(compact, voxel)

    def total(value: Array) -> Array:
        return np.bincount(pairs.ravel(), np.repeat(value, 2), len(names))

    wall_area, outer_area = total(area), total(area * (pairs[:, 0] == 0))
    first = outer_area > _LAYER_SHARE * wall_area
    first[0] = False
    second = total(area * first[pairs].any(axis=1)) > _LAYER_SHARE * wall_area
    layer = np.select([first, second], ["L1", "L2"], "inner")[1:]

    facing = unit(outward(compact, voxel))
    normal = np.tile([1.0, 0, 0], (len(layer), 1))
    if first.any() and len(labels) > 1:
        normal = facing[first][KDTree(cells.centre[first[1:]]).query(cells.centre)[1]]
    table = pd.DataFrame(
        {
            "label": names[1:],
            # With no outside in view, no layer can be told.
            "layer": layer if first.any() else np.full_like(layer, ""),
            "neighbours": total(pairs[:, 0] > 0)[1:].astype(int),
            "wall_area_um2": wall_area[1:],
            "outer_wall_area_um2": outer_area[1:],
            **dict(zip(NORMAL, normal.T, strict=True)),
        }
    )
    across = np.where(pairs[:, :1] == 0, -facing[pairs[:, 1]], _wall_normals(cells, pairs - 1))
    walls = pd.DataFrame({"label_a": names[pairs[:, 0]], "label_b": names[pairs[:, 1]], "area_um2": area})
    return table, walls.assign(**dict(zip(NORMAL, across.T, strict=True)))


def _without_wall_lines(labels: Array) -> Array:
    """Close the thin lines of background that some tools leave between cells."""
    closed = ndimage.grey_closing(labels > 0, 3)
    return np.where(closed & (labels == 0), ndimage.grey_dilation(labels, 3), labels)


def _wall_normals(cells: Moments, rows: Array) -> Array:
    """The normal of the plane that best parts each two cells (Fisher's discriminant), towards the second."""
    a, b = rows.T
    spread = cells.covariance * cells.volume[:, None, None]
    step = cells.centre[b] - cells.centre[a]
    return unit(np.linalg.solve(spread[a] + spread[b], step[..., None])[..., 0])
