"""Time the report step, and weigh its page, for a small time-lapse and for one very large stack."""

import resource
import time

import numpy as np
import pandas as pd

from cytoloom.frames import LabelFrame
from cytoloom.geometry.moments import moments
from cytoloom.geometry.rods import paint, straight_rods
from cytoloom.reporting.measures import CELL_HISTOGRAMS
from cytoloom.reporting.results import RunRecord, SampleResults
from cytoloom.reporting.step import preview, report

VOXEL = (0.1, 0.1, 0.1)
COLUMNS = (*CELL_HISTOGRAMS["biofilm"], *(f"measure_{index}" for index in range(16)))


def sample(shape, count, frames):
    """Scattered rods in noise, with random measures: the worst case for compression."""
    rng = np.random.default_rng(0)
    centre = rng.random((count, 3)) * shape * VOXEL
    direction = rng.normal(size=(count, 3))
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    rods = straight_rods(np.arange(1, count + 1), centre, direction, np.full(count, 2.0), np.full(count, 0.4))
    labels = paint(rods, shape, VOXEL)
    noise = rng.standard_normal((2 * shape[1], shape[2]), np.float32)
    image = np.empty(shape, np.float32)
    for z, plane in enumerate(labels):
        image[z] = np.float32(8) * (plane > 0) + noise[z : z + shape[1]]
    found = moments(labels, VOXEL)
    cells = pd.DataFrame(rng.random((len(found.label), len(COLUMNS))), columns=COLUMNS)
    cells[["z_um", "y_um", "x_um"]] = found.centre
    cells = cells.assign(label=found.label, track=found.label, parent_track=np.nan, volume_um3=found.volume)
    times = pd.DataFrame({"frame": range(frames), "cell_count": len(cells), "substrate_normal_z": 1.0})
    return SampleResults(
        "sample",
        "biofilm",
        pd.concat([cells.assign(frame=frame) for frame in range(frames)], ignore_index=True),
        times.assign(sample="sample", time_min=5.0 * times["frame"]),
        cells[["track", "parent_track"]],
        [LabelFrame(labels, VOXEL)] * frames,
        lambda stage, position: image if stage == "raw" else None,
    )


def measure(results, samples):
    start = time.process_time()
    part, _ = preview(results)
    previewed = time.process_time() - start
    for count in samples:
        frames = pd.concat([results.frames.assign(sample=str(n)) for n in range(count)], ignore_index=True)
        start = time.process_time()
        page, _ = report([part] * count, frames, RunRecord("biofilm", [], {}, {}))
        size = " x ".join(map(str, (len(results.labels), *results.labels[0].labels.shape)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"| {size} | {part.summary.cells:,} | {count} | {previewed:.1f} "
            f"| {time.process_time() - start:.1f} | {len(page.encode()) / 1e6:.1f} | {peak:.1f} |"
        )


if __name__ == "__main__":
    print("| Frames, z, y, x | Cells | Samples | A preview (CPU s) | The page (CPU s) | MB | Peak GiB |")
    print("|---|---|---|---|---|---|---|")
    measure(sample((48, 160, 160), 100, 8), [1, 96])
    measure(sample((128, 1024, 1024), 28_000, 1), [1, 24])
