"""Surfaces that follow the labels, whatever their shape."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import Moments
from cytoloom.geometry.runs import Runs
from cytoloom.reconstruction.blocks import fill_blocks
from cytoloom.reconstruction.mesh import Mesh
from cytoloom.reconstruction.models import NODES, Modelled, Models, straight_axes
from cytoloom.reconstruction.rod_fit import principal_axes
from cytoloom.reconstruction.settings import ReconstructSettings

_BLOCKS_ACROSS = 11
_MOST_BLOCKS = 64**3


def model_cells(
    runs: Runs, cells: Moments, voxel: Voxel, settings: ReconstructSettings, image: Array | None
) -> Modelled:
    """Length and width are the cell's extents along its first two principal axes."""
    count = len(cells.label)
    _, directions = principal_axes(cells, voxel)
    extents = np.stack([_extent(runs, directions[:, axis], voxel) for axis in range(2)])
    length, width = extents.max(axis=0), extents.min(axis=0)
    direction = directions[np.arange(count), extents.argmax(axis=0)]
    meshes, area = trace(runs, cells, voxel, np.arange(count))
    axis = straight_axes(cells.centre, direction, (length - width) / 2)
    radius = np.repeat(width[:, None] / 2, NODES, axis=1)
    unknown = np.full(count, np.nan)
    models = Models(cells.label, axis, radius, direction, length, width, cells.volume, area, unknown, unknown)
    return Modelled(models, meshes, {}, [])


def trace(runs: Runs, cells: Moments, voxel: Voxel, rows: Array) -> tuple[list[Mesh], Array]:
    """The smoothed surfaces of the cells in `rows` (ascending), and their areas: NaN in a single plane."""
    from scipy.ndimage import gaussian_filter

    meshes, areas = [], np.full(len(rows), np.nan)
    for index, (row, span) in enumerate(zip(rows, _spans(runs, rows), strict=True)):
        blocks = fill_blocks(span, voxel, np.cbrt(cells.volume[row]) / _BLOCKS_ACROSS, _MOST_BLOCKS, 2)
        # Enough smoothing to hide the voxels' steps, and little enough to keep a walled cell's corners.
        sigma = np.clip(0.55 * np.median(voxel) / (blocks.step * voxel), 0.3, 0.55)
        field = gaussian_filter(blocks.fullness, sigma, mode="constant")
        mesh = blocks.surface(field, field.max() / 2, cells.label[row])
        # Smoothing shrinks a cell, so give it back its volume.
        volume, area = mesh.volume_and_area()
        scale = np.clip(np.cbrt(cells.volume[row] / volume), 0.7, 1.3)
        vertices = cells.centre[row] + (mesh.vertices - cells.centre[row]) * scale
        meshes.append(replace(mesh, vertices=vertices.astype(np.float32)))
        if runs.shape[0] > 1:
            areas[index] = area * scale**2
    return meshes, areas


def _spans(runs: Runs, rows: Array) -> Iterator[Array]:
    if len(rows):
        wanted = np.flatnonzero(np.isin(runs.row, rows))
        wanted = wanted[np.argsort(runs.row[wanted], kind="stable")]
        for of_cell in np.split(wanted, np.searchsorted(runs.row[wanted], rows[1:])):
            yield runs.span[of_cell]


def _extent(runs: Runs, direction: Array, voxel: Voxel) -> Array:
    low, high = np.full(len(direction), np.inf), np.full(len(direction), -np.inf)
    per_voxel = (direction * voxel)[runs.row]
    line = runs.span[:, 0] * per_voxel[:, 0] + runs.span[:, 1] * per_voxel[:, 1]
    for x in (runs.span[:, 2], runs.span[:, 3] - 1):
        place = line + x * per_voxel[:, 2]
        np.minimum.at(low, runs.row, place)
        np.maximum.at(high, runs.row, place)
    # Voxel centres fall a voxel short of the two ends along the grid, and a third of one on a diagonal.
    return high - low + direction**4 @ voxel
