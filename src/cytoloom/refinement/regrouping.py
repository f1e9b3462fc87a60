"""Gather the shards of a shattered mask into rods.

A watershed on a mottled image leaves several ragged segments a cell, and no surface worth fitting. As in
Wang (2021, 3.4), they are then grouped by contact, collinearity and size. A recursive cut cannot be undone,
so the groups are annealed instead.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.geometry.capsules import capsules
from cytoloom.geometry.contacts import contacts
from cytoloom.geometry.moments import Moments, moments
from cytoloom.lcuts.graph_cuts import symmetric
from cytoloom.refinement.annealing import anneal
from cytoloom.refinement.survey import Norm

_STUBBY = 2.2  # length over width
_WIDE_CONTACT = 0.9  # cross-sections
_SUSPECT_SHARE = 0.75  # of the volume
_AXIS_POINTS = 9
_REDRAWS = 2


def is_shattered(labels: Array, cells: Moments, suspect: Array, norm: Norm, least: float) -> bool:
    """Whether nearly all is suspect, and a `least` share is stubby and has a contact with no neck."""
    share, shape = cells.volume / cells.volume.sum(), capsules(cells.covariance)
    stubby = suspect & (shape.length < _STUBBY * shape.width)
    if share[suspect].sum() < _SUSPECT_SHARE or share[stubby].sum() < least:
        return False
    widest = _contact_graph(labels, cells, norm).max(axis=1).toarray()
    return bool(share[stubby & (widest > _WIDE_CONTACT)].sum() >= least)


def regroup(labels: Array, norm: Norm) -> None:
    """Relabel in place. Each rod takes the label of its largest shard."""
    shards = moments(labels, norm.voxel)
    graph = _contact_graph(labels, shards, norm)
    group = anneal(_integrals(shards, norm.radius), graph.indptr, graph.indices, graph.data)
    name, order = np.zeros(len(group), labels.dtype), shards.volume.argsort()
    name[group[order]] = shards.label[order]
    for plane in labels:
        plane[plane > 0] = name[group[np.searchsorted(shards.label, plane[plane > 0])]]
    for _ in range(_REDRAWS):
        _redraw(labels, moments(labels, norm.voxel), norm)


def _contact_graph(labels: Array, cells: Moments, norm: Norm) -> csr_array:
    pairs, area = contacts(labels, norm.voxel)
    inner = pairs[:, 0] > 0
    rows = np.searchsorted(cells.label, pairs[inner])
    return symmetric(rows, area[inner] / (np.pi * norm.radius**2), len(cells.label))


def _integrals(shards: Moments, radius: float) -> Array:
    centre = shards.centre / radius
    second = shards.covariance / radius**2 + centre[:, :, None] * centre[:, None]
    means = np.c_[np.ones(len(centre)), centre, second[:, *np.triu_indices(3)]]
    return means * shards.volume[:, None] / (np.pi * radius**3)


def _redraw(labels: Array, cells: Moments, norm: Norm) -> None:
    """Give each voxel to the nearest axis, as a shard often straddles two cells."""
    shape = capsules(cells.covariance)
    along = np.linspace(-0.5, 0.5, _AXIS_POINTS) * (shape.length - shape.width).clip(0)[:, None]
    tree = KDTree((cells.centre[:, None] + along[..., None] * shape.axis[:, None]).reshape(-1, 3))
    for z, plane in enumerate(labels):
        places = np.insert(np.argwhere(plane), 0, z, axis=1) * norm.voxel
        plane[plane > 0] = cells.label[tree.query(places)[1] // _AXIS_POINTS]
