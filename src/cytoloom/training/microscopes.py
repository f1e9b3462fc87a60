"""Random stains, clutter and optics for training."""

import numpy as np

from cytoloom.simulation.imaging import Imaging
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.staining import Clutter, Stain
from cytoloom.training.specimens import log_uniform


def random_imaging(rng: np.random.Generator, zoom: float, untidy: bool) -> Imaging:
    """One way to image a specimen that is enlarged `zoom` times on its way to the network.

    Tidy stacks are dim, so that noise is the limit. Untidy ones are uneven and cluttered, as real ones are.
    """

    def sometimes(chance: float, low: float, high: float) -> float:
        return log_uniform(rng, low, high) if rng.random() < chance * (1 if untidy else 0.3) else 0.0

    shell = 1.0 if rng.random() < 0.65 else rng.uniform(0.6, 1)
    membrane = float(rng.choice([0.0, shell, rng.uniform(0.2, 0.7)], p=[0.42, 0.53, 0.05]))
    stain = Stain(
        membrane=membrane,
        # A second strain with another stain, or cells that have taken up the dye.
        other_membrane=float(rng.choice([0.0, rng.uniform(0.4, 0.9)])),
        other_share=rng.uniform(0.2, 0.7) if membrane and rng.random() < (0.4 if untidy else 0.12) else 0,
        membrane_depth=rng.uniform(-0.01, 0.04),
        between_cells=rng.uniform(0.1, 0.6) if untidy else max(rng.uniform(-0.04, 0.35), 0),
        along_cell=sometimes(0.8, 0.04, 0.3),
        mottle=sometimes(0.7, 0.06, 0.35),
        emitters=log_uniform(rng, 160, 4000) if rng.random() < 0.4 else np.inf,
        spots=sometimes(0.4, 0.05, 1),
    )
    clutter = Clutter(
        debris=sometimes(0.6, 0.5, 25),
        vesicles=sometimes(0.55, 0.7, 6) * untidy,
        haze=sometimes(0.8, 0.02, 0.35),
        haze_grain=log_uniform(rng, 0.5, 3),
        scatter=sometimes(0.5, 0.1, 1),
        substrate=sometimes(0.4, 0.04, 0.5),
    )
    background, sbr = log_uniform(rng, 120, 320), 1 + log_uniform(rng, 0.16, 1.8)
    if rng.random() < (0.6 if untidy else 0.1):
        background = log_uniform(rng, 2, 200)
        sbr = 1 + log_uniform(rng, 4, 50) / np.sqrt(background)
    return Imaging(
        stain,
        clutter,
        _random_psf(rng, zoom),
        sbr=sbr,
        background=background,
        read_noise=rng.uniform(0, 0.45) * np.sqrt(background),
        fading=sometimes(0.7, 0.03, 0.35) * rng.choice([-1, 1]),
        shading=sometimes(0.4, 0.005, 0.05),
    )


def _random_psf(rng: np.random.Generator, zoom: float) -> PsfShape:
    if rng.random() < 0.72:
        lateral, axial = rng.uniform(0.24, 0.4), rng.uniform(0.48, 0.85)
        tilt = float(rng.choice([-1, 1])) * rng.uniform(24, 38) * (rng.random() < 0.55)
    else:
        lateral = rng.uniform(0.19, 0.36)
        axial, tilt = lateral * rng.uniform(2.3, 3.5), 0
    halo = rng.uniform(0.1, 0.45) * (rng.random() < 0.6)
    return PsfShape(
        lateral=lateral * zoom,
        axial=min(axial * zoom, 1.35),
        tilt=tilt,
        halo=halo,
        halo_width=rng.uniform(1.8, 3.2),
        lobes=halo * rng.uniform(0, 0.5),
        lobe_distance=rng.uniform(1.1, 1.6) * zoom,
    )
