"""Light-sheet stacks of one dense colony at any signal-to-background, for the studies of Wang's chapter 4."""

from functools import cache

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.rods import Rods
from cytoloom.simulation.colony import Strain, grow_colony
from cytoloom.simulation.imaging import Imaging, image_rods
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.staining import Stain

VOXEL = (0.1, 0.1, 0.1)
PSF = PsfShape(tilt=31.8)
_SHAPE = (24, 104, 104)


def dim_biofilm(sbr: float, rng: np.random.Generator) -> Array:
    """A random view of the colony's lower layers, with a sparse cytosol stain."""
    rods = _colony()
    turn = rng.uniform(0, 2 * np.pi)
    cos, sin = np.cos(turn), np.sin(turn)
    axis = rods.axis @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])
    view = Rods(rods.label, axis, 0.85 * rods.radius).moved(np.r_[0, rng.normal(5.2, 0.7, 2)])
    return image_rods(view, _SHAPE, VOXEL, Imaging(Stain(emitters=600), optics=PSF, sbr=sbr), rng)[0]


@cache
def _colony() -> Rods:
    return next(grow_colony(Strain(), 220, 0, founders=12, chamber=14)).rods
