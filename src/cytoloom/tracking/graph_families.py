"""Share the later frame's cells among their mothers, once a map carries one frame onto the other."""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array
from cytoloom.registration.cell_graph import CellGraph
from cytoloom.registration.spreading import NO_PAIRS, Matches

_SAMPLES_A_CELL = 80
_MOST_ROUNDS = 40
# The costs are negative log likelihoods, with weights chosen on two of the Willis plants.
_OVERLAP_WEIGHT = 5.0
_FAMILY_WEIGHTS = [3.0, 1.5, 1.2]  # centre, volume, shape
_ENTERING_SHARE = 0.1
_SLIVER = 0.25
_DIVISION, _CUT, _VANISHED = 0.3, 2.0, 8.0


def families(before: CellGraph, after: CellGraph, matches: Matches, known: Array = NO_PAIRS) -> Array:
    """Rows of (mother, descendant).

    A cell starts with the mother that overlaps it most. Cells then change mothers while that brings
    each family's centre, volume and shape nearer to its mother's.
    """
    landed = matches.transform(before.moments.centre)
    jacobian = np.stack(
        [matches.transform(before.moments.centre + step) - landed for step in np.eye(3)], axis=2
    )
    mother, daughter, share = _overlaps(before, after, landed, jacobian)
    # Each cell may also have come from outside the field: its mother is then one past the last.
    mother = np.r_[mother, np.full(len(after), len(before))]
    daughter = np.r_[daughter, np.arange(len(after))]
    cost = -_OVERLAP_WEIGHT * np.log(np.r_[share, np.full(len(after), _ENTERING_SHARE)] + 0.02)
    free = ~np.isin(daughter, known[:, 1])
    mother, daughter = np.r_[mother[free], known[:, 0]], np.r_[daughter[free], known[:, 1]]
    cost = np.r_[cost[free], np.zeros(len(known))]
    order = np.lexsort((cost, daughter))
    chosen = order[np.unique(daughter[order], return_index=True)[1]]

    parts = _parts(after, daughter, np.vstack([landed, landed[:1]])[mother])
    expected = _expect(before, matches, jacobian, _summed(parts, mother, chosen, len(before)))
    for _ in range(_MOST_ROUNDS):
        sums = _summed(parts, mother, chosen, len(before))
        now = expected.misfit(np.arange(len(sums)), sums)
        old = chosen[daughter]
        leaving = expected.misfit(mother[chosen], sums[mother[chosen]] - parts[chosen]) - now[mother[chosen]]
        change = (
            cost - cost[old] + leaving[daughter] + expected.misfit(mother, sums[mother] + parts) - now[mother]
        )
        moves = np.flatnonzero((change < -1e-6) & (old != np.arange(len(old))))
        if not len(moves):
            break
        busy: set[int] = set()
        for move in moves[np.argsort(change[moves])]:
            touched = {mother[move], mother[old[move]], -1 - daughter[move]} - {len(before)}
            if not touched & busy:
                busy |= touched
                chosen[daughter[move]] = move
    pairs = np.stack([mother[chosen], daughter[chosen]], axis=1)
    return _without_slivers(after, pairs[pairs[:, 0] < len(before)])


def _without_slivers(after: CellGraph, pairs: Array) -> Array:
    """A sliver at the field's edge is seldom a daughter: mostly, it was too thin to see a frame earlier."""
    mother, daughter = pairs.T
    volume = after.moments.volume[daughter]
    largest = np.zeros(mother.max(initial=0) + 1)
    np.maximum.at(largest, mother, volume)
    return pairs[~after.cut[daughter] | (volume > _SLIVER * largest[mother])]


