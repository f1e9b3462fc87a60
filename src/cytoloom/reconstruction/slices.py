"""Each cell's voxels, sorted into slices across its bendable axis."""

from typing import NamedTuple

import numba
import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.directions import unit
from cytoloom.geometry.runs import Runs
from cytoloom.reconstruction.models import NODES
from cytoloom.threads import in_threads, thread_count

# Voxels further from the axis than this many radii are strays, and say nothing of the rod.
_STRAY = 4.0
# A voxel within this many radii is in the rod: real outlines are rough.
_INSIDE = 1.15


class Slices(NamedTuple):
    """Sums over the voxels of each slice (n, NODES + 1): a cap, the segments, and the other cap.

    A voxel's `place` is in micrometres along the axis from its middle; `away` is its squared distance
    from the axis. `first` and `last` (n,) are the extreme places.
    """

    voxels: Array
    place: Array
    place_squared: Array
    away: Array
    inside: Array
    position: Array
    first: Array
    last: Array


def slice_cells(runs: Runs, voxel: Voxel, rows: Array, axis: Array, radius: Array) -> Slices:
    """Slice the cells in `rows`, whose axes have equal steps longer than zero."""
    slot = np.full(len(runs.label), -1)
    slot[rows] = np.arange(len(rows))
    sums = np.zeros((len(rows), NODES + 1, 8))
    ends = np.tile([np.inf, -np.inf], (len(rows), 1))
    tangent = unit(np.gradient(axis, axis=1, edge_order=2))
    step = np.linalg.norm(np.diff(axis, axis=1), axis=2).mean(axis=1)
    limits = np.stack([step, (_INSIDE * radius) ** 2, (_STRAY * radius + max(voxel[1:])) ** 2], axis=1)
    nodes = np.concatenate([axis, tangent], axis=2)
    share_of = slot * thread_count() // max(len(rows), 1)

    def accumulate(share: int) -> None:
        slots = np.where(share_of == share, slot, -1)[runs.row]
        _accumulate(runs.span, slots, np.asarray(voxel, float), nodes, limits, sums, ends)

    in_threads(accumulate, range(thread_count()))
    voxels, place, place_squared, away, inside = np.moveaxis(sums[..., :5], 2, 0)
    return Slices(voxels, place, place_squared, away, inside, sums[..., 5:], ends[:, 0], ends[:, 1])


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _accumulate(
    span: Array, slots: Array, voxel: Array, nodes: Array, limits: Array, sums: Array, ends: Array
) -> None:
    """Each voxel is measured from its nearest node, along and across that node's tangent."""
    last = NODES - 1
    for run in range(len(span)):
        cell = slots[run]
        if cell < 0:
            continue
        step, inside, stray = limits[cell, 0], limits[cell, 1], limits[cell, 2]
        per_step, low, high = 1 / step, ends[cell, 0], ends[cell, 1]
        z, y, x = (
            span[run, 0] * voxel[0],
            span[run, 1] * voxel[1],
            (span[run, 2] + span[run, 3] - 1) * voxel[2] / 2,
        )
        guess, nearest = 0, np.inf
        for k in range(1, NODES, 2):
            distance = (
                (z - nodes[cell, k, 0]) ** 2 + (y - nodes[cell, k, 1]) ** 2 + (x - nodes[cell, k, 2]) ** 2
            )
            if distance < nearest:
                guess, nearest = k, distance
        at_zero = (z - nodes[cell, guess, 0]) * nodes[cell, guess, 3] + (y - nodes[cell, guess, 1]) * nodes[
            cell, guess, 4
        ]
        at_zero = guess + 0.5 + (at_zero - nodes[cell, guess, 2] * nodes[cell, guess, 5]) * per_step
        slope = nodes[cell, guess, 5] * per_step
        for column in range(span[run, 2], span[run, 3]):
            x = column * voxel[2]
            k = min(max(int(at_zero + slope * x), 0), last)
            dz, dy, dx = z - nodes[cell, k, 0], y - nodes[cell, k, 1], x - nodes[cell, k, 2]
            along = dz * nodes[cell, k, 3] + dy * nodes[cell, k, 4] + dx * nodes[cell, k, 5]
            place = (k - last / 2) * step + along
            away = dz * dz + dy * dy + dx * dx - along * along
            distance = away + max(abs(place) - last / 2 * step, 0.0) ** 2
            if distance > stray:
                continue
            piece = min(max(int(place * per_step + last / 2 + 1), 0), NODES)
            sums[cell, piece, 0] += 1
            sums[cell, piece, 1] += place
            sums[cell, piece, 2] += place * place
            sums[cell, piece, 3] += away
            sums[cell, piece, 4] += distance <= inside
            sums[cell, piece, 5] += z
            sums[cell, piece, 6] += y
            sums[cell, piece, 7] += x
            low, high = min(low, place), max(high, place)
        ends[cell, 0], ends[cell, 1] = low, high
