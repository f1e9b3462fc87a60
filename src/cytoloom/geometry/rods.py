"""Bacteria as capsules around bendable axes, and their label images."""

from dataclasses import dataclass, replace

import numba
import numpy as np

from cytoloom.frames import Array, Voxel

AXIS_POINTS = 9


@dataclass(frozen=True)
class Rods:
    """A row a cell, in micrometres. A coccus is a rod whose `axis` points coincide.

    `axis` (n, points, 3) runs from the centre of one cap to the centre of the other.
    """

    label: Array
    axis: Array
    radius: Array

    @property
    def length(self) -> Array:
        """From pole to pole, along the axis."""
        return np.linalg.norm(np.diff(self.axis, axis=1), axis=2).sum(axis=1) + 2 * self.radius

    def moved(self, shift: Array) -> Rods:
        return replace(self, axis=self.axis + shift)

    def thinned(self, factor: float) -> Rods:
        """The same axes with scaled radii. Below 1, neighbours stand apart, as cells in a matrix do."""
        return replace(self, radius=self.radius * factor)


def straight_rods(label: Array, centre: Array, direction: Array, cylinder: Array, radius: Array) -> Rods:
    """Rods from their centres, unit directions and the lengths of their cylinders, without the caps."""
    along = np.linspace(-0.5, 0.5, AXIS_POINTS)[None, :, None] * cylinder[:, None, None]
    return Rods(label, centre[:, None] + along * direction[:, None], radius)


def paint(rods: Rods, shape: tuple[int, ...], voxel: Voxel) -> Array:
    """The label image. Where rods overlap, a voxel goes to the one it lies deepest in."""
    row, _, _ = nearest_axis(rods, shape, voxel)
    return np.append(0, rods.label).astype(np.int32)[row]


def nearest_axis(
    rods: Rods, shape: tuple[int, ...], voxel: Voxel, margin: float = 0
) -> tuple[Array, Array, Array]:
    """For voxels within `margin` of a rod: its row from 1, the depth in it, and the place along its axis.

    The depth is in micrometres, negative outside. The place counts axis points from 0, with fractions.
    """
    row = np.zeros(shape, np.int32)
    depth = np.full(shape, -margin, np.float32)
    place = np.zeros(shape, np.float32)
    _paint_segments(rods.axis, rods.radius, np.asarray(voxel, float), margin, row, depth, place)
    return row, depth, place


@numba.njit(cache=True, nogil=True, fastmath=True)
def _paint_segments(
    axes: Array, radii: Array, voxel: Array, margin: float, row: Array, depth: Array, place: Array
) -> None:
    low, high = np.empty(3, np.int64), np.empty(3, np.int64)
    for cell in range(len(axes)):
        reach = radii[cell] + margin
        for segment in range(axes.shape[1] - 1):
            a, b = axes[cell, segment], axes[cell, segment + 1]
            for i in range(3):
                low[i] = max(np.ceil((min(a[i], b[i]) - reach) / voxel[i]), 0)
                high[i] = min(np.floor((max(a[i], b[i]) + reach) / voxel[i]) + 1, row.shape[i])
            sz, sy, sx = b[0] - a[0], b[1] - a[1], b[2] - a[2]
            scale = 1 / max(sz * sz + sy * sy + sx * sx, 1e-12)
            for z in range(low[0], high[0]):
                for y in range(low[1], high[1]):
                    for x in range(low[2], high[2]):
                        pz, py, px = z * voxel[0] - a[0], y * voxel[1] - a[1], x * voxel[2] - a[2]
                        t = min(max((pz * sz + py * sy + px * sx) * scale, 0.0), 1.0)
                        away = np.sqrt((pz - t * sz) ** 2 + (py - t * sy) ** 2 + (px - t * sx) ** 2)
                        if radii[cell] - away > depth[z, y, x]:
                            depth[z, y, x] = radii[cell] - away
                            row[z, y, x] = cell + 1
                            place[z, y, x] = segment + t
