"""How close, how crowded and how aligned each cell's neighbours are."""

import numba
import numpy as np

from cytoloom.frames import Array
from cytoloom.measurement.field import Field
from cytoloom.measurement.substrate import Plane

_MOST_NEIGHBOURS = 64
# The neighbourhood is sampled at about this many evenly spread points, whatever its size.
_PROBES = 1000
# Steps that fill a cube evenly: the inverse powers of the root of x^4 = x + 1.
_EVEN_STEPS = 1.2207440846057596 ** -np.arange(1.0, 4)


def neighbour_columns(centre: Array, axis: Array, radius: float, is_flat: bool) -> dict[str, Array]:
    """`axis` is NaN for round cells, which neither have an order nor count towards one."""
    from scipy.spatial import KDTree

    distance = KDTree(centre).query(centre, k=[2])[0][:, 0]
    order = np.full(len(centre), np.nan)
    rods = np.flatnonzero(~np.isnan(axis[:, 0]))
    ranks = np.arange(2, _MOST_NEIGHBOURS + 2)
    _, near = KDTree(centre[rods]).query(centre[rods], k=ranks, distance_upper_bound=radius)
    cosine = (np.r_[axis[rods], np.zeros((1, 3))][near] @ axis[rods, :, None])[..., 0]
    count = (near < len(rods)).sum(axis=1)
    squared = (cosine**2).sum(axis=1) / np.where(count, count, np.nan)
    order[rods] = 2 * squared - 1 if is_flat else 1.5 * squared - 0.5
    return {
        "neighbour_distance_um": np.where(np.isfinite(distance), distance, np.nan),
        "nematic_order": order,
    }


def local_density(
    labels: Array, field: Field, centre: Array, radius: float, substrate: Plane | None
) -> Array:
    """The share that cells fill of a ball about each centre, leaving out padding and the substrate."""
    cube = 2 * ((0.5 + np.arange(2 * _PROBES)[:, None] * _EVEN_STEPS) % 1) - 1
    cube[:, 0] *= not field.is_flat
    probes = np.rint(radius * cube[(cube**2).sum(axis=1) < 1] / field.voxel).astype(np.int64)
    probes = probes[np.lexsort(probes.T[::-1])]
    if substrate is None:
        height, rise = np.zeros(len(centre)), np.zeros(len(probes))
    else:
        height, rise = substrate.height(centre), (probes * field.voxel) @ substrate.normal
    index = np.rint(centre / field.voxel).astype(np.int64)
    imaged = np.empty((0, 0, 0), np.uint8) if field.imaged is None else _bits(field.imaged)
    full, counted = _probe(_bits(labels), imaged, field.shape[2], index, height, probes, rise).T
    return full / np.where(counted, counted, np.nan)


def _bits(image: Array) -> Array:
    """One bit a voxel, so that a neighbourhood stays in the processor's cache."""
    return np.stack([np.packbits(plane != 0, axis=1, bitorder="little") for plane in image])


@numba.njit(cache=True, nogil=True)
def _probe(
    filled: Array, imaged: Array, columns: int, index: Array, height: Array, probes: Array, rise: Array
) -> Array:
    depth, rows, _ = filled.shape
    counts = np.empty((len(index), 2), np.int64)
    for cell in range(len(index)):
        full = counted = 0
        for probe in range(len(probes)):
            # Beyond the field its border continues: empty around a colony, and full within a film.
            z = min(max(index[cell, 0] + probes[probe, 0], 0), depth - 1)
            y = min(max(index[cell, 1] + probes[probe, 1], 0), rows - 1)
            x = min(max(index[cell, 2] + probes[probe, 2], 0), columns - 1)
            counts_too = int(height[cell] + rise[probe] >= 0)
            if len(imaged):
                counts_too &= imaged[z, y, x >> 3] >> (x & 7)
            counted += counts_too
            full += counts_too & filled[z, y, x >> 3] >> (x & 7)
        counts[cell, 0], counts[cell, 1] = full, counted
    return counts
