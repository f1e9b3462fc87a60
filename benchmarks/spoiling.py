"""Make the usual errors of a segmenter in a true label image."""

import numpy as np
from scipy import ndimage

from cytoloom.geometry.capsules import capsules
from cytoloom.geometry.contacts import contacts
from cytoloom.geometry.moments import moments


def spoil(truth, voxel, rng, merged=0.25, cut=0.1, bridge=0.0, gap=0.0, slant=0.0):
    """Merge a share of the cells each into a neighbour, and cut another share in two.

    A closing of radius `bridge` um fuses each pair. Cuts are `gap` um wide and up to `slant` degrees off.
    """
    labels, cells = truth.copy(), moments(truth, voxel)
    grown = np.where(truth > 0, truth, ndimage.maximum_filter(truth, 3))
    pairs = contacts(grown, voxel)[0]
    used = set()
    for pair in rng.permutation(np.searchsorted(cells.label, pairs[pairs[:, 0] > 0])):
        if len(used) < 2 * merged * len(cells.label) and used.isdisjoint(pair):
            used.update(pair)
            _fuse(labels, cells, pair, voxel, bridge)
    axes = capsules(cells.covariance)
    for row in rng.permutation(sorted(set(range(len(cells.label))) - used))[: round(cut * len(cells.label))]:
        sideways = np.cross(axes.axis[row], rng.normal(size=3))
        angle = np.radians(rng.uniform(0, slant))
        normal = np.cos(angle) * axes.axis[row] + np.sin(angle) * sideways / np.linalg.norm(sideways)
        place = cells.centre[row] + rng.uniform(-0.15, 0.15) * axes.length[row] * axes.axis[row]
        view = labels[cells.box(row)]
        inside = view == cells.label[row]
        height = ((np.argwhere(inside) + cells.start[row]) * voxel - place) @ normal
        view[inside] = np.select([abs(height) < gap / 2, height > 0], [0, labels.max() + 1], cells.label[row])
    return labels


def roughen(truth, voxel, rng, amount):
    """Warp by a random field of `amount` um, which varies over about half a micrometre."""
    grid = np.indices(truth.shape, np.float32)
    for axis, size in enumerate(voxel):
        field = ndimage.gaussian_filter(rng.standard_normal(truth.shape, np.float32), 0.25 / np.array(voxel))
        grid[axis] += field * (amount / size / field.std())
    return ndimage.map_coordinates(truth, grid, order=0, mode="nearest")


def _fuse(labels, cells, pair, voxel, bridge):
    view = labels[
        tuple(
            map(
                slice,
                np.maximum(cells.start[pair].min(axis=0) - 5, 0),
                cells.stop[pair].max(axis=0) + 5,
                strict=True,
            )
        )
    ]
    both = np.isin(view, cells.label[pair])
    if bridge:
        swollen = ndimage.distance_transform_edt(~both, voxel) <= bridge
        both |= (ndimage.distance_transform_edt(swollen, voxel) > bridge) & (view == 0)
    view[both] = cells.label[pair[0]]
