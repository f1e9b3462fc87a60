"""Accuracy on real tissue stacks, on the p194 pair and on a simulated dome. Prints Markdown tables."""

import sys

import numpy as np
import pandas as pd
import tifffile
from colonies import PUBLIC_DATA
from scipy import ndimage

from cytoloom import LabelFrame, refine, register, segment, track
from cytoloom.geometry.moments import moments
from cytoloom.refinement.settings import RefineSettings
from cytoloom.registration.settings import RegisterSettings
from cytoloom.scoring.labels import f1, match_cells
from cytoloom.scoring.lineages import match_frames, score_lineage
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.watershed.basins import flood
from cytoloom.segmentation.watershed.threshold import hierarchy
from cytoloom.simulation.tissue import Dome, grow_dome, image_walls
from cytoloom.tracking.settings import TrackSettings
from cytoloom.tracking.step import follow

DATA = PUBLIC_DATA / "tissue"
LANDMARKS, GRAPH = RegisterSettings(method="landmarks"), TrackSettings(method="graph")


def cells_in(image, voxel):
    labels = segment(image, voxel, SegmentSettings(method="watershed"))
    return refine(labels, voxel, RefineSettings(method="tissue"))


def tuned_watershed(image, truth, voxel):
    """The best F1 of a Gaussian, h-minima and watershed, with the blur and h chosen on the answer."""
    scores = []
    for blur in (0.2, 0.45):
        height = ndimage.gaussian_filter(image.astype(np.float32), blur / np.array(voxel))
        tree = hierarchy(height)
        for h in (1, 2, 3, 4, 6):
            seeds = np.zeros(image.shape, np.int32)
            floors = tree.floors[tree.depth >= h]
            seeds.flat[floors] = np.arange(1, len(floors) + 1)
            labels = flood(height, seeds)
            if not truth.all():
                labels[labels == np.bincount(labels.ravel()).argmax()] = 0
            scores.append(f1(truth, labels))
    return max(scores)


def f1_among(truth, found, voxel, chosen):
    """F1 over the cells of either image that `chosen` picks from their moments."""
    pairs = match_cells(truth, found)[0]
    kept = [cells.label[chosen(cells)] for cells in (moments(truth, voxel), moments(found, voxel))]
    return sum(np.isin(kept[side], pairs[:, side]).sum() for side in (0, 1)) / sum(map(len, kept))


def whole(shape):
    return lambda cells: ((cells.start > 0) & (cells.stop < shape)).all(axis=1)


def stacks():
    print("| Stack | F1 | Watershed tuned on the answer | F1 in the clear part |\n" + "|---" * 4 + "|")
    for name, voxel, clear in (
        ("p58", (1.0, 0.2003, 0.2003), lambda cells: (cells.centre[:, 0] < 30) & (cells.centre[:, 2] < 65)),
        ("ovule", (0.235, 0.15, 0.15), lambda cells: cells.volume > 10),
    ):
        image, truth = (tifffile.imread(DATA / f"{name}_{part}.tif") for part in ("raw", "labels"))
        found = cells_in(image, voxel)
        scores = f1(truth, found), tuned_watershed(image, truth, voxel), f1_among(truth, found, voxel, clear)
        print(f"| {name} | " + " | ".join(f"{score:.3f}" for score in scores) + " |", flush=True)


def p194():
    sizes = {"t1": 0.3906, "t2": 0.3894}
    frames = [
        LabelFrame(tifffile.imread(DATA / f"p194_{t}_labels.tif"), (size,) * 3) for t, size in sizes.items()
    ]
    lineage = track(frames, register(frames, LANDMARKS), GRAPH)
    truth = pd.read_csv(DATA / "p194_lineage.csv.gz")
    right = sum(lineage.has_edge((0, row.parent), (1, row.label)) for row in truth.itertuples())
    print(f"p194: {right} of the expert's {len(truth)} links ({right / len(truth):.3f})")


def dome():
    print("| z step, um | F1 | F1 of uncut cells | Link F1 | Division F1 |\n" + "|---" * 5 + "|")
    true = list(grow_dome(4, Dome(radius_um=32, z_stretch=1.2), seed=101))
    links = pd.concat(
        pd.DataFrame(t.parents, columns=["label", "previous"]).assign(frame=i) for i, t in enumerate(true)
    )
    images = [image_walls(frame.cells, seed=index) for index, frame in enumerate(true)]
    for every in (1, 2, 3):
        voxel = (0.5 * every, 0.3, 0.3)
        truth = [frame.cells.labels[::every] for frame in true]
        frames = [LabelFrame(cells_in(image[::every], voxel), voxel) for image in images]
        tracked = list(follow(frames, register(frames, LANDMARKS), GRAPH))
        found = [step.frame.labels for step in tracked]
        present = [set(np.unique(labels)) for labels in truth]
        rows = links.itertuples()
        seen = links[
            [row.label in present[row.frame] and row.previous in present[row.frame - 1] for row in rows]
        ]
        lineage = score_lineage(seen, pd.concat(step.table for step in tracked), match_frames(truth, found))
        cells = np.mean(
            [(f1(a, b), f1_among(a, b, voxel, whole(a.shape))) for a, b in zip(truth, found, strict=True)],
            axis=0,
        )
        scores = *cells, lineage["link_f1"], lineage["division_f1"]
        print(f"| {voxel[0]} | " + " | ".join(f"{score:.3f}" for score in scores) + " |", flush=True)


if __name__ == "__main__":
    parts = {"stacks": stacks, "p194": p194, "dome": dome}
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()
