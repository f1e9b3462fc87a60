"""Segment walled tissue by a watershed that sets its own smoothing and h (Mkrtchyan 2017, 2.2)."""

from dataclasses import dataclass, replace

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.segmentation.result import Segmentation
from cytoloom.segmentation.watershed.basins import flood
from cytoloom.segmentation.watershed.regions import Regions, find_outside, join_fragments, survey
from cytoloom.segmentation.watershed.relief import Relief, blur, enlarge, relief, suited_smoothing
from cytoloom.segmentation.watershed.settings import WatershedSettings
from cytoloom.segmentation.watershed.threshold import Hierarchy, Threshold, choose_threshold, hierarchy

# Suits the 6 um cells of a meristem; other tissues are smoothed in proportion to their cells.
_SMOOTHING_UM = 0.45
_CLEAN = 0.005
# The borders of basins in pure noise rise by less than the noise; the dimmest usable walls by four times it.
_LEAST_RISE = 1.5
_LEAST_CLOSURE = 0.2
_SPREAD_OF_NOISE = 0.7
_OPEN_WALLS = "Most cells have no closed wall and are unreliable. Check that the channel shows the walls."
_NO_WALLS = "No cell walls were found, so this frame has no cells. Check that the channel shows the walls."


@dataclass(frozen=True)
class _Trial:
    smoothing_um: float
    land: Relief
    tree: Hierarchy
    threshold: Threshold


def segment(image: Array, voxel: Voxel, settings: WatershedSettings) -> Segmentation:
    """Label the cells between bright walls, in a stack or a single slice. The outside is 0."""
    trial = _best_trial(image, voxel, settings)
    land, tree, h = trial.land, trial.tree, trial.threshold.h
    estimates = {"h": round(h, 4), "smoothing_um": round(float(trial.smoothing_um), 3)}
    estimates = {
        f"segment.{key}": value for key, value in estimates.items() if getattr(settings, key) is None
    }

    seeds = tree.floors[tree.depth >= h]
    labels = np.zeros(land.height.shape, np.int32)
    labels.flat[seeds] = np.arange(1, len(seeds) + 1)
    regions = survey(flood(land.height, labels), land.height)
    outside = find_outside(labels, regions, land, trial.threshold.cell_voxels)
    cell, regions = join_fragments(regions, outside, trial.threshold.cell_voxels)
    rise = (regions.rim() - regions.level)[1:]
    if not len(rise) or np.median(rise) <= _LEAST_RISE * land.noise:
        return Segmentation(np.zeros(image.shape, np.int32), np.zeros(1), None, {}, [_NO_WALLS])
    closure = _closure(regions)
    # Basins in a mottled haze are half closed too, but far less alike than cells.
    least = _LEAST_CLOSURE * (2 if trial.threshold.spread > _SPREAD_OF_NOISE else 1)
    flags = [_OPEN_WALLS] if np.median(closure[1:]) < least else []
    labels = _sharpen(cell.astype(np.int32)[labels] + 1, image, voxel, trial)
    labels -= 1
    # Real walls are uneven, and sound cells seldom close by half. So the least closure maps to about 0.5.
    confidence = 1 - (1 - closure) ** 3
    return Segmentation(labels, confidence, None, estimates, flags)


def _best_trial(image: Array, voxel: Voxel, settings: WatershedSettings) -> _Trial:
    """Find the cells' size on ever coarser grids, which cost little, then smooth to suit it."""

    def attempt(smoothing: float, h: float | None = None) -> _Trial:
        land = relief(image, voxel, smoothing)
        tree = hierarchy(land.height)
        return _Trial(smoothing, land, tree, choose_threshold(tree, land, h))

    if settings.smoothing_um:
        return attempt(settings.smoothing_um, settings.h)
    first = best = attempt(max(_SMOOTHING_UM, 1.2 * max(voxel[1:])))
    field = min(np.multiply(image.shape[1:], voxel[1:]))
    for smoothing in first.smoothing_um * np.array([2.5, 6]):
        if field > 50 * smoothing:
            best = min(best, attempt(smoothing), key=lambda trial: trial.threshold.spread)
    suited = suited_smoothing(best.threshold.cell_voxels * np.prod(best.land.binning), voxel, image.shape)
    # An image that is clean already needs less, and then shows thinner cells.
    suited = max(suited * np.clip(np.cbrt(first.land.noise / _CLEAN), 0.5, 1), *voxel[1:])
    if not 0.7 < suited / first.smoothing_um < 1.4:
        return attempt(suited, settings.h)
    return (
        replace(first, threshold=choose_threshold(first.tree, first.land, settings.h))
        if settings.h
        else first
    )


def _closure(regions: Regions) -> Array:
    """From 0 to 1, how well each region's weakest wall compares with its mean wall."""
    borders = regions.borders
    weakest = np.full(len(regions.size), np.inf)
    np.minimum.at(weakest, borders.pairs.ravel(), np.repeat(borders.lowest, 2))
    return np.clip((weakest - regions.floor) / np.maximum(regions.rim() - regions.floor, 1e-9), 0, 1)


def _sharpen(labels: Array, image: Array, voxel: Voxel, trial: _Trial) -> Array:
    """Carry labels to the image's grid. There, each slice's borders may move by half a coarse voxel."""
    binning = trial.land.binning
    labels = enlarge(labels, binning, image.shape)
    if max(binning[1:]) == 1:
        return labels
    sigma = 0.7 * trial.smoothing_um / np.array(voxel)
    for z in range(len(labels)):
        plane = labels[z : z + 1]
        cores = plane.copy()
        for axis in (1, 2):
            region, core = plane.swapaxes(0, axis), cores.swapaxes(0, axis)
            for reach in range(1, binning[axis] // 2 + 1):
                inner = region[reach:] == region[:-reach]
                core[reach:] *= inner
                core[:-reach] *= inner
        # A cell that is all border in this slice stays as it is.
        thin = np.bincount(cores.ravel(), minlength=plane.max() + 1) == 0
        np.copyto(cores, plane, where=thin[plane])
        plane[:] = flood(blur(image[z : z + 1], sigma), cores)
    return labels
