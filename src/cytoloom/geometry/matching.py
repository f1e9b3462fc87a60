"""The best one-to-one choice among candidate pairs."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from cytoloom.frames import Array


def best_matching(pairs: Array, gain: Array) -> Array:
    """Which of the distinct `pairs` (n, 2) give the greatest total gain, using no label twice."""
    if len(pairs) == 0:
        return np.zeros(0, bool)
    row, column = (np.unique(side, return_inverse=True)[1] for side in pairs.T)
    rows, columns = row.max() + 1, column.max() + 1
    # Each row has a spare column of its own, so that it may stay single. Costs must not be zero.
    single = max(gain.max(), 0) + 1
    spare = np.arange(rows)
    cost = csr_array(
        (np.r_[single - gain, np.full(rows, single)], (np.r_[row, spare], np.r_[column, columns + spare]))
    )
    return min_weight_full_bipartite_matching(cost)[1][row] == column
