"""The light of rods on a patch's grid, before any blur: a sparse row a cell."""

import numba
import numpy as np
from scipy.sparse import csr_array

from cytoloom.frames import Array
from cytoloom.reconstruction.image_fit.patch import Patch
from cytoloom.reconstruction.models import Models

# In radii: how soft an outline is drawn, lest the grid show, and how far beyond it voxels are listed.
_SOFT, _MARGIN = 0.15, 0.5
_TABLE = np.linspace(-4, 4, 801, dtype=np.float32)
_BELL = np.exp(-(_TABLE**2) / 2) / np.sqrt(2 * np.pi, dtype=np.float32)
_RAMP = (np.cumsum(_BELL) - _BELL / 2) / _BELL.sum()


class Light:
    """The voxels in and around each rod. Neighbours may share some, and their light adds."""

    def __init__(self, patch: Patch, models: Models) -> None:
        stride = 2 if np.median(models.length / models.width) > 6 else 4
        axis = (models.axis[:, ::stride] - patch.origin) / patch.radius
        radius, step = models.width / 2 / patch.radius, patch.step / patch.radius
        cylinder = np.linalg.norm(np.diff(axis, axis=1), axis=2).sum(axis=1)
        reach = radius + _MARGIN + np.linalg.norm(step) / 2
        most = int((np.pi * reach**2 * (cylinder + 2 * reach)).sum() / step.prod())
        starts, index = np.zeros(len(axis) + 1, np.int32), np.empty(most, np.int32)
        away, polar = np.empty(most, np.float32), np.empty(most, np.float32)
        _list_voxels(axis, radius + _MARGIN, step, np.array(patch.shape), starts, index, away, polar)
        self.patch, self._starts, self._index = patch, starts, index[: starts[-1]]
        self.polar, self._fade = polar[: starts[-1]], patch.fade[self._index]
        # A true blur would draw the outline in by this much, as the surface is curved.
        self._depth = self.each(radius - _SOFT**2 / 2) - away[: starts[-1]]

    def each(self, values: Array) -> Array:
        """One value a cell, repeated for its voxels."""
        return np.repeat(values.astype(np.float32), np.diff(self._starts))

    def rows(self, values: Array) -> csr_array:
        return csr_array(
            (values * self._fade, self._index, self._starts), (len(self._starts) - 1, self.patch.fade.size)
        )

    def shine(self, brightness: Array, membrane: Array, swelling: Array, poles: Array) -> tuple[Array, Array]:
        """Each voxel's light, and its change as the cell swells.

        `membrane` is the share of a cell's light that its surface gives. The whole surface moves out by
        `swelling` radii, and the poles by `poles` more.
        """
        depth = (self._depth + self.each(swelling) + self.each(poles) * self.polar) / _SOFT
        entry = np.clip((depth + 4) * 100 + 0.5, 0, 800).astype(np.intp)
        inner, bell = self.each(brightness * (1 - membrane)), _BELL[entry] / _SOFT
        outer = self.each(brightness * membrane * 0.45) * bell
        return inner * _RAMP[entry] + outer, inner * bell - outer * depth / _SOFT


@numba.njit(cache=True, nogil=True)
def _list_voxels(
    axes: Array,
    reach: Array,
    step: Array,
    shape: Array,
    starts: Array,
    index: Array,
    away: Array,
    polar: Array,
) -> None:
    """List the voxels within `reach` of each axis, with their distance from it.

    `polar` is the share of a move of the pole that the surface there follows: 0 beside the cylinder.
    """
    found, last = 0, axes.shape[1] - 2
    low, high = np.empty(3, np.int64), np.empty(3, np.int64)
    for cell in range(len(axes)):
        axis = axes[cell]
        for i in range(3):
            low[i] = max(np.ceil((axis[:, i].min() - reach[cell]) / step[i]), 0)
            high[i] = min(np.floor((axis[:, i].max() + reach[cell]) / step[i]) + 1, shape[i])
        for z in range(low[0], high[0]):
            for y in range(low[1], high[1]):
                x = low[2]
                while x < high[2]:
                    least, past = np.inf, 0.0
                    for k in range(last + 1):
                        sz, sy, sx = (
                            axis[k + 1, 0] - axis[k, 0],
                            axis[k + 1, 1] - axis[k, 1],
                            axis[k + 1, 2] - axis[k, 2],
                        )
                        pz, py, px = (
                            z * step[0] - axis[k, 0],
                            y * step[1] - axis[k, 1],
                            x * step[2] - axis[k, 2],
                        )
                        side = sz * sz + sy * sy + sx * sx + 1e-18
                        along = (pz * sz + py * sy + px * sx) / side
                        t = min(max(along, 0.0), 1.0)
                        squared = (pz - t * sz) ** 2 + (py - t * sy) ** 2 + (px - t * sx) ** 2
                        if squared < least:
                            least, past = squared, (along - t) ** 2 * side
                    distance = np.sqrt(least)
                    if distance < reach[cell] and found < len(index):
                        index[found], away[found] = (z * shape[1] + y) * shape[2] + x, distance
                        polar[found] = np.sqrt(past / (least + 1e-12))
                        found += 1
                    x += 1 + max(int((distance - reach[cell]) / step[2]), 0)
        starts[cell + 1] = found
