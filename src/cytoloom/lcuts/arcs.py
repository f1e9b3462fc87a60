"""A cell's axis as a gentle arc through points, and arcs that would be the same cell."""

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array

ARC_POINTS = 9
_MOST_BEND = 0.1  # The most curvature, in inverse radii.
_SHARED = 0.3  # An arc with this much of its length beside better ones is no cell.


def fit_arc(points: Array, radius: float, trim: float = 0.0) -> tuple[Array, float]:
    """Points along the best parabola, less `trim` at each end; and the greatest distance from it."""
    centre = points.mean(axis=0)
    offset = points - centre
    along = offset @ np.linalg.eigh(offset.T @ offset)[1][:, 2]
    basis = np.vander(along, 3)
    # A short run is held straight.
    prior = np.diag([len(points) * radius**4 / 2, 1e-9, 1e-9])
    terms = np.linalg.solve(basis.T @ basis + prior, basis.T @ offset)
    terms[0] *= min(1, _MOST_BEND / 2 / radius / (np.linalg.norm(terms[0]) + 1e-12))
    terms[2] = -terms[0] * basis[:, 0].mean()
    stray = np.sqrt(((offset - basis @ terms) ** 2).sum(axis=1).max())
    low, high = along.min(), along.max()
    trim = min(trim, (high - low) / 2)
    return centre + np.vander(np.linspace(low + trim, high - trim, ARC_POINTS), 3) @ terms, float(stray)


def chords(arcs: Array) -> Array:
    return np.linalg.norm(arcs[:, -1] - arcs[:, 0], axis=1)


def distinct(arcs: Array, merit: Array, distance: float) -> Array:
    """The arcs of some merit, the best first, without those that run within `distance` of better ones."""
    arcs = arcs[np.argsort(-merit, kind="stable")[: np.count_nonzero(merit > 0)]]
    taken = np.zeros(arcs.shape[:2], bool)
    for row, around in enumerate(KDTree(arcs.reshape(-1, 3)).query_ball_point(arcs, distance)):
        taken[row] = sum(taken.ravel()[points].any() for points in around) < _SHARED * ARC_POINTS
    return arcs[taken[:, 0]]
