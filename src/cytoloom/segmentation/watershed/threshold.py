"""The watershed at every h at once, and the h that makes the cells most alike (Mkrtchyan 2017, 2.2)."""

from dataclasses import dataclass

import numba
import numpy as np

from cytoloom.frames import Array
from cytoloom.segmentation.watershed.basins import drain
from cytoloom.segmentation.watershed.relief import Relief
from cytoloom.segmentation.watershed.ridges import joined, ridges, root

_THRESHOLDS = 0.05 * 1.2 ** np.arange(20)
# Below this many times the noise, h parts noise from noise, and those basins are more alike than mixed cells.
_NOISE_MARGIN = 4.5
# The lowest h whose spread is this near the least is taken: a fragment is mended more easily than a merger.
_TOLERANCE = 1.15


@dataclass(frozen=True)
class Hierarchy:
    """The basin of each minimum. At an h above its `depth`, a basin spills into its `outlet`."""

    basins: Array
    floors: Array
    depth: Array
    outlet: Array

    def groups(self, h: float) -> Array:
        """The cell of each basin after the h-minima transform."""
        shallow = np.flatnonzero(self.depth < h)
        return joined(np.stack([shallow, self.outlet[shallow]], axis=1), len(self.depth))


@dataclass(frozen=True)
class Threshold:
    """An h, how unlike its cells are, and the typical cell's size in voxels."""

    h: float
    spread: float
    cell_voxels: float


def hierarchy(height: Array) -> Hierarchy:
    basins, floors = drain(height)
    passes = ridges(basins, height)
    order = np.argsort(passes.lowest, kind="stable")
    return Hierarchy(
        basins, floors, *_spill(passes.pairs[order], passes.lowest[order], height.ravel()[floors])
    )


def choose_threshold(tree: Hierarchy, land: Relief, h: float | None = None) -> Threshold:
    """Minimise the spread of log volumes, weighted by volume so that slivers at the edges count little."""
    size = np.bincount(tree.basins.ravel())
    bright = np.bincount(tree.basins[land.bright], minlength=len(size))
    tried = []
    for level in [h] if h else np.unique(np.maximum(_THRESHOLDS, _NOISE_MARGIN * land.noise)):
        group = tree.groups(level)
        volume, weight = np.bincount(group, size), np.bincount(group, bright)
        # The outside reaches into the bright part, but lies mostly beyond it.
        weight *= weight / volume >= min(0.5, (weight / volume).max())
        weight /= weight.sum()
        typical = weight @ np.log(volume)
        # A handful of cells can be alike by chance.
        spread = np.sqrt(weight @ (np.log(volume) - typical) ** 2) + 2 * np.sqrt(weight @ weight)
        tried.append(Threshold(float(level), spread, float(np.exp(typical))))
    least = min(threshold.spread for threshold in tried)
    return next(threshold for threshold in tried if threshold.spread <= _TOLERANCE * least)


@numba.njit(cache=True, nogil=True)
def _spill(pairs: Array, passes: Array, floor: Array) -> tuple[Array, Array]:
    """Raise the water pass by pass. Where two lakes meet, the one with the higher floor ends."""
    lake = np.arange(len(floor))
    outlet = np.arange(len(floor))
    depth = np.full(len(floor), np.inf)
    for row in range(len(passes)):
        a, b = pairs[row, 0], pairs[row, 1]
        p, q = root(lake, a), root(lake, b)
        if p != q:
            if floor[p] < floor[q]:
                p, q, b = q, p, a
            lake[p], outlet[p], depth[p] = q, b, passes[row] - floor[p]
    return depth, outlet
