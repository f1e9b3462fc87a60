"""The grouping of touching segments that looks most like rods, by simulated annealing.

Lengths are in cell radii, areas in cross-sections, and volumes in cylinders one radius long.
"""

import numba
import numpy as np

from cytoloom.frames import Array

_SWEEPS = 300
_FIRST_HEAT = 0.8
# The costs were fitted to watersheds of simulated biofilms, with seeds from 100 up.
_CELL, _WIDE, _HOLLOW, _LONG, _SHORT, _CONTACT = 1.7, 0.075, 0.32, 0.019, 0.068, 0.66
_LONGEST, _SHORTEST, _NECK = 14.4, 6.2, 1.25


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def anneal(sums: Array, first_edge: Array, neighbour: Array, contact: Array) -> Array:
    """The group of each segment. The last three arguments are the rows of a sparse matrix of contact areas.

    `sums` has each segment's integrals of 1, z, y, x, zz, zy, zx, yy, yx and xx, which add up in a group.
    """
    np.random.seed(0)  # noqa: NPY002 (Numba's own generator, not NumPy's)
    count = len(sums)
    group, totals, sizes = np.arange(count), sums.copy(), np.ones(count, np.int64)
    cost = np.array([_cost(shard, shard, 0) for shard in sums])
    unused, spare = np.empty(count, np.int64), 0
    for sweep in range(_SWEEPS):
        heat = _FIRST_HEAT * max(1 - 1.05 * sweep / _SWEEPS, 0)
        for row in range(count):
            # Offer the segment to a neighbour's group, or to an empty one.
            old, edges = group[row], range(first_edge[row], first_edge[row + 1])
            pick = np.random.randint(len(edges) + 1)  # noqa: NPY002
            if pick < len(edges):
                new = group[neighbour[first_edge[row] + pick]]
            else:
                new = unused[spare - 1] if sizes[old] > 1 else old
            if new == old:
                continue
            left = _cost(totals[old], sums[row], -1) if sizes[old] > 1 else 0.0
            joined = _cost(totals[new], sums[row], 1)
            change = left + joined - cost[old] - cost[new]
            for edge in edges:
                other = group[neighbour[edge]]
                change += _CONTACT * (contact[edge] - _NECK) * (int(other == old) - int(other == new))
            if change < heat * np.random.exponential():  # noqa: NPY002
                spare -= sizes[new] == 0
                for term in range(10):
                    totals[old, term] -= sums[row, term]
                    totals[new, term] += sums[row, term]
                group[row], cost[old], cost[new] = new, left, joined
                sizes[old] -= 1
                sizes[new] += 1
                if sizes[old] == 0:
                    unused[spare] = old
                    spare += 1
    return group


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _cost(total: Array, shard: Array, sign: int) -> float:
    """How unlike a rod a group is once `shard` is added or taken away."""
    volume = total[0] + sign * shard[0]
    z = (total[1] + sign * shard[1]) / volume
    y = (total[2] + sign * shard[2]) / volume
    x = (total[3] + sign * shard[3]) / volume
    zz = (total[4] + sign * shard[4]) / volume - z * z
    zy = (total[5] + sign * shard[5]) / volume - z * y
    zx = (total[6] + sign * shard[6]) / volume - z * x
    yy = (total[7] + sign * shard[7]) / volume - y * y
    yx = (total[8] + sign * shard[8]) / volume - y * x
    xx = (total[9] + sign * shard[9]) / volume - x * x
    trace = zz + yy + xx
    minors = zz * yy + zz * xx + yy * xx - zy * zy - zx * zx - yx * yx
    determinant = zz * yy * xx + 2 * zy * zx * yx - zz * yx * yx - yy * zx * zx - xx * zy * zy
    # Newton's method, from above, finds the variance along the axis: the largest eigenvalue.
    along = trace
    for _ in range(4):
        slope = (3 * along - 2 * trace) * along + minors
        along -= (((along - trace) * along + minors) * along - determinant) / slope
    length = np.sqrt(12 * along)
    hollowness = np.log(np.sqrt(max(determinant, 1e-12)) / volume)
    return float(
        _CELL
        + volume * (_WIDE * np.log(max(trace - along, 1e-6)) + _HOLLOW * hollowness)
        + _LONG * max(length - _LONGEST, 0) ** 2
        + _SHORT * min(volume, 9.5) * max(_SHORTEST - length, 0)
    )
