"""The real meristems of Willis et al. (2016), whose cells are published as centres, volumes and parents."""

import numpy as np
import pandas as pd

from cytoloom.frames import LabelFrame, Voxel

_CENTRE = ["z_um", "y_um", "x_um"]


def paint(cells: pd.DataFrame, style: str = "power", voxel: Voxel = (0.75, 0.75, 0.75)) -> LabelFrame:
    """Give each voxel to a nearby centre.

    `power` lets larger cells claim more, `nearest` ignores volumes, and `balls` leaves gaps between cells.
    """
    centre = cells[_CENTRE].to_numpy() + 8
    radius = np.minimum(np.cbrt(cells.volume_um3.to_numpy() * 3 / (4 * np.pi)), 6)
    reach = {"power": 1.35 * radius, "nearest": np.full(len(radius), 5.0), "balls": radius}[style]
    shape = np.ceil((centre.max(axis=0) + 8) / voxel).astype(int)
    labels, claim = np.zeros(shape, np.uint16), np.full(shape, np.inf, np.float32)
    for label, point, size, limit in zip(cells.label, centre, radius, reach, strict=True):
        low, high = ((point - limit) / voxel).astype(int).clip(0), ((point + limit) / voxel).astype(int) + 1
        box = tuple(map(slice, low, np.minimum(high, shape), strict=True))
        squared = sum(
            (axis * step - at) ** 2 for axis, step, at in zip(np.ogrid[box], voxel, point, strict=True)
        )
        cost = {"power": squared - size**2, "nearest": squared, "balls": squared / size**2}[style]
        won = (squared < limit**2) & (cost < claim[box])
        labels[box][won], claim[box][won] = label, cost[won]
    return LabelFrame(labels, voxel)


def true_parents(cells: pd.DataFrame, start: int, end: int) -> pd.Series:
    """The ancestor in frame `start` of each label in frame `end`, through plausible links only."""
    labels = cells.label[cells.frame == start].to_numpy()
    ancestor: pd.Series = pd.Series(labels, labels)
    for frame in range(start + 1, end + 1):
        before, after = (cells[cells.frame == f].set_index("label") for f in (frame - 1, frame))
        growth = after.groupby("parent").volume_um3.transform("sum") / after.parent.map(before.volume_um3)
        ancestor = after.parent[growth.between(0.67, 1.6)].map(ancestor).dropna().astype(int)
    return ancestor
