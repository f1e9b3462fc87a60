"""Simulated films, segmented by the shipped U-Net, for the tracking and refinement benchmarks."""

import pandas as pd

from cytoloom.frames import LabelFrame
from cytoloom.preparation.step import prepare
from cytoloom.segmentation.step import segment_in_detail
from cytoloom.simulation.imaging import Imaging
from cytoloom.simulation.staining import Clutter, Stain
from cytoloom.simulation.timelapse import Experiment, film

UNEVEN = {"between_cells": 0.4, "along_cell": 0.15, "mottle": 0.15, "spots": 0.2}
HAZY = Clutter(debris=3, haze=0.1, scatter=0.3, substrate=0.15)
CONDITIONS = {
    "cytosol, SBR 2.2": Imaging(sbr=2.2),
    "membrane, SBR 1.35": Imaging(Stain(membrane=1), sbr=1.35),
    "cytosol, SBR 1.35, uneven and hazy": Imaging(Stain(**UNEVEN), HAZY, sbr=1.35),
}


def segmented_film(imaging, seed, frames=6):
    """True frames, the true lineage, and each frame's prepared image and segmentation."""
    experiment = Experiment(frames, 120, (56, 128, 128), frames_a_doubling=8, imaging=imaging, seed=seed)
    truth, tables, results = [], [], []
    for index, (raw, labels, snapshot) in enumerate(film(experiment)):
        seen = pd.DataFrame({"frame": index, "label": snapshot.rods.label, "previous": snapshot.previous})
        seen["previous"] = seen["previous"].where(
            seen["previous"].isin(tables[-1]["label"] if tables else []), 0
        )
        tables.append(seen[seen["label"].isin(pd.unique(labels.ravel()))])
        truth.append(LabelFrame(labels, experiment.voxel))
        image = prepare(raw, experiment.voxel)
        results.append((image, segment_in_detail(image, experiment.voxel)))
    return truth, pd.concat(tables), results
