"""What benchmarks share: where the public data lies, and the true labels of simulated colonies."""

import os
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from cytoloom.frames import LabelFrame
from cytoloom.geometry.rods import paint, straight_rods
from cytoloom.simulation.colony import grow_colony

VOXEL = (0.1, 0.1, 0.1)
PUBLIC_DATA = Path(os.environ.get("CYTOLOOM_DATA", Path(__file__).parents[2] / "shared/data")).resolve()
BIOFILM_DATA = PUBLIC_DATA / "biofilm"


def simulated(strain, cells, seed, frames=1, drift=0.5, field=None, packing=0.95, voxel=VOXEL, **growth):
    """Frames and true lineage of a colony that drifts by `drift` um a frame along y and x."""
    snapshots = list(islice(grow_colony(strain, cells, seed, **growth), frames))
    shifts = np.cumsum(np.random.default_rng(seed).normal(0, drift, (frames, 3)) * [0.2, 1, 1], axis=0)
    series = [
        snapshot.rods.moved(shift).thinned(packing) for snapshot, shift in zip(snapshots, shifts, strict=True)
    ]
    return painted(series, [snapshot.previous for snapshot in snapshots], field, voxel)


def cell_modeller(tables):
    """Frames and true lineage from the BCM3D authors' CellModeller tables, one a frame."""
    series, previous, earlier = [], [], []
    for table in tables:
        centre, direction = (
            table[names].to_numpy() for names in (["z_um", "y_um", "x_um"], ["dir_z", "dir_y", "dir_x"])
        )
        series.append(
            straight_rods(
                table["id"].to_numpy(), centre, direction, *table[["length_um", "radius_um"]].to_numpy().T
            )
        )
        source = table["id"].where(table["id"].isin(earlier), table["parent"])
        previous.append(source.where(source.isin(earlier), 0).to_numpy())
        earlier = table["id"]
    return painted(series, previous)


def layout(number):
    return pd.read_csv(BIOFILM_DATA / f"layout_{number}.csv")


def painted(series, previous, field=None, voxel=VOXEL):
    """Paint on one grid, which holds every cell or the middle `field` um, with shuffled labels."""
    points = np.concatenate([rods.axis.reshape(-1, 3) for rods in series])
    low, high = points.min(axis=0) - 1, points.max(axis=0) + 1
    if field:
        low[1:], high[1:] = -field / 2, field / 2
    shape = tuple(np.ceil((high - low) / voxel).astype(int))
    rng = np.random.default_rng(0)
    frames, tables, names = [], [], None
    for index, (rods, source) in enumerate(zip(series, previous, strict=True)):
        earlier, names = names, np.append(0, 1 + rng.permutation(rods.label.max())).astype(np.int32)
        labels = names[paint(rods.moved(-low), shape, voxel)]
        names[np.bincount(labels.ravel(), minlength=len(names))[names] == 0] = 0
        rows = {"frame": index, "label": names[rods.label], "previous": earlier[source] if index else 0}
        tables.append(pd.DataFrame(rows).query("label > 0"))
        frames.append(LabelFrame(labels, voxel))
    return frames, pd.concat(tables)
