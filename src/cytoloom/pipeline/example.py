"""The simulated time-lapse of `cytoloom demo` and of the checkout's own config."""

from pathlib import Path

import numpy as np

from cytoloom.io.series import write_series
from cytoloom.simulation.timelapse import Experiment, film


def simulate_example(path: Path) -> None:
    experiment = Experiment()
    images = np.stack([image for image, _, _ in film(experiment)])
    write_series(path, images, experiment.voxel, experiment.interval_min)