def _overlaps(
    before: CellGraph, after: CellGraph, landed: Array, jacobian: Array
) -> tuple[Array, Array, Array]:
    """Mothers, later cells, and how much of the smaller of the two they share, from a grid of samples."""
    axes = 2 if before.is_slice else 3
    step = np.maximum(
        np.rint(before.spacing / _SAMPLES_A_CELL ** (1 / axes) / np.array(before.voxel)), 1
    ).astype(int)
    grid = before.rows[:: step[0], :: step[1], :: step[2]]
    mother = grid[grid > 0].astype(np.intp) - 1
    offset = np.argwhere(grid) * step * before.voxel - before.moments.centre[mother]
    # Its centre too, or a small cell could slip through the grid.
    mother, offset = np.r_[mother, np.arange(len(before))], np.vstack([offset, 0 * landed])
    daughter = after.row_at(landed[mother] + np.einsum("nij,nj->ni", jacobian[mother], offset))
    samples = np.bincount(mother, minlength=len(before))
    keys, count = np.unique((mother * len(after) + daughter)[daughter >= 0], return_counts=True)
    mother, daughter = np.divmod(keys, len(after))
    of_mother = count / samples[mother]
    grown = before.moments.volume * np.abs(np.linalg.det(jacobian))
    of_daughter = of_mother * grown[mother] / after.moments.volume[daughter]
    return mother, daughter, np.maximum(np.minimum(of_daughter, 1), 0.5 * of_mother)


def _parts(after: CellGraph, daughter: Array, origin: Array) -> Array:
    """What a cell adds to a family: 1, whether it is cut, and its moments about where the mother landed."""
    volume, offset = after.moments.volume[daughter, None], after.moments.centre[daughter] - origin
    second = after.moments.covariance[daughter] + offset[:, :, None] * offset[:, None]
    return np.hstack(
        [volume**0, after.cut[daughter, None], volume, volume * offset, volume * second.reshape(-1, 9)]
    )


def _summed(parts: Array, mother: Array, chosen: Array, mothers: int) -> Array:
    sums = np.zeros((mothers + 1, parts.shape[1]))
    np.add.at(sums, mother[chosen], parts[chosen])
    return sums


@dataclass(frozen=True)
class _Expected:
    """Each mother as she should appear, and the usual squared errors of centre, volume and shape."""

    log_volume: Array
    covariance: Array
    whole: Array
    in_view: Array
    usual: Array

    def errors(self, mother: Array, sums: Array) -> Array:
        volume = np.maximum(sums[:, 2:3], 1e-9)
        offset = sums[:, 3:6] / volume
        shape = (sums[:, 6:] / volume).reshape(-1, 3, 3) - offset[:, :, None] * offset[:, None]
        size = np.trace(self.covariance[mother], axis1=1, axis2=2)
        shape = ((shape - self.covariance[mother]) ** 2).sum(axis=(1, 2)) / size**2
        return np.stack(
            [(offset**2).sum(axis=1), (np.log(volume[:, 0]) - self.log_volume[mother]) ** 2, shape], 1
        )

    def misfit(self, mother: Array, sums: Array) -> Array:
        """The negative log likelihood of each family, with long tails for the segmentation's mistakes."""
        real = mother < len(self.whole)
        mother = mother * real
        cost = np.log1p(self.errors(mother, sums) / (3 * self.usual)) @ _FAMILY_WEIGHTS
        cost = np.where(self.whole[mother] & (sums[:, 1] < 0.5), cost, np.minimum(cost, _CUT))
        cost += _DIVISION * (sums[:, 0] - 1)
        return real * np.where(sums[:, 0] > 0.5, cost, np.where(self.in_view[mother], _VANISHED, _CUT))


def _expect(before: CellGraph, matches: Matches, jacobian: Array, sums: Array) -> _Expected:
    sums, weight = sums[:-1], matches.fit * (sums[:-1, 0] > 0)
    growth = np.log(np.maximum(sums[:, 2], 1e-9) / before.moments.volume)
    overall = np.average(growth, weights=weight + 1e-12)
    log_volume = np.log(before.moments.volume) + overall + 0.8 * before.around(growth - overall, weight)
    covariance = jacobian @ before.moments.covariance @ jacobian.mT
    expected = _Expected(log_volume, covariance, ~before.cut, matches.tried, np.ones(3))
    judged = np.flatnonzero(weight > 0.05)
    floor = [(0.04 * before.spacing) ** 2, 0.04**2, 0.04**2]
    usual = np.median(expected.errors(judged, sums[judged]), axis=0) if len(judged) else floor
    return _Expected(log_volume, covariance, ~before.cut, matches.tried, np.maximum(usual, floor))
