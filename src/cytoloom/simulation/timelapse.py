"""A simulated experiment: one colony, filmed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.simulation.colony import Snapshot, Strain, grow_colony
from cytoloom.simulation.imaging import Imaging, image_rods


@dataclass(frozen=True)
class Experiment:
    """The defaults are the small time-lapse of `cytoloom demo`."""

    frames: int = 8
    cells: int = 40  # in the first frame
    shape: tuple[int, int, int] = (48, 160, 160)
    voxel: Voxel = (0.1, 0.1, 0.1)
    frames_a_doubling: float = 6
    interval_min: float = 5.0
    drift: float = 0.1  # um a frame, along y and x
    packing: float = 0.9  # a cell's width over the room that it takes
    strain: Strain = field(default_factory=Strain)
    imaging: Imaging = field(default_factory=Imaging)
    seed: int = 0


def film(experiment: Experiment) -> Iterator[tuple[Array, Array, Snapshot]]:
    """Each frame's raw image, true labels and true cells, with the cells in the image's coordinates."""
    rng = np.random.default_rng(experiment.seed)
    extent = np.multiply(experiment.shape, experiment.voxel)
    shift = np.array([0.6, extent[1] / 2, extent[2] / 2])
    snapshots = grow_colony(
        experiment.strain,
        experiment.cells,
        experiment.seed,
        frames_a_doubling=experiment.frames_a_doubling,
        founders=max(4, experiment.cells // 16),
        chamber=0.9 * extent[1:].min(),
    )
    for snapshot in islice(snapshots, experiment.frames):
        rods = snapshot.rods.moved(shift).thinned(experiment.packing)
        image, labels = image_rods(rods, experiment.shape, experiment.voxel, experiment.imaging, rng)
        yield image, labels, replace(snapshot, rods=rods)
        shift = shift + np.append(0, rng.normal(0, experiment.drift, 2))
