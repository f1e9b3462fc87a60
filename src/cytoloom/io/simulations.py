"""A simulated experiment on disk: the film, and its truth laid out like a sample's results."""

from pathlib import Path

import numpy as np
import pandas as pd

from cytoloom.io.series import write_series
from cytoloom.io.stacks import write_stack
from cytoloom.io.tables import write_table
from cytoloom.simulation.timelapse import Experiment, film


def write_simulation(folder: Path, experiment: Experiment) -> tuple[Path, Path]:
    """Returns the film's path and the truth's."""
    stack, truth = folder / "image.ome.tif", folder / "truth"
    images = np.empty((experiment.frames, *experiment.shape), np.uint16)
    tables: list[pd.DataFrame] = []
    for frame, (image, labels, snapshot) in enumerate(film(experiment)):
        images[frame] = image
        write_stack(truth / "labels" / f"t{frame:04}.ome.tif", labels, experiment.voxel)
        rods = snapshot.rods
        cells = pd.DataFrame(
            {"frame": frame, "label": rods.label, "previous": snapshot.previous}, dtype="Int64"
        )
        cells[["z_um", "y_um", "x_um"]] = rods.axis.mean(axis=1)
        cells = cells.assign(length_um=rods.length, width_um=2 * rods.radius)
        cells["previous"] = cells["previous"].where(
            cells["previous"].isin(tables[-1]["label"] if tables else [])
        )
        tables.append(cells[cells["label"].isin(np.unique(labels))])
    write_table(truth / "cells.csv", pd.concat(tables))
    write_series(stack, images, experiment.voxel, experiment.interval_min)
    return stack, truth
