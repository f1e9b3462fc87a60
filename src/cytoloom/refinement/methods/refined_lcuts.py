"""Refined LCuts (Wang 2021, 3.3): drop clutter, and split clumps along their medial axes. It joins nothing.

Every object is examined, not only the large ones, as two young cells are no larger than an old one. Her
gap test is a test for a neck in the inscribed spheres. Voxels go to the nearest axis rather than being
redrawn as spherocylinders, so the mask keeps its outline.
"""

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import moments
from cytoloom.lcuts.arcs import chords, distinct
from cytoloom.lcuts.collinearity import directions
from cytoloom.lcuts.graph_cuts import symmetric
from cytoloom.lcuts.linear_clusters import neighbours, rod_axes
from cytoloom.lcuts.medial_axis import depth_map, nearest_node, ridge, thin_out
from cytoloom.refinement.clutter import least_volume, noise, specks
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.survey import survey

# Lengths are in cell radii.
_THINNEST, _THICKEST = 0.6, 1.6
_SMOOTHING = 0.25
_CLOSEST = 1.5
_NECK = 0.85  # of the depth on both sides


def mend(
    labels: Array, voxel: Voxel, settings: RefineSettings, image: Array | None, confidence: Array | None
) -> tuple[Array, dict[str, float], list[str]]:
    """The largest part of a split object keeps its label."""
    cells = moments(labels, voxel)
    if not len(cells.label):
        return labels, {}, []
    radius = survey(labels, cells, voxel, settings.cell_width, vetted=False).radius
    min_volume = settings.min_volume
    if min_volume is None:
        min_volume = least_volume(radius, labels.shape, voxel)
    doubted = np.ones(len(cells.label), bool)
    if confidence is not None:
        doubted = confidence[cells.label] < settings.trusted_confidence
    dropped = specks(cells, labels.shape, min_volume) & (doubted | (settings.min_volume is not None))
    if image is not None:
        dropped |= noise(labels, cells, image, np.flatnonzero(doubted), settings.max_variation)

    mended, unused = labels.copy(), int(cells.label[-1]) + 1
    for row in np.flatnonzero(doubted | dropped).tolist():
        box = cells.box(row, margin=2)
        mask = labels[box] == cells.label[row]
        if dropped[row]:
            mended[box][mask] = 0
        elif len(axes := _axes(mask, voxel, radius)) > 1:
            part = _nearest_axis(mask, voxel, axes)
            names = np.append(cells.label[row], unused + np.arange(part.max()))
            mended[box][mask] = names[np.argsort(np.argsort(-np.bincount(part), kind="stable"))][part]
            unused += part.max()
    return mended, {"refine.cell_width": 2 * radius, "refine.min_volume": min_volume}, []


def _axes(mask: Array, voxel: Voxel, radius: float) -> Array:
    """The cells' axes, from the centres of inscribed spheres that are about as wide as one cell."""
    depth = depth_map(mask, voxel)
    index = ridge(depth, voxel, _THINNEST * radius)
    depth = ndimage.gaussian_filter(depth, _SMOOTHING * radius / np.array(voxel))
    index = index[depth[tuple(index.T)] < _THICKEST * radius]
    points = index[thin_out(index * voxel, depth[tuple(index.T)], radius / 2)] * np.array(voxel)

    def height(places: Array) -> Array:
        return ndimage.map_coordinates(depth, np.moveaxis(places / voxel, -1, 0), order=1, mode="nearest")

    step = max(voxel[len(mask) == 1 :])
    pairs = neighbours(points, radius, step)
    direction = directions(points, symmetric(pairs, np.ones(len(pairs)), len(points)))
    axes = rod_axes(points, direction, height, radius, _NECK, step)
    return distinct(axes, height(axes).mean(axis=1) * (chords(axes) + radius), _CLOSEST * radius)


def _nearest_axis(mask: Array, voxel: Voxel, axes: Array) -> Array:
    """For each voxel in C order, the axis that it is nearest to, counted from 0 without gaps."""
    nodes = np.concatenate([axes, (axes[:, 1:] + axes[:, :-1]) / 2], axis=1)
    nearest = nearest_node(nodes.reshape(-1, 3), np.argwhere(mask) * np.array(voxel)) // nodes.shape[1]
    return np.unique(nearest, return_inverse=True)[1]
