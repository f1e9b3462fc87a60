"""Choose links and divisions jointly, so that no cell takes part in two of them.

A hypothesis is a row of `members` (n, 3): the cells that it uses, numbered across both frames, with -1 for
none. Its `odds` are the log of its likelihood over that of leaving those cells unexplained.
"""

import numba
import numpy as np

from cytoloom.frames import Array

_SETTLED = 1e-5


def beliefs(members: Array, odds: Array, sweeps: int = 40) -> Array:
    """The probability of each hypothesis, by belief propagation."""
    return _propagate(members, np.exp(np.clip(odds, -30, 30)), members.max(initial=0) + 1, sweeps)


def choose(members: Array, odds: Array, belief: Array) -> Array:
    """The rows of the most likely set of hypotheses. Only the contested ones go to the integer solver."""
    rows = np.flatnonzero((belief > 1e-3) & (odds > 0))
    used = members[rows] >= 0
    claims = np.bincount(members[rows][used], minlength=1)
    contested = (used & (claims[members[rows]] > 1)).any(axis=1)
    if not contested.any():
        return rows
    return np.r_[rows[~contested], rows[contested][_pack(members[rows[contested]], odds[rows[contested]])]]


def _pack(members: Array, odds: Array) -> Array:
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_array

    hypothesis, place = np.nonzero(members >= 0)
    cell = np.unique(members[hypothesis, place], return_inverse=True)[1]
    once = LinearConstraint(csr_array((np.ones(len(cell)), (cell, hypothesis))), ub=1)
    # A limit on nodes, unlike one on time, gives the same answer on every machine.
    best = milp(-odds, integrality=1, bounds=Bounds(0, 1), constraints=once, options={"node_limit": 100})
    return best.x > 0.5


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _propagate(members: Array, weight: Array, cells: int, sweeps: int) -> Array:
    claim = np.zeros(members.shape)
    total = np.zeros(cells)
    belief = np.zeros(len(members))
    free = np.ones(3)
    for _ in range(sweeps):
        change = 0.0
        for row in range(len(members)):
            odds = weight[row]
            for place in range(3):
                if members[row, place] >= 0:
                    free[place] = 1 + max(total[members[row, place]] - claim[row, place], 0.0)
                    odds /= free[place]
            for place in range(3):
                if members[row, place] >= 0:
                    total[members[row, place]] += odds * free[place] - claim[row, place]
                    claim[row, place] = odds * free[place]
            change = max(change, abs(odds / (1 + odds) - belief[row]))
            belief[row] = odds / (1 + odds)
        if change < _SETTLED:
            break
    return belief
