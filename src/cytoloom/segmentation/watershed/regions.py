"""Tell cells from the outside and from fragments, by the walls around each region."""

from dataclasses import dataclass

import numba
import numpy as np

from cytoloom.frames import Array
from cytoloom.segmentation.watershed.relief import Relief
from cytoloom.segmentation.watershed.ridges import Ridges, joined, ridges

# A region is the outside only if it is this many times the typical cell's size.
_OUTSIDE_CELLS = 6
# A border is no wall if it rises less than this share of the way from a region's floor to its other walls.
_OPEN_TO_OUTSIDE = 0.3


@dataclass(frozen=True)
class Regions:
    """Voxel count, mean height and lowest height by label, and the borders between labels."""

    size: Array
    level: Array
    floor: Array
    borders: Ridges

    def rim(self, used: Array | bool = True) -> Array:
        """The mean height of each region's borders, or of those that are `used`."""
        area = self.total(used)
        return np.where(area > 0, self.total(used * self.borders.mean) / np.maximum(area, 1), self.floor)

    def total(self, value: Array | bool = True) -> Array:
        """The sum of a value of each border over each region's voxel faces."""
        return np.bincount(
            self.borders.pairs.ravel(), np.repeat(self.borders.faces * value, 2), len(self.size)
        )

    def regrouped(self, group: Array) -> Regions:
        size = np.bincount(group, self.size)
        floor = np.full(len(size), self.floor.max())
        np.minimum.at(floor, group, self.floor)
        level = np.bincount(group, self.size * self.level) / np.maximum(size, 1)
        return Regions(size, level, floor, self.borders.regrouped(group))


def survey(labels: Array, height: Array) -> Regions:
    size, total, floor = _sum_regions(labels.ravel(), height.ravel(), int(labels.max()) + 1)
    return Regions(size, total / np.maximum(size, 1), floor, ridges(labels, height))


@numba.njit(cache=True, nogil=True)
def _sum_regions(labels: Array, height: Array, count: int) -> tuple[Array, Array, Array]:
    size, total, floor = np.zeros(count, np.int64), np.zeros(count), np.full(count, height.max())
    for at, label in enumerate(labels):
        size[label] += 1
        total[label] += height[at]
        floor[label] = min(floor[label], height[at])
    return size, total, floor


def on_edge(labels: Array) -> Array:
    """Whether each label touches the edge of the field. A single slice has no top or bottom."""
    touching = np.zeros(labels.max() + 1, bool)
    for axis in np.flatnonzero(np.array(labels.shape) > 1):
        touching[labels.take([0, -1], axis)] = True
    return touching


def find_outside(labels: Array, regions: Regions, land: Relief, cell_voxels: float) -> Array:
    """Whether each label is outside the tissue: large, dark and open to the field's edge, or open to such."""
    borders, count = regions.borders, len(regions.size)
    tissue = land.height[land.bright].mean(dtype=float)
    dark = regions.level[regions.size > 0].min()
    # Noise cuts the outside into pieces, with nothing between them.
    rise = borders.mean - regions.level[borders.pairs].min(axis=1)
    flat = (borders.mean < dark + 0.5 * (tissue - dark)) & (rise < 2 * land.noise + 0.05 * (tissue - dark))
    group = joined(borders.pairs[flat], count)
    whole = regions.regrouped(group)
    large = (whole.size > _OUTSIDE_CELLS * cell_voxels) & (np.bincount(group, on_edge(labels)) > 0)
    outside = (large & (whole.level < dark + 0.4 * (tissue - dark)))[group]
    outside[0] = True
    contrast = np.median((regions.rim() - regions.floor)[~outside]) if not outside.all() else 0
    while True:
        # The glow around the tissue has pockets of its own.
        facing = outside[borders.pairs].any(axis=1)
        outer = regions.rim(facing) - regions.floor
        inner = np.maximum(regions.rim(~facing) - regions.floor, 0.5 * contrast)
        share = regions.total(facing) / np.maximum(regions.total(), 1)
        pockets = ~outside & (share > 0.15) & (outer < (_OPEN_TO_OUTSIDE + 0.5 * share) * inner)
        if not pockets.any():
            return outside
        outside |= pockets


def join_fragments(
    regions: Regions, outside: Array, cell_voxels: float, least_wall: float = 0.0
) -> tuple[Array, Regions]:
    """Join regions with no wall between them. Returns each label's new number, 0 for the outside.

    A wall stands above the cells' insides and has no low pass. Where that is unclear, size decides.
    """
    group = np.cumsum(~outside) * ~outside
    regions = regions.regrouped(group)
    while True:
        borders = regions.borders
        pairs = borders.pairs
        contrast = regions.rim() - regions.floor
        contrast = np.maximum(contrast[pairs].mean(axis=1), 1e-9)
        floor = regions.floor[pairs].max(axis=1)
        rise = (borders.mean - regions.level[pairs].mean(axis=1)) / contrast
        closure = (borders.lowest - floor) / np.maximum(borders.mean - floor, 1e-9)
        wall = rise + 0.15 * (closure - 0.3) + 0.08 * np.log(regions.size[pairs].sum(axis=1) / cell_voxels)
        broad = borders.faces > 0.08 * regions.total()[pairs].min(axis=1)
        rows = np.flatnonzero((wall < least_wall) & broad & (pairs[:, 0] > 0))
        if not len(rows):
            return group, regions
        # Each region joins only across its weakest border, and is then judged afresh.
        weakest = np.full(len(regions.size), np.inf)
        np.minimum.at(weakest, pairs[rows].ravel(), np.repeat(wall[rows], 2))
        step = joined(pairs[rows[(weakest[pairs[rows]] == wall[rows, None]).all(axis=1)]], len(weakest))
        group, regions = step[group], regions.regrouped(step)
