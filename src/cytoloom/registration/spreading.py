"""Grow correspondences outward from seed pairs (Mkrtchyan 2017, 2.3), refitting the map as they spread.

The map is a Bayesian regression, so it knows where it can be trusted. Each round matches the cells within
that region, and their matches widen it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.registration.cell_graph import CellGraph
from cytoloom.registration.transform import Transform, bumps

# Lengths are in spacings between neighbours.
_SCATTER = 0.12  # of a well-matched centre
_TRUSTED = 0.45  # the map's own uncertainty, below which a cell is matched
_BEND, _REACH = 0.3, 1.9  # height and width of the smooth map's bumps
_STRETCH = np.array([0.25, 0.1, 0.1])  # how far the linear part may stray, for steps along z, y and x
_VOLUME_SCATTER = 0.2
_MOST_KNOTS = 400
_MOST_ROUNDS, _PATIENCE = 60, 3
# Mean fits, from 0 to 1: the neighbours' fit at which a match counts in full, and what a wrong map reaches
# in a large tissue, or beyond that in a small one.
_AGREEMENT = 0.25
_CHANCE, _LUCK = 0.17, 1.1
# Growth in length beyond which most cells have divided.
LONG_GAP = 1.3
NO_PAIRS = np.zeros((0, 2), np.int64)


@dataclass(frozen=True)
class Matches:
    """A map, and for each earlier cell its descendants' centre and how well they fit it, from 0 to 1.

    `tried` marks the cells that the map reaches and that should have been found in the later frame.
    `support` is the mean fit around each cell: a match that its neighbours do not bear out is likely chance.
    """

    transform: Transform
    target: Array
    fit: Array
    tried: Array
    support: Array

    @property
    def weight(self) -> Array:
        return self.fit * np.minimum(self.support / _AGREEMENT, 1) ** 2

    @property
    def quality(self) -> float:
        return float(self.fit[self.tried].sum() / (self.tried.sum() + 5))

    @property
    def beyond_chance(self) -> bool:
        """Whether more cells fit than a wrong map could be bent to fit."""
        # The more cells divide, the more ways there are to make up a family.
        chance = _CHANCE * max(self.transform.lateral_stretch, 1) ** 0.7
        return self.quality > chance + _LUCK / np.sqrt(self.tried.sum() + 5)

    @property
    def convincing(self) -> bool:
        """Whether no other seed need be tried."""
        return self.beyond_chance and self.quality > (0.45 if self.is_long_gap else 0.35)

    @property
    def is_long_gap(self) -> bool:
        return self.transform.lateral_stretch > LONG_GAP


def family_centres(before: CellGraph, after: CellGraph, pairs: Array) -> tuple[Array, Array]:
    """The centre and volume of each earlier cell's descendants, given (row before, row after) pairs."""
    mother, daughter = pairs.T
    volume = after.moments.volume[daughter]
    total = np.bincount(mother, volume, len(before))
    sums = [np.bincount(mother, volume * axis, len(before)) for axis in after.moments.centre[daughter].T]
    return np.stack(sums, axis=1) / np.maximum(total, 1e-30)[:, None], total


def vouched_weight(before: CellGraph, known: Array) -> Array:
    """The least weight of a mother that the user named. It is modest, as some daughters may be left out."""
    return 0.3 * np.isin(np.arange(len(before)), known[:, 0])


def match(
    before: CellGraph,
    after: CellGraph,
    transform: Transform,
    landed: Array,
    known: Array,
    reached: Array | bool = True,
) -> Matches:
    """Give each later cell to the earlier cell that has `landed` nearest, and judge the families."""
    spacing = before.spacing * transform.lateral_stretch
    distance, mother = KDTree(landed).query(after.moments.centre, distance_upper_bound=0.8 * spacing)
    mother[known[:, 1]], distance[known[:, 1]] = known[:, 0], 0
    daughter = np.flatnonzero(np.isfinite(distance))
    target, volume = family_centres(before, after, np.stack([mother[daughter], daughter], axis=1))
    near = np.exp(-0.25 * ((target - landed) ** 2).sum(axis=1) / (_SCATTER * spacing) ** 2)
    near *= (volume > 0) & reached
    growth = np.log(np.maximum(volume, 1e-9) / before.moments.volume)
    growth -= np.average(growth, weights=near + 1e-12)
    growth -= 0.7 * before.around(growth.clip(-0.7, 0.7), near)
    fit = near * np.exp(-0.5 * (growth / _VOLUME_SCATTER) ** 2)
    row = after.row_at(landed)
    tried = reached & (row >= 0) & ~(before.cut | after.cut[row])
    return Matches(transform, target, fit, tried, before.around(fit, tried | (fit > 0.1)))


def spread(
    before: CellGraph,
    after: CellGraph,
    start: Transform,
    target: Array,
    weight: Array,
    smooth: bool,
    known: Array = NO_PAIRS,
    rounds: int = _MOST_ROUNDS,
) -> Matches:
    """Refine the affine part of `start` from a weighted `target` for each earlier cell, and match outward."""
    centre = before.moments.centre
    spacing = before.spacing * start.lateral_stretch
    middle = np.average(centre, axis=0, weights=weight + 1e-9)
    knots, reach = _knots(before) if smooth else (np.empty((0, 3)), 1.0)
    basis = np.hstack([np.ones((len(centre), 1)), centre - middle, bumps(centre, knots, reach)])
    prior = np.r_[spacing, _STRETCH, np.full(len(knots), _BEND * spacing)] ** -2.0
    base = centre @ start.matrix.T + start.shift
    vouched = vouched_weight(before, known)
    progress: list[float] = []
    for _ in range(rounds):
        weight = np.maximum(weight, vouched)
        used = weight > 0.01
        weighted = basis[used].T * weight[used] / (_SCATTER * spacing) ** 2
        factor = linalg.cholesky(weighted @ basis[used] + np.diag(prior), lower=True)
        terms = linalg.cho_solve((factor, True), weighted @ (target - base)[used])
        doubt = np.linalg.norm(linalg.solve_triangular(factor, basis.T, lower=True), axis=0)
        linear = terms[1:4].T
        transform = Transform(
            start.matrix + linear, start.shift + terms[0] - linear @ middle, knots, terms[4:], reach
        )
        # Each cell lands where the other matches put it, so that a wrong one cannot vouch for itself.
        landed = base + basis @ terms
        own = np.minimum(weight * used * (doubt / (_SCATTER * spacing)) ** 2, 0.9)
        landed -= (target - landed) * (own / (1 - own))[:, None]
        matches = match(before, after, transform, landed, known, doubt < _TRUSTED * spacing)
        target, weight = matches.target, matches.weight
        progress.append(weight.sum())
        if len(progress) > _PATIENCE and progress[-1] < 1.02 * progress[-1 - _PATIENCE]:
            break
    return matches


def _knots(cells: CellGraph) -> tuple[Array, float]:
    """Cell centres spread evenly through the tissue, by taking the farthest each time, and their reach."""
    centre = cells.moments.centre
    chosen: list[np.intp] = []
    distance = np.full(len(centre), np.inf)
    while distance.max() > 0.8 * _REACH * cells.spacing and len(chosen) < _MOST_KNOTS:
        chosen.append(distance.argmax())
        distance = np.minimum(distance, np.linalg.norm(centre - centre[chosen[-1]], axis=1))
    return centre[chosen], max(_REACH * cells.spacing, distance.max() / 0.8)
