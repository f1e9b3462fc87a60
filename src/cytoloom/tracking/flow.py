"""The smooth motion of a colony or tissue between two frames, learnt from the cells that are linked."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array

_NEIGHBOURS = 16


@dataclass(frozen=True)
class Neighbourhoods:
    """For each of some points, its nearest cells and their kernel weights."""

    rows: Array
    kernel: Array

    def mean(self, values: Array, weight: Array, doubt: float) -> Array:
        """The weighted mean of `values` (cells, k) around each point; `doubt` is a weight given to zero."""
        kernel = self.kernel * weight[self.rows]
        return np.einsum("pn,pnk->pk", kernel, values[self.rows]) / (kernel.sum(1, keepdims=True) + doubt)


def neighbourhoods(cells: Array, points: Array | None = None, count: int = _NEIGHBOURS) -> Neighbourhoods:
    """The cells around `points`, or each cell's neighbours. The kernel follows their spacing."""
    own = points is None
    ranks = list(range(1 + own, min(count + own, len(cells)) + 1))
    if not ranks:
        size = (len(cells if points is None else points), 0)
        return Neighbourhoods(np.zeros(size, int), np.zeros(size))
    distance, rows = KDTree(cells).query(cells if points is None else points, ranks)
    return Neighbourhoods(rows, np.exp(-3 * (distance / np.maximum(distance[:, -1:], 1e-9)) ** 2))


def fit_affine(origin: Array, target: Array, weight: Array) -> tuple[Array, Array]:
    """`matrix` and `shift` with origin @ matrix + shift near target. With little evidence it only shifts."""
    total = weight.sum() + 1e-9
    middle, moved = weight @ origin / total, weight @ (target - origin) / total
    spread = origin - middle
    weighted = spread.T * weight
    strain = np.linalg.solve(weighted @ spread + 4 * np.eye(3), weighted @ (target - origin - moved))
    return np.eye(3) + strain, moved - middle @ strain


class Flow:
    """An affine map, plus what the nearest linked cells did beyond it. Needs at least one cell."""

    def __init__(self, origin: Array, target: Array) -> None:
        self.matrix, self._shift = fit_affine(origin, target, np.ones(len(origin)))
        self._origin = origin
        self._rest = target - origin @ self.matrix - self._shift

    def __call__(self, points: Array) -> Array:
        local = neighbourhoods(self._origin, points).mean(self._rest, np.ones(len(self._rest)), 0.5)
        return points @ self.matrix + self._shift + local
