"""LCuts: group points into lines by recursive normalised cuts (Wang 2021, 2.3 and 3.3.1)."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.lcuts.arcs import ARC_POINTS, fit_arc
from cytoloom.lcuts.collinearity import directions, similarity
from cytoloom.lcuts.graph_cuts import members, recursive_cuts, symmetric

# Lengths are in cell radii.
_LONGEST_EDGE = 1.5
_SIGMA_D = 0.8
_STRAY = 0.85  # from a whole cell's arc
_REACH = 1.6  # to each side of a neck
_TRIM = 0.2  # A ridge runs on past the centre of a cap.
_UNBROKEN = 0.8  # The field keeps this share of its height all along an edge.
_LARGEST_WEB = 100  # nodes


def rod_axes(
    points: Array, direction: Array, height: Callable[[Array], Array], radius: float, neck: float, step: float
) -> Array:
    """The axes (n, ARC_POINTS, 3) of the rods whose ridges in some field hold `points`, `step` apart at most.

    `height` gives the field at any places. Rods part where it dips to `neck` times its height on both
    sides. That is Wang's intensity term, but she compares with one level for the image, which cuts dim cells.
    """
    profile = height(
        points[:, None] + np.linspace(-_REACH, _REACH, 13)[:, None] * radius * direction[:, None]
    )
    level = profile[:, 6]
    ratio = level / np.minimum(profile[:, :7].max(axis=1), profile[:, 6:].max(axis=1))
    points, level, ratio = (part[ratio > neck] for part in (points, level, ratio))

    def contrast(first: Array, second: Array) -> Array:
        share = np.array([[0.25], [0.5], [0.75]])
        between = height(points[first, None] * share + points[second, None] * (1 - share)).min(axis=1)
        dip = np.minimum(between / np.minimum(level[first], level[second]), 1)
        both = dip * np.minimum(ratio[first], ratio[second])
        return np.where((dip > _UNBROKEN) & (both > neck), both**8, 0)

    groups = members(linear_clusters(points, radius, contrast, step))
    return np.reshape(
        [fit_arc(points[rows], radius, _TRIM * radius)[0] for rows in groups], (-1, ARC_POINTS, 3)
    )


def linear_clusters(
    points: Array, radius: float, contrast: Callable[[Array, Array], Array] | None = None, step: float = 0
) -> Array:
    """The group, from 0, of each point (n, 3) on the axes of cells of this radius.

    `contrast(first, second)` weighs the edges between those rows, with 0 for none. A group is whole once it
    follows a gentle arc. Wang's length limit is left out: it cuts the longest cells at an arbitrary place.
    """
    pairs = neighbours(points, radius, step)
    weight = np.ones(len(pairs)) if contrast is None else contrast(*pairs.T)
    pairs, weight = pairs[weight > 0], weight[weight > 0]
    direction = directions(points, symmetric(pairs, np.ones(len(pairs)), len(points)))
    first, second = pairs.T
    weight *= similarity(
        points[second] - points[first], direction[first], direction[second], _SIGMA_D * radius, radius
    )

    def is_whole(rows: Array) -> bool:
        return fit_arc(points[rows], radius)[1] < _STRAY * radius

    kept = _untangled(pairs, weight, len(points))
    group = recursive_cuts(symmetric(pairs[kept], weight[kept] + 1e-6, len(points)), is_whole)
    return _rejoined(group, pairs, weight, is_whole)


def neighbours(points: Array, radius: float, step: float) -> Array:
    """The graph's edges (n, 2). They are long enough to cross from plane to plane."""
    return KDTree(points).query_pairs(max(_LONGEST_EDGE * radius, 1.25 * step), output_type="ndarray")


def _untangled(pairs: Array, weight: Array, nodes: int) -> Array:
    """Rows of the edges left once large webs have lost their weakest. Cutting a web whole takes minutes."""
    kept = np.argsort(weight, kind="stable")
    while True:
        part = connected_components(symmetric(pairs[kept], np.ones(len(kept)), nodes), directed=False)[1]
        tangled = np.flatnonzero(np.bincount(part)[part[pairs[kept, 0]]] > _LARGEST_WEB)
        if not len(tangled):
            return kept
        kept = np.delete(kept, tangled[: len(tangled) // 6 + 1])


def _rejoined(group: Array, pairs: Array, weight: Array, is_whole: Callable[[Array], bool]) -> Array:
    """Normalised cuts favour equal halves, and may cut a cell on the way. Undo that, strongest bond first."""
    cut = group[pairs[:, 0]] != group[pairs[:, 1]]
    sides, first, row = np.unique(np.sort(group[pairs[cut]]), axis=0, return_index=True, return_inverse=True)
    nodes = members(group)
    for pair in pairs[cut][first][np.argsort(-np.bincount(row, weight[cut], len(sides)))]:
        one, other = group[pair]
        if one != other and is_whole(both := np.append(nodes[one], nodes[other])):
            nodes[one], group[both] = both, one
    return np.unique(group, return_inverse=True)[1]
