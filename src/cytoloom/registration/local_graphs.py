"""Seed pairs: cells whose neighbours lie around them in the same pattern (Mkrtchyan 2017, 3.2.2)."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.registration.cell_graph import CellGraph
from cytoloom.registration.patterns import Seed, best_upright, compare, ring_pattern, rotations, tangent_axes
from cytoloom.registration.transform import Transform

# In spacings between neighbours.
_RINGS, _BLUR = np.arange(0.7, 2.8, 0.3), 0.2
_NEIGHBOURS = 60
# A few true pairs are enough, so only some of the earlier frame's cells are looked for.
_QUERIES, _CANDIDATES = 200, 3


def graph_seeds(
    before: CellGraph, after: CellGraph, scale: float, z_stretch: float, on_surface: bool
) -> Iterator[Seed]:
    """Seeds, best first, if the later frame is `scale` times larger and `z_stretch` longer still along z.

    Patterns are read in the plane of the tissue's surface, or else in the plane of the slices.
    """
    stretch = scale * np.array([z_stretch, 1, 1])
    sources, source_axes, known = _local_graphs(before, np.full(3, before.spacing), on_surface, few=True)
    targets, target_axes, seen = _local_graphs(after, stretch * before.spacing, on_surface, few=False)
    if not len(sources) or not len(targets):
        return
    found = []
    for index, likeness in enumerate(compare(known, seen)):
        rows, turns = best_upright(likeness, source_axes[index], target_axes, _CANDIDATES)
        found.append((np.full(len(rows), index), rows, turns, likeness[rows, turns]))
    source, target, turn, likeness = map(np.concatenate, zip(*found, strict=True))
    rotation = rotations(source_axes[source], target_axes[target], turn)
    start, end = before.moments.centre[sources[source]], after.moments.centre[targets[target]]

    agree = _agreement(start / before.spacing, end / stretch / before.spacing, rotation)
    worth = agree @ likeness**2
    while worth.max(initial=0) > 0:
        lead = worth.argmax()
        matrix = stretch[:, None] * rotation[lead]
        yield Seed(
            Transform(matrix, end[lead] - matrix @ start[lead]),
            sources[source[agree[lead]]],
            end[agree[lead]],
        )
        worth[agree[lead]] = 0


def _agreement(start: Array, end: Array, rotation: Array) -> Array:
    """Her test that the pairs' turns agree, extended to shifts: each pair's map must carry the other pair."""
    flat = rotation.reshape(-1, 9)
    a, b = np.nonzero(flat @ flat.T > 1 + 2 * np.cos(np.radians(25)))
    distance = np.linalg.norm(start[b] - start[a], axis=1)
    miss = np.linalg.norm(np.matvec(rotation[a], start[b] - start[a]) - (end[b] - end[a]), axis=1)
    agree = np.zeros((len(start),) * 2, bool)
    agree[a, b] = (miss < 0.3 + 0.15 * distance) & (distance < 6)
    return agree & agree.T


def _local_graphs(cells: CellGraph, unit: Array, on_surface: bool, few: bool) -> tuple[Array, Array, Array]:
    """Rows of the cells to compare, their axes, and the patterns of their neighbours in their own layer."""
    centre = cells.moments.centre / unit
    near = KDTree(centre).query(centre, min(_NEIGHBOURS, len(cells)))[1]
    steps = centre[near] - centre[:, None]
    rows, up = np.arange(len(cells)), np.tile([1.0, 0, 0], (len(cells), 1))
    if on_surface:
        # Neighbours lie to one side of a surface cell. Unlike contact with label 0, this ignores gaps.
        volume = np.minimum(cells.moments.volume, 3 * np.median(cells.moments.volume))
        weight = volume[near] * np.exp(-0.5 * (steps**2).sum(axis=2))
        inward = np.vecmat(weight, steps) / weight.sum(axis=1)[:, None]
        depth = np.linalg.norm(inward, axis=1)
        rows, up = np.flatnonzero((depth > 0.25) & ~cells.cut), -inward / depth.clip(1e-9)[:, None]
    if few:
        rows = rows[:: len(rows) // _QUERIES + 1]
    axes = tangent_axes(up[rows])
    local = steps[rows, 1:] @ axes.mT
    in_layer = np.exp(-0.5 * (local[..., 0] / (0.3 + 0.1 * np.linalg.norm(local[..., 1:], axis=2))) ** 2)
    # The lowest orders tell of the surface's slope and bend, not of the cells.
    return rows, axes, ring_pattern(local[..., 1:], in_layer, _RINGS, _BLUR, lowest=3)
