"""How high the relief stands on the border between each two regions."""

from dataclasses import dataclass

import numba
import numpy as np

from cytoloom.frames import Array


@dataclass(frozen=True)
class Ridges:
    """A row for each pair of touching regions: its lowest pass, its mean height and its voxel faces."""

    pairs: Array
    lowest: Array
    mean: Array
    faces: Array

    def regrouped(self, group: Array) -> Ridges:
        """The borders that are left once each region has joined its `group`."""
        pairs = np.sort(group[self.pairs], axis=1).astype(np.int64)
        kept = pairs[:, 0] != pairs[:, 1]
        keys, row = np.unique(pairs[kept] @ [len(group), 1], return_inverse=True)
        lowest = np.full(len(keys), np.inf, np.float32)
        np.minimum.at(lowest, row, self.lowest[kept])
        total, faces = (np.bincount(row, values[kept]) for values in (self.mean * self.faces, self.faces))
        return Ridges(np.stack(np.divmod(keys, len(group)), axis=1), lowest, total / faces, faces)


def ridges(regions: Array, height: Array) -> Ridges:
    """Survey the borders of regions numbered from 0."""
    count = int(regions.max()) + 1
    room = 10 * count
    while not len(sums := _sum_faces(regions, height, count, room)):
        room *= 4
    sums = sums[1:][np.argsort(sums[1:, 0].astype(np.int64) * count + sums[1:, 1].astype(np.int64))]
    pairs, (lowest, total, faces) = sums[:, :2].astype(np.int64), sums[:, 2:].T
    return Ridges(pairs, lowest.astype(np.float32), total / faces, faces.copy())


@numba.njit(cache=True, nogil=True)
def joined(pairs: Array, count: int) -> Array:
    """The group of each of `count` regions once `pairs` are joined. Region 0 stays in group 0."""
    lower = np.arange(count)
    for row in range(len(pairs)):
        a, b = root(lower, pairs[row, 0]), root(lower, pairs[row, 1])
        lower[max(a, b)] = min(a, b)
    group, groups = np.empty(count, np.int32), 0
    for region in range(count):
        group[region] = groups if lower[region] == region else group[lower[region]]
        groups += lower[region] == region
    return group


@numba.njit(cache=True, nogil=True, forceinline=True)
def root(parent: Array, member: int) -> int:
    """The head of a member's set, in a forest that this also flattens."""
    while parent[member] != member:
        parent[member] = parent[parent[member]]
        member = parent[member]
    return member


@numba.njit(cache=True, nogil=True)
def _sum_faces(regions: Array, height: Array, count: int, room: int) -> Array:
    """From row 1: two regions, their lowest pass, total height and faces. Empty if `room` runs out."""
    sums = np.empty((room, 5))
    # Each region's borders form a list, with the latest used in front. Row 0 ends it.
    front, behind, other = np.zeros(count, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    depth, rows, columns = regions.shape
    found = 1
    for z in range(depth):
        for y in range(rows):
            for k, j, step in ((z, y, 1), (z, y + 1, 0), (z + 1, y, 0)):
                if k == depth or j == rows:
                    continue
                here, there = regions[z, y], regions[k, j, step:]
                for x in range(columns - step):
                    if here[x] == there[x]:
                        continue
                    low, high = min(here[x], there[x]), max(here[x], there[x])
                    before, row = 0, front[high]
                    while row and other[row] != low:
                        before, row = row, behind[row]
                    if not row:
                        if found == room:
                            return sums[:0]
                        row, found = found, found + 1
                        other[row], sums[row, 0], sums[row, 1] = low, low, high
                        sums[row, 2], sums[row, 3], sums[row, 4] = np.inf, 0, 0
                    elif before:
                        behind[before] = behind[row]
                    if row != front[high]:
                        behind[row], front[high] = front[high], row
                    top = max(height[z, y, x], height[k, j, x + step])
                    sums[row, 2] = min(sums[row, 2], top)
                    sums[row, 3] += top
                    sums[row, 4] += 1
    return sums[:found]
