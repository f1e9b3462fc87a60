"""Recursive normalised cuts (Wang 2021, 3.4.7). The nodes may be points, segments or anything else."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from cytoloom.frames import Array

_LARGEST_DENSE = 400


def recursive_cuts(weights: csr_array, is_whole: Callable[[Array], bool]) -> Array:
    """The group of each node. Connected nodes are cut in two until `is_whole(nodes)` accepts them.

    `weights` is symmetric, and stores only the edges that exist.
    """
    group = np.zeros(weights.shape[0], np.int64)
    groups = 0
    pending = members(connected_components(weights, directed=False)[1])
    while pending:
        nodes = pending.pop()
        if len(nodes) == 1 or is_whole(nodes):
            group[nodes] = groups
            groups += 1
            continue
        for side in _bipartition(weights[nodes][:, nodes]):
            pending += _components(weights, nodes[side])
    return group


def symmetric(pairs: Array, weight: Array, nodes: int) -> csr_array:
    """The matrix of a graph whose edges (n, 2) are each listed once."""
    return csr_array((np.tile(weight, 2), (pairs.T.ravel(), pairs.T[::-1].ravel())), shape=(nodes, nodes))


def members(group: Array, groups: int = 0) -> list[Array]:
    """The indices in each of the groups 0, 1, ..., of which there are at least `groups`."""
    return (
        np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group, minlength=groups))[:-1])
        if len(group)
        else []
    )


def _components(weights: csr_array, nodes: Array) -> list[Array]:
    if len(nodes) == 1:
        return [nodes]
    return [
        nodes[rows] for rows in members(connected_components(weights[nodes][:, nodes], directed=False)[1])
    ]


def _bipartition(weights: csr_array) -> list[Array]:
    """Order the nodes by the second eigenvector, and cut where the normalised cut (eq. 3.10) is least."""
    count = weights.shape[0]
    degree = weights.sum(axis=1)
    scale = degree**-0.5
    if count <= _LARGEST_DENSE:
        vector = eigh(weights.toarray() * np.outer(scale, scale), subset_by_index=[count - 2, count - 2])[1]
    else:
        normalised = diags_array(scale) @ weights @ diags_array(scale)
        vector = eigsh(normalised, 2, sigma=1.0001, v0=np.linspace(1, 2, count))[1]
    order = np.argsort(vector[:, 0] * scale, kind="stable")
    rank = np.argsort(order)
    edges = weights.tocoo()
    cut = np.cumsum(
        np.bincount(rank[edges.row], edges.data * np.sign(rank[edges.col] - rank[edges.row]), count)
    )
    left, right = np.cumsum(degree[order])[:-1], np.cumsum(degree[order][::-1])[-2::-1]
    return np.split(order, [int(np.argmin(cut[:-1] * (1 / left + 1 / right))) + 1])
