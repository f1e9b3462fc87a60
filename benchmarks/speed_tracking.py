"""Time from label images to a lineage, beside laptrack, and the time to refine a spoiled mask."""

import time

import numpy as np
from colonies import VOXEL, simulated
from laptrack import LapTrack
from skimage.measure import regionprops_table
from spoiling import spoil

from cytoloom.frames import LabelFrame
from cytoloom.refinement.step import refine
from cytoloom.simulation.colony import Strain
from cytoloom.tracking.step import track


def laptrack_by_centres(frames):
    """Its quickest mode. Tracking by overlap is more accurate, and slower."""
    tables = (
        regionprops_table(frame.labels, properties=["centroid"], spacing=frame.voxel) for frame in frames
    )
    centres = [np.column_stack(list(table.values())) for table in tables]
    return LapTrack(cutoff=2.0**2, splitting_cutoff=2.0**2, gap_closing_cutoff=2.0**2).predict(centres)


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def tiled(labels, side):
    """Copies of one colony side by side, each with its own labels."""
    offsets = np.arange(side**2).reshape(side, side) * (labels.max() + 1)
    return np.block([[np.where(labels, labels + offset, 0) for offset in row] for row in offsets])


def main():
    small = simulated(Strain(), 300, 1, 6, chamber=15)[0]
    large = simulated(Strain(), 2000, 2, 4, founders=100, chamber=40)[0]
    spoiled = spoil(small[0].labels, VOXEL, np.random.default_rng(0))
    # Once on a corner, so that neither side pays for imports or compiling.
    corner = [LabelFrame(frame.labels[:, 50:110, 50:110].copy(), VOXEL) for frame in small[:3]]
    track(corner), laptrack_by_centres(corner), refine(spoiled[:, 50:110, 50:110], VOXEL)

    print("| Work | cytoloom (CPU s) | laptrack (CPU s) | Ratio |\n|---|---|---|---|")
    for frames in (small, large):
        ours, theirs = seconds(track, frames), seconds(laptrack_by_centres, frames)
        cells = len(np.unique(frames[0].labels)) - 1
        name = f"Track {len(frames)} frames from {cells} cells"
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} |")
    for side in (1, 3):
        name = f"Refine {300 * side**2} cells, a quarter merged and a tenth cut"
        print(f"| {name} | {seconds(refine, tiled(spoiled, side), VOXEL):.2f} | | |")


if __name__ == "__main__":
    main()
