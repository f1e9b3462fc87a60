"""The drift of a growing colony, from its labels."""

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array, LabelFrame
from cytoloom.geometry.capsules import capsules
from cytoloom.geometry.moments import Moments, moments
from cytoloom.registration.settings import RegisterSettings
from cytoloom.registration.transform import Transform

# Expansion smears the votes of a large colony, so only the cells nearest its middle vote.
_VOTERS = 150
_CANDIDATES = 3000
_VOTES_A_CELL = 40


def describe(frame: LabelFrame) -> Moments:
    return moments(frame.labels, frame.voxel)


def align(earlier: Moments, later: Moments, settings: RegisterSettings, known: Array | None) -> Transform:
    """A pure shift. With no cells in one frame there is nothing to align, and nothing to link wrongly."""
    return Transform(shift=drift(earlier, later))


def drift(earlier: Moments, later: Moments) -> Array:
    """The shift, in micrometres, of the middle of the colony.

    Each cell votes for the shifts that would put it on a later cell of its orientation and size. Unlike the
    colony's centre of mass, the peak of the votes stays put when cells enter, leave or grow on one side.
    """
    if len(earlier.label) == 0 or len(later.label) == 0:
        return np.zeros(3)
    middle = np.median(earlier.centre, axis=0)
    voters, candidates = (
        _nearest(earlier.centre, middle, _VOTERS),
        _nearest(later.centre, middle, _CANDIDATES),
    )
    first, second = capsules(earlier.covariance[voters]), capsules(later.covariance[candidates])
    width = float(np.median(first.width))

    elongated = np.clip(first.length / first.width - 1.2, 0, 1)[:, None]
    turn = elongated * (1 - (first.axis @ second.axis.T) ** 2)
    growth = np.log(later.volume[candidates] / earlier.volume[voters, None])
    # A daughter has half the volume, and lies a quarter of a length away: she still counts, but less.
    likeness = np.exp(-turn / 0.08) * (np.exp(-((growth - 0.13) ** 2) / 0.06) + 0.05) + 1e-6
    likeness /= likeness.sum(axis=1, keepdims=True)
    count = min(_VOTES_A_CELL, len(candidates))
    best = np.argpartition(-likeness, count - 1, axis=1)[:, :count]
    votes = (later.centre[candidates[best]] - earlier.centre[voters, None]).reshape(-1, 3)
    weight = np.take_along_axis(likeness, best, axis=1).ravel()

    # Look-alike cells give no peak of their own: for them, also try no shift and that of the centre of mass.
    mass = [np.average(cells.centre, axis=0, weights=cells.volume) for cells in (earlier, later)]
    guesses = np.vstack([np.zeros(3), mass[1] - mass[0], _peaks(votes, weight, width)])
    starts = [
        start
        for row, start in enumerate(guesses)
        if (abs(guesses[:row] - start).max(axis=1) > width / 2).all()
    ]
    tree = KDTree(later.centre[candidates])
    return max(
        (_climb(start, earlier.centre[voters], tree, likeness, width) for start in starts),
        key=lambda top: top[0],
    )[1]


def _nearest(centres: Array, point: Array, count: int) -> Array:
    return np.argsort(((centres - point) ** 2).sum(axis=1), kind="stable")[:count]


def _peaks(votes: Array, weight: Array, width: float) -> Array:
    """The middles of the three fullest cubes, each two widths a side, that start at whole widths."""
    corners = np.floor(votes / width).astype(np.int64) - np.indices((2, 2, 2)).reshape(3, 8, 1).transpose(
        1, 2, 0
    )
    low = corners.min(axis=(0, 1))
    shape = tuple(corners.max(axis=(0, 1)) - low + 1)
    cubes, row = np.unique(
        np.ravel_multi_index(tuple((corners - low).reshape(-1, 3).T), shape), return_inverse=True
    )
    fullest = np.argsort(-np.bincount(row, np.tile(weight, 8)), kind="stable")[:3]
    return (np.transpose(np.unravel_index(cubes[fullest], shape)) + low + 1) * width


def _climb(shift: Array, centres: Array, later: KDTree, likeness: Array, width: float) -> tuple[float, Array]:
    """Mean shift to the nearest peak of the votes. Returns its height and place."""
    near = later.query(centres + shift, list(range(1, min(later.n, 10) + 1)))[1]
    votes = (later.data[near] - centres[:, None]).reshape(-1, 3)
    weight = np.take_along_axis(likeness, near, axis=1).ravel()
    for reach in (1, 0.8, 0.6, 0.5, 0.5, 0.5, 0.5):
        pull = weight * np.exp(-((votes - shift) ** 2).sum(axis=1) / (2 * (reach * width) ** 2))
        shift = shift + pull @ (votes - shift) / (pull.sum() + 1e-30)
    return float(pull.sum()), shift
