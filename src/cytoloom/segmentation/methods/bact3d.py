"""Segment a biofilm whose cells lie in layers with Bact-3D, which needs no network (Wang 2021, 2.2).

Each layer has a slice where its cells stand apart. Seeds come from the Hessian there, and level sets grow
them. Unlike hers, the contours grow in all slices at once, and each cell is then redrawn as a rod, since
the blur along z hides where one layer ends. A filled seed too wide for one cell is parted by LCuts.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.signal import find_peaks
from scipy.spatial import KDTree
from skimage.morphology import local_maxima, reconstruction
from skimage.segmentation import watershed

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import moments
from cytoloom.lcuts.arcs import ARC_POINTS, fit_arc
from cytoloom.lcuts.graph_cuts import members
from cytoloom.segmentation.methods import lcuts
from cytoloom.segmentation.result import Segmentation
from cytoloom.segmentation.ridges.cells import cells_around_axes
from cytoloom.segmentation.ridges.relief import FAINTEST_CORE, Relief
from cytoloom.segmentation.ridges.survey import IN_PLANE
from cytoloom.segmentation.ridges.vetting import merit
from cytoloom.segmentation.settings import SegmentSettings

_CLEAR_CORE = 0.8
_NECK = 0.65  # Seeds part where the core dips to this share of the lower one's peak.
# Lengths are in cell widths.
_SLAB, _NEAREST_LAYERS, _TRIM = 0.2, 0.6, 0.25
_WIDEST_SEED = 0.6  # from its arc
_WIDEST_BREAK, _STRAIGHT = 0.9, 0.15
_EVEN = 0.88  # of the core's median along a cell
_LAYERED = 0.7
_NO_LAYERS = "The cells do not lie in layers, as Bact-3D needs. Use segment.method=unet or lcuts."


def segment(image: Array, voxel: Voxel, settings: SegmentSettings) -> Segmentation:
    return cells_around_axes(image, voxel, settings, find_axes)


def find_axes(relief: Relief) -> tuple[Array, list[str]]:
    """The axes of the seeds in every layer, and a flag if much lies between the layers."""
    count, slices = _cells_a_slice(relief), relief.width / relief.voxel[0]
    layers = find_peaks(np.pad(count, 1), distance=max(_NEAREST_LAYERS * slices, 1))[0] - 1
    axes = [axis for z in layers for axis in _seed_axes(relief, z, round(_SLAB * slices))]
    in_layer = (abs(np.arange(len(count))[:, None] - layers) <= max(slices / 4, 1)).any(axis=1)
    flags = [_NO_LAYERS] if count[in_layer].sum() < _LAYERED * count.sum() else []
    return np.reshape(axes, (-1, ARC_POINTS, 3)), flags


def _cells_a_slice(relief: Relief) -> Array:
    """Wang's count of seeds, weighed by size and clarity, as a plain count is flat within a layer."""
    if not relief.is_hollow:
        return (relief.core - _CLEAR_CORE).clip(0).sum(axis=(1, 2))
    # Gaps make seeds too, and most of all between the layers.
    seeds = moments(ndimage.label(relief.core > _CLEAR_CORE, IN_PLANE)[0], relief.voxel)
    large = seeds.volume > 0.08 * relief.width**2 * relief.voxel[0]
    variance, direction = np.linalg.eigh(seeds.covariance[large, 1:, 1:])
    half = np.sqrt(3 * np.diff(variance)) * np.pad(direction[..., 1], [(0, 0), (1, 0)])
    axes = seeds.centre[large, None] + np.linspace(-0.9, 0.9, ARC_POINTS)[:, None] * half[:, None]
    count = np.bincount(seeds.start[large, 0], merit(axes, relief) * seeds.volume[large], len(relief.core))
    return ndimage.gaussian_filter1d(count, 0.12 * relief.width / relief.voxel[0])


def _seed_axes(relief: Relief, z: int, reach: int) -> list[Array]:
    """An arc through each seed of the layer at slice `z`, at the height where its own core is."""
    slab = relief.core[max(z - reach, 0) : z + reach + 1].clip(0)
    plane = (slab.mean(axis=0) + slab.max(axis=0)) / 2
    peaks = local_maxima(reconstruction(_NECK * plane, plane)) & (plane > FAINTEST_CORE)
    seeds = watershed(-plane, ndimage.label(peaks, np.ones((3, 3)))[0], mask=plane > FAINTEST_CORE)
    y, x = np.nonzero(seeds)
    low = max(z - 2 * reach, 0)
    column = relief.core[low : z + 2 * reach + 1, y, x].clip(1e-3) ** 4
    points = np.c_[low + np.arange(len(column)) @ column / column.sum(axis=0), y, x] * relief.voxel
    axes, fused = [], np.zeros((1, *plane.shape), np.float32)
    for rows in members(seeds[y, x] - 1):
        arc, stray = fit_arc(points[rows], relief.width / 2, _TRIM * relief.width)
        if relief.is_hollow or stray < _WIDEST_SEED * relief.width:
            axes.append(arc)
        else:
            fused[0, y[rows], x[rows]] = 1
    fused = ndimage.maximum_filter(fused, 5) * plane
    parted = lcuts.find_axes(replace(relief, core=fused))
    return [*axes, *_rejoined(list(parted + np.array([z * relief.voxel[0], 0, 0])), relief)]


def _rejoined(axes: list[Array], relief: Relief) -> list[Array]:
    """LCuts also cuts a cell where another touches its side. Unlike between sisters, the core is even."""
    if len(axes) < 2:
        return axes
    ends = np.array(axes)[:, [0, -1]].reshape(-1, 3)
    pairs = KDTree(ends).query_pairs(_WIDEST_BREAK * relief.width, output_type="ndarray")
    pairs = pairs[np.argsort(np.linalg.norm(ends[pairs[:, 0]] - ends[pairs[:, 1]], axis=1), kind="stable")]
    owner = np.arange(len(axes))
    for near in pairs:
        first, second = owner[near // 2]
        if first == second:
            continue
        points = np.vstack([axes[first], axes[second]])
        arc, stray = fit_arc(points, relief.width / 2)
        along = relief.sample(relief.core, np.linspace(arc[1], arc[-2], 25))
        if stray < _STRAIGHT * relief.width and along.min() > _EVEN * np.median(along):
            axes[first], owner[owner == second] = arc, first
    return [axes[row] for row in np.unique(owner)]
