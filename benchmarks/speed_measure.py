"""Time the reconstruct and measure steps beside scikit-image's `regionprops_table`."""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import ndimage
from skimage.measure import regionprops_table

from cytoloom import measure, reconstruct
from cytoloom.geometry.moments import moments_of_runs
from cytoloom.geometry.runs import encode
from cytoloom.io.meshes import write_ply
from cytoloom.measurement.intensity import totals
from cytoloom.reconstruction.rod_fit import fit_rods
from cytoloom.simulation.colony import Strain, grow_colony
from cytoloom.simulation.rods import paint

VOXEL = (0.1, 0.1, 0.1)
SHARED = ("label", "area", "centroid", "axis_major_length", "axis_minor_length", "intensity_mean")


def biofilm(tiles):
    """A field of tiles x tiles colonies of 400 cells."""
    rods = next(grow_colony(Strain(curvature=0.2), 400, seed=5, founders=16, chamber=14)).rods
    tile = paint(rods.moved([0.5, 7.2, 7.2]).thinned(0.9), (72, 144, 144), VOXEL)
    first = np.arange(tiles**2, dtype=np.int32).reshape(tiles, tiles) * tile.max()
    return np.block([[np.where(tile, tile + start, 0) for start in row] for row in first])


def seconds(work, repeats):
    """The least processor time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def shared_columns(labels, image):
    """Only what regionprops_table gives too, though the lengths here follow a curved axis."""
    runs = encode(labels)
    return fit_rods(runs, moments_of_runs(runs, VOXEL), VOXEL), totals(runs, image)


def report(tiles, folder):
    labels = biofilm(tiles)
    image, repeats = np.float32(labels) + 1, 3 if tiles == 1 else 1
    made, channels = reconstruct(labels, VOXEL), {"0": image}
    works = {
        "The columns shared with regionprops_table": lambda: shared_columns(labels, image),
        "The measure step, all columns": lambda: measure(
            labels, VOXEL, models=made.models, hull=made.hull, channels=channels
        ),
        "Fitted, meshed and measured in one call": lambda: measure(labels, VOXEL, channels=channels),
        "The reconstruct step, with its PLY file": lambda: write_ply(
            folder / "cells.ply", reconstruct(labels, VOXEL).cells
        ),
    }
    raw = ndimage.gaussian_filter(np.float32(labels > 0), (3, 1.4, 1.4), truncate=3)
    works["The same, corrected against the image"] = lambda: write_ply(
        folder / "cells.ply", reconstruct(labels, VOXEL, image=raw).cells
    )
    times = {name: seconds(work, repeats) for name, work in works.items()}
    peer = seconds(lambda: regionprops_table(labels, image, SHARED, spacing=VOXEL), repeats)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    for name, ours in times.items():
        figures = f"{ours:.3f} | {peer:.3f} | {peer / ours:.1f}x | {memory:.2f}"
        print(f"| {name} | {len(made.models.label):,} | {figures} |", flush=True)


if __name__ == "__main__":
    print(
        "| Work | Cells | Seconds | regionprops_table | Lead | Peak GiB of the benchmark |\n"
        + "|---" * 6
        + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for tiles in (1, 5):
            report(tiles, Path(folder))
