"""How bright each cell is in each channel."""

from collections.abc import Mapping, Sequence

import numba
import numpy as np

from cytoloom.checks import check_same_grid
from cytoloom.frames import Array
from cytoloom.geometry.runs import Runs


def intensity_columns(runs: Runs, channels: Mapping[str, Array], strains: Sequence[str]) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    count = runs.count
    for name, image in channels.items():
        check_same_grid(image, runs.shape, f"channel {name!r}")
        total = totals(runs, image)
        columns |= {f"intensity_mean_{name}": total / count, f"intensity_total_{name}": total}
    if len(strains) > 1 and len(count):
        from cytoloom.preparation.strains import class_cells

        means = np.stack([columns[f"intensity_mean_{name}"] for name in strains], axis=1)
        columns["channel_class"] = np.array(strains)[class_cells(means)]
    return columns


def totals(runs: Runs, image: Array) -> Array:
    """The sum of an image over each cell."""
    return runs.total(_sum_runs(runs.span, np.ascontiguousarray(image)))


@numba.njit(cache=True, nogil=True)
def _sum_runs(span: Array, image: Array) -> Array:
    sums = np.empty(len(span))
    for run in range(len(span)):
        total = 0.0
        for x in range(span[run, 2], span[run, 3]):
            total += image[span[run, 0], span[run, 1], x]
        sums[run] = total
    return sums
