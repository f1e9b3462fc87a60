"""Cells as bendable spherocylinders."""

from dataclasses import replace

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import Moments
from cytoloom.geometry.runs import Runs
from cytoloom.reconstruction.mesh import Mesh
from cytoloom.reconstruction.methods.outline import trace
from cytoloom.reconstruction.models import Modelled, Models
from cytoloom.reconstruction.rod_fit import fit_rods
from cytoloom.reconstruction.settings import ReconstructSettings
from cytoloom.reconstruction.tubes import batches

# A label with less than this share inside its rod is no rod, and its surface follows the label instead.
LEAST_FIT = 0.7


def model_cells(
    runs: Runs, cells: Moments, voxel: Voxel, settings: ReconstructSettings, image: Array | None
) -> Modelled:
    models, rods, meshes = rods_and_outlines(runs, cells, voxel)
    return Modelled(models, meshes + rod_meshes(models, rods), {}, [])


def rod_meshes(models: Models, rods: Array) -> list[Mesh]:
    return [tubes.mesh(models.label[rows]) for rows, tubes in batches(models, rods, spacing=1)]


def rods_and_outlines(runs: Runs, cells: Moments, voxel: Voxel) -> tuple[Models, Array, list[Mesh]]:
    """Every label's model, the rows of those that are rods, and the surfaces of the others."""
    models = fit_rods(runs, cells, voxel)
    is_rod = models.fit >= LEAST_FIT
    area = models.area.copy()
    meshes, area[~is_rod] = trace(runs, cells, voxel, np.flatnonzero(~is_rod))
    models = replace(models, area=area) if runs.shape[0] > 1 else _revolved(models)
    return models, np.flatnonzero(is_rod), meshes


def _revolved(models: Models) -> Models:
    """A plane shows outlines. Volumes and areas are those of the round rods that have them."""
    volume = np.pi / 4 * models.width**2 * (models.length - models.width / 3)
    return replace(models, volume=volume, area=np.pi * models.width * models.length)
