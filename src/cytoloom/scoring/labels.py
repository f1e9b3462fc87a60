"""How well a segmentation agrees with the truth, by the measures of Wang (2021)."""

import numpy as np
from scipy.spatial import KDTree

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.geometry.matching import best_matching
from cytoloom.geometry.moments import Moments, moments
from cytoloom.geometry.overlaps import overlaps


def score_labels(truth: Array, found: Array, voxel: Voxel, iou: float = 0.5) -> dict[str, float]:
    """Compare two label images on one grid. A mean over no matches is NaN.

    `f1` is Wang's cell counting accuracy (CA) and `jaccard` is TP / (TP + FP + FN), over cells that match at
    `iou`. `sga` and `sbf1` are the mean Dice and boundary F1 of those matches (section 3.5.2). `centre_f1`
    and `centre_error_um` come from a Hungarian matching of centres within half a true cell's width.

    >>> cells = np.array([[[1, 1, 0, 2, 2]]])
    >>> score_labels(cells, cells, (0.1, 0.1, 0.1))["f1"]
    1.0
    """
    pairs, overlap = match_cells(truth, found, iou)
    true_cells, found_cells = moments(truth, voxel), moments(found, voxel)
    counts = len(true_cells.label), len(found_cells.label)
    distances = _centre_distances(true_cells, found_cells)
    return {
        "true_cells": counts[0],
        "found_cells": counts[1],
        "matched": len(pairs),
        **detection_scores(len(pairs), *counts),
        "jaccard": _share(len(pairs), sum(counts) - len(pairs)),
        "voxel_jaccard": _share(np.logical_and(truth, found).sum(), np.logical_or(truth, found).sum()),
        "sga": _mean(2 * overlap / (1 + overlap)),
        "sbf1": _mean(_boundary_f1(truth, found, pairs, voxel)),
        "centre_f1": detection_scores(len(distances), *counts)["f1"],
        "centre_error_um": _mean(distances),
    }


def f1(truth: Array, found: Array, iou: float = 0.5) -> float:
    """F1 over cells alone, which is much quicker than all the scores."""
    pairs, overlap = _overlap_fractions(truth, found)
    true_cells, found_cells = (np.count_nonzero(np.unique(side)) for side in pairs.T)
    return detection_scores(len(_choose(pairs, overlap, iou)[0]), int(true_cells), int(found_cells))["f1"]


def match_cells(truth: Array, found: Array, iou: float = 0.5) -> tuple[Array, Array]:
    """One-to-one pairs (true label, found label) that overlap by at least `iou`, and their IoU."""
    return _choose(*_overlap_fractions(truth, found), iou)


def detection_scores(right: int, true: int, found: int) -> dict[str, float]:
    """Precision, recall and F1. Finding nothing where there is nothing scores 1."""
    return {
        "precision": _share(right, found),
        "recall": _share(right, true),
        "f1": _share(2 * right, true + found),
    }


def _overlap_fractions(truth: Array, found: Array) -> tuple[Array, Array]:
    if truth.shape != found.shape:
        raise InputError(
            f"the truth has shape {truth.shape} and the labels {found.shape}: score images on the same grid"
        )
    pairs, shared = overlaps(truth, found)
    rows = (np.unique(side, return_inverse=True)[1] for side in pairs.T)
    return pairs, shared / (sum(np.bincount(row, shared)[row] for row in rows) - shared)


def _choose(pairs: Array, overlap: Array, iou: float) -> tuple[Array, Array]:
    enough = (overlap >= iou) & pairs.all(axis=1)
    pairs, overlap = pairs[enough], overlap[enough]
    # The number of matches comes first; overlap only breaks ties.
    chosen = best_matching(pairs, len(pairs) + overlap)
    return pairs[chosen], overlap[chosen]


def _centre_distances(truth: Moments, found: Moments) -> Array:
    if len(truth.label) == 0:
        return np.zeros(0)
    reach = 2 * np.sqrt(np.median(np.linalg.eigvalsh(truth.covariance)[:, 0]))
    near = KDTree(truth.centre).sparse_distance_matrix(KDTree(found.centre), reach, output_type="ndarray")
    return near["v"][best_matching(np.c_[near["i"], near["j"]], len(near) * reach - near["v"])]


def _boundary_f1(truth: Array, found: Array, pairs: Array, voxel: Voxel) -> Array:
    """For each match, the F1 of boundary voxels within a voxel's diagonal of the other's boundary."""
    tolerance = 1.001 * float(np.linalg.norm(voxel))
    sides = [_boundary(labels, names, voxel) for labels, names in zip((truth, found), pairs.T, strict=True)]
    # A fourth coordinate keeps the matches apart, so that one tree serves them all.
    points = [np.c_[position, 2 * tolerance * match] for position, match in sides]
    shares = []
    for (_, match), own, other in zip(sides, points, points[::-1], strict=True):
        near = np.isfinite(KDTree(other).query(own, distance_upper_bound=tolerance)[0])
        shares.append(np.bincount(match, near) / np.bincount(match))
    return 2 * shares[0] * shares[1] / np.maximum(shares[0] + shares[1], 1e-12)


def _boundary(labels: Array, names: Array, voxel: Voxel) -> tuple[Array, Array]:
    """The named cells' outer voxels: their positions, and the index in `names` of their cell."""
    padded = np.pad(labels, 1)
    outer = np.zeros(labels.shape, bool)
    for axis in range(3):
        for step in (-1, 1):
            outer |= labels != np.roll(padded, step, axis)[1:-1, 1:-1, 1:-1]
    outer &= np.isin(labels, names)
    order = np.argsort(names)
    return np.argwhere(outer) * voxel, order[np.searchsorted(names[order], labels[outer])]


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 1.0


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else float("nan")
