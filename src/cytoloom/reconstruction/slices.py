"""Each cell's voxels, sorted into slices across its bendable axis."""

from typing import NamedTuple

import numba
import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.runs import Runs
from cytoloom.reconstruction.models import NODES, unit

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
    _accumulate(runs.span, slot[runs.row], np.asarray(voxel, float), nodes, limits, sums, ends)
    voxels, place, place_squared, away, inside = np.moveaxis(sums[..., :5], 2, 0)
    return Slices(voxels, place, place_squared, away, inside, sums[..., 5:], ends[:, 0], ends[:, 1])


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _accumulate(
    span: Array, slots: Array, voxel: Array, nodes: Array, limits: Array, sums: Array, ends: Array
) -> None:
    last = nodes.shape[1] - 2
    for run in range(len(span)):
        cell = slots[run]
        if cell < 0:
            continue
        n, total = nodes[cell], sums[cell]
        step, inside, stray = limits[cell, 0], limits[cell, 1], limits[cell, 2]
        z, y, middle = span[run, 0] * voxel[0], span[run, 1] * voxel[1], span[run, 2] * voxel[2]
        k, nearest = 0, np.inf
        for node in range(0, last + 2, 2):
            distance = (z - n[node, 0]) ** 2 + (y - n[node, 1]) ** 2 + (middle - n[node, 2]) ** 2
            if distance < nearest:
                k, nearest = min(node, last), distance
        for column in range(span[run, 2], span[run, 3]):
            x = column * voxel[2]
            # Walk to the segment whose two end planes enclose the voxel, never turning back.
            heading = 0
            while True:
                j = k + 1
                ahead = (z - n[k, 0]) * n[k, 3] + (y - n[k, 1]) * n[k, 4] + (x - n[k, 2]) * n[k, 5]
                beyond = (z - n[j, 0]) * n[j, 3] + (y - n[j, 1]) * n[j, 4] + (x - n[j, 2]) * n[j, 5]
                if ahead < 0 and k > 0 and heading <= 0:
                    k, heading = k - 1, -1
                elif beyond > 0 and k < last and heading >= 0:
                    k, heading = k + 1, 1
                else:
                    break
            if ahead <= 0:
                part, past, piece = 0.0, ahead, k
            elif beyond >= 0:
                part, past, piece = 1.0, beyond, k + 2
            else:
                part, past, piece = ahead / (ahead - beyond), 0.0, k + 1
            distance = (
                (z - n[k, 0] - part * (n[j, 0] - n[k, 0])) ** 2
                + (y - n[k, 1] - part * (n[j, 1] - n[k, 1])) ** 2
                + (x - n[k, 2] - part * (n[j, 2] - n[k, 2])) ** 2
            )
            if distance > stray:
                continue
            place = (k + part - (last + 1) / 2) * step + past
            total[piece, 0] += 1
            total[piece, 1] += place
            total[piece, 2] += place * place
            total[piece, 3] += distance - past * past
            total[piece, 4] += distance <= inside
            total[piece, 5] += z
            total[piece, 6] += y
            total[piece, 7] += x
            ends[cell, 0] = min(ends[cell, 0], place)
            ends[cell, 1] = max(ends[cell, 1], place)
