"""Seed pairs over a long gap. Most cells have divided, but their old walls still stand among the new."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.geometry.contacts import contacts
from cytoloom.geometry.directions import unit
from cytoloom.registration.cell_graph import OuterLayer
from cytoloom.registration.patterns import (
    TURNS,
    Seed,
    best_upright,
    compare,
    ring_pattern,
    rotations,
    tangent_axes,
)
from cytoloom.registration.transform import Transform

_SCALES = np.array([1.4, 1.65, 1.95])
# In spacings between neighbours. Wider rings would be bent out of shape by uneven growth.
_RINGS, _BLUR = np.arange(0.3, 1, 0.14), 0.11
_PATCHES, _CANDIDATES, _VOTERS = 10, 30, 8
_BATCH = 200


def wall_seeds(before: OuterLayer, after: OuterLayer) -> Iterator[Seed]:
    """Seeds, best first, for growth of 1.3 to 2.1 times in length.

    One cell's outline is weak evidence, so each candidate is also scored by how well its neighbours'
    outlines are found where its map puts them.
    """
    rows = np.flatnonzero(~before.cut)
    if len(rows) > _PATCHES * before.neighbours.shape[1]:
        rows = np.intersect1d(rows, before.neighbours[rows[:: len(rows) // _PATCHES]])
    if len(rows) <= _VOTERS:
        return
    early, late = _Walls(before), _Walls(after)
    start, end = before.moments.centre[rows], _possible_families(after)
    start_axes, end_axes = early.axes(start), late.axes(end)
    length = before.spacing * _SCALES[1]
    seen = late.patterns(end, end_axes, length)
    by_scale = [compare(early.patterns(start, start_axes, length / scale), seen) for scale in _SCALES]
    table, found = np.empty((len(start), len(end), TURNS), np.int8), []
    for index, tables in enumerate(map(np.array, zip(*by_scale, strict=True))):
        likeness = tables.max(axis=0)
        table[index] = 16 * likeness.clip(0, 7)
        places, turns = best_upright(likeness, start_axes[index], end_axes, _CANDIDATES)
        scales = _SCALES[tables[:, places, turns].argmax(axis=0)]
        found.append((np.full(len(places), index), places, turns, scales, likeness[places, turns]))
    source, target, turn, scale, likeness = map(np.concatenate, zip(*found, strict=True))
    matrix = scale[:, None, None] * rotations(start_axes[source], end_axes[target], turn)

    voter = KDTree(start).query(start, _VOTERS + 1)[1][source, 1:]
    landed = end[target, None] + (start[voter] - start[source, None]) @ matrix.mT
    distance, place = KDTree(end).query(landed, 7)
    side = np.matvec(end_axes[place, 1:], (start_axes[voter, 1] @ matrix.mT)[:, :, None])
    turned = np.rint(np.arctan2(side[..., 1], side[..., 0]) * TURNS / (2 * np.pi)).astype(int)
    vote = (
        np.max([table[voter[..., None], place, (turned + off) % TURNS] for off in range(-2, 3)], axis=0) / 16
    )
    vote = np.maximum(vote - 0.5 * (distance / (0.4 * before.spacing)) ** 2, 0)
    for best in np.argsort(-(likeness**2) - (vote.max(axis=2) ** 2).sum(axis=1)):
        sure = np.flatnonzero(vote[best].max(axis=1) > 1.5)
        cells = np.append(source[best], voter[best, sure])
        places = np.append(target[best], place[best, sure, vote[best, sure].argmax(axis=1)])
        yield Seed(
            Transform(matrix[best], end[places[0]] - matrix[best] @ start[cells[0]]), rows[cells], end[places]
        )


def _possible_families(cells: OuterLayer) -> Array:
    """The centres of single cells, of touching pairs, and of threes that meet."""
    pairs = contacts(cells.rows, cells.voxel)[0]
    pairs = pairs[pairs[:, 0] > 0] - 1
    touching = csr_array((np.ones(len(pairs)), pairs.T), (len(cells),) * 2)
    pair, third = (touching[pairs[:, 0]] * touching[pairs[:, 1]]).nonzero()
    centre, volume = cells.moments.centre, cells.moments.volume
    groups = (pairs, np.column_stack([pairs[pair], third]))
    return np.vstack(
        [centre, *(np.vecmat(volume[g], centre[g]) / volume[g].sum(axis=1)[:, None] for g in groups)]
    )


class _Walls:
    """The walls between a layer's cells, as weighted points a quarter of a spacing apart."""

    def __init__(self, cells: OuterLayer) -> None:
        self._cells = cells
        faces = []
        for axis in range(3):
            row = cells.rows.swapaxes(0, axis)
            wall = (row[1:] != row[:-1]) & (row[1:] > 0) & (row[:-1] > 0)
            faces.append(np.argwhere(wall.swapaxes(0, axis)) * cells.voxel)
        points = np.vstack([*faces, cells.moments.centre[:1]])
        block = (points * 4 / cells.spacing).astype(int) @ [1 << 40, 1 << 20, 1]
        _, member, self._weight = np.unique(block, return_inverse=True, return_counts=True)
        self._tree = KDTree(np.stack([np.bincount(member, axis) / self._weight for axis in points.T], axis=1))

    def axes(self, points: Array) -> Array:
        cells = self._cells
        distance, near = KDTree(cells.moments.centre).query(points, 10)
        return tangent_axes(unit(np.vecmat(np.exp(-((distance / cells.spacing) ** 2)), cells.facing[near])))

    def patterns(self, points: Array, axes: Array, length: float) -> Array:
        count = min(int(130 * (length / self._cells.spacing) ** 2), 1000, self._tree.n)
        parts = []
        for start in range(0, len(points), _BATCH):
            batch = slice(start, start + _BATCH)
            near = self._tree.query(points[batch], range(1, count + 1))[1]
            steps = (self._tree.data[near] - points[batch, None]) @ axes[batch, 1:].mT / length
            parts.append(ring_pattern(steps, self._weight[near], _RINGS, _BLUR, lowest=1))
        return np.concatenate(parts)
