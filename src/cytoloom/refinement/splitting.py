"""Split a clump into cells: m-LCuts on its medial axis proposes pieces, and their surfaces confirm them."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.lcuts.collinearity import directions, in_line, similarity
from cytoloom.lcuts.graph_cuts import members, recursive_cuts, symmetric
from cytoloom.lcuts.medial_axis import depth_map, nearest_node, ridge, thin_out
from cytoloom.refinement.rejoining import evidence_for_cut, rejoin
from cytoloom.refinement.survey import Norm
from cytoloom.refinement.tubes import fit_tube

# Lengths are in cell radii. Wang's sigma_D of 2 voxels is half a radius.
_SIGMA_D = 0.5
_NODE_SPACING = 0.5
_LONGEST_EDGE = 1.3
_NECK = 0.85
_PLAIN_JOIN = 0.3  # Evidence for a cut, where 1 is enough.


def split(mask: Array, faces: Array, norm: Norm) -> Array:
    """The cell, from 0, of each voxel of `mask` in C order. `faces` is its surface, from its corner."""
    nodes, piece = _collinear_pieces(mask, norm)
    if len(nodes) == 0:
        return np.zeros(np.count_nonzero(mask), np.int32)
    nearest, part = _nearest_nodes(nodes, faces, mask, norm)

    def surfaces(group: Array) -> list[Array]:
        return [faces[rows] for rows in members(group[nearest], group.max() + 1)]

    def rejoined(group: Array, norm: Norm, enough: float) -> Array:
        sides, parts = surfaces(group), [set(part[rows].tolist()) for rows in members(group)]
        return rejoin(sides, parts, _neighbouring_pieces(nodes, group, sides, norm), norm, enough)[group]

    if norm.small_cell is None:
        # The plainest joins show how large the cells are, and that settles the doubtful ones.
        piece = rejoined(piece, norm, _PLAIN_JOIN)
        norm = norm.sized(surfaces(piece))
    cell = rejoined(piece, norm, 1)
    axes = _part_fused([nodes[rows] for rows in members(cell)], surfaces(cell), norm)
    nodes, cell = np.concatenate(axes), np.repeat(np.arange(len(axes)), [len(axis) for axis in axes])
    if cell.max() == 0:
        return np.zeros(np.count_nonzero(mask), np.int32)
    slabs = range(0, len(mask), max(1, (1 << 20) // mask[0].size))
    points = ((np.argwhere(mask[z : z + slabs.step]) + np.array([z, 0, 0])) * norm.voxel for z in slabs)
    return np.concatenate([cell[nearest_node(nodes, slab)].astype(np.int32) for slab in points])


def _collinear_pieces(mask: Array, norm: Norm) -> tuple[Array, Array]:
    """Nodes on the medial axis, cut into straight runs with no neck."""
    radius = norm.radius
    depth = depth_map(mask, norm.voxel)
    index = ridge(depth, norm.voxel, 0.5 * radius)
    index = index[thin_out(index * norm.voxel, depth[tuple(index.T)], _NODE_SPACING * radius)]
    nodes, own = index * norm.voxel, depth[tuple(index.T)]

    # A node much shallower than those around it lies where two cells touch.
    pairs = KDTree(nodes).query_pairs(
        max(_LONGEST_EDGE * norm.reach * radius, 1.5 * max(norm.voxel)), output_type="ndarray"
    )
    around = own.copy()
    np.maximum.at(around, pairs.ravel(), own[pairs[:, ::-1].ravel()])
    deep = own >= _NECK * around - 0.25 * min(norm.voxel)
    middle = depth[tuple((index[pairs].sum(axis=1) // 2).T)]
    pairs = pairs[
        deep[pairs].all(axis=1) & (middle >= _NECK * own[pairs].min(axis=1) - 0.5 * min(norm.voxel))
    ]
    nodes, pairs = nodes[deep], (np.cumsum(deep) - 1)[pairs]

    direction = directions(nodes, symmetric(pairs, np.ones(len(pairs)), len(nodes)))
    first, second = pairs.T
    weight = similarity(
        nodes[second] - nodes[first], direction[first], direction[second], _SIGMA_D * radius, radius
    )

    def is_straight(rows: Array) -> bool:
        points = nodes[rows] - nodes[rows].mean(axis=0)
        across = points @ np.linalg.eigh(points.T @ points)[1][:, :2]
        return bool((across**2).sum(axis=1).max() < (0.7 * radius) ** 2)

    return nodes, recursive_cuts(symmetric(pairs, weight + 1e-6, len(nodes)), is_straight)


def _nearest_nodes(nodes: Array, faces: Array, mask: Array, norm: Norm) -> tuple[Array, Array]:
    """Each face's node, if possible in the same connected part of the object, and each node's part."""
    nearest = nearest_node(nodes, faces[:, :3])
    parts, count = ndimage.label(mask)
    node_part = parts[tuple(np.rint(nodes / norm.voxel).astype(int).T)]
    if count > 1:
        place = faces[:, :3] / np.array(norm.voxel, np.float32)
        part = np.maximum(*(parts[tuple(np.rint(place + side).astype(np.int32).T)] for side in (-0.25, 0.25)))
        stray = np.flatnonzero(part != node_part[nearest])
        near = KDTree(nodes).query(faces[stray, :3], list(range(1, min(len(nodes), 8) + 1)))[1]
        nearest[stray] = near[np.arange(len(stray)), (node_part[near] == part[stray, None]).argmax(axis=1)]
    return nearest, node_part


def _neighbouring_pieces(nodes: Array, piece: Array, sides: list[Array], norm: Norm) -> Array:
    """Pairs that could be one cell: near each other, and in line unless one is too small to stand alone."""
    near = KDTree(nodes).query_pairs(3.2 * norm.radius + max(norm.voxel), output_type="ndarray")
    pairs = np.unique(np.sort(piece[near]), axis=0)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    ends = np.array([_ends(nodes[rows]) for rows in members(piece)])
    small = np.array([side[:, 3].sum() < norm.least_area for side in sides])
    return pairs[small[pairs].any(axis=1) | in_line(ends[pairs[:, 0]], ends[pairs[:, 1]], norm.radius)]


def _ends(run: Array) -> Array:
    first = run[((run - run[0]) ** 2).sum(axis=1).argmax()]
    return np.array([first, run[((run - first) ** 2).sum(axis=1).argmax()]])


def _part_fused(axes: list[Array], sides: list[Array], norm: Norm) -> list[Array]:
    """Closely fused cells mislead the medial axis: try two tubes on a small clump, and on each part."""
    if 2 < len(axes) < 6 and (pair := _two_axes(np.concatenate(sides), norm, 1.3)):
        return pair
    return [axis for own, side in zip(axes, sides, strict=True) for axis in _two_axes(side, norm, 2) or [own]]


def _two_axes(faces: Array, norm: Norm, tolerance: float) -> list[Array]:
    """The axes of two cells that explain the surface, within `tolerance` times the usual roughness."""
    if faces[:, 3].sum() < 1.4 * norm.sphere_area(norm.radius):
        return []
    one = fit_tube(faces)
    if norm.blemish(faces, one) < 0.1:
        return []
    _, wide, long = ((faces[:, :3] - one.origin) @ one.basis).T
    best, axes = 1.0, []
    for side in (long > 0, wide > 0, wide * long > 0, long > long[one.residual.argmin()]):
        for _ in range(3):
            if min(side.sum(), (~side).sum()) < 10:
                break
            tubes = fit_tube(faces[side]), fit_tube(faces[~side])
            lines = [tube.axis(12) for tube in tubes]
            side = nearest_node(np.concatenate(lines), faces[:, :3]) < 12
        else:
            usual = all(
                0.8 < tube.radius / norm.radius < 1.3 and tube.roughness < tolerance * norm.roughness
                for tube in tubes
            )
            if usual and (evidence := evidence_for_cut(faces[side], faces[~side], norm)) > best:
                best, axes = evidence, lines
    return axes
