"""The reconstruct step."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np

from cytoloom.checks import check_labels, check_same_grid
from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import Moments, moments_of_runs
from cytoloom.geometry.runs import Runs, encode
from cytoloom.reconstruction.hull import wrap
from cytoloom.reconstruction.mesh import Mesh, join
from cytoloom.reconstruction.methods.rod import LEAST_FIT
from cytoloom.reconstruction.models import Models
from cytoloom.reconstruction.settings import ReconstructSettings
from cytoloom.section import method_names

METHODS = {name: f"cytoloom.reconstruction.methods.{name}" for name in method_names(ReconstructSettings)}


@dataclass(frozen=True)
class Reconstruction:
    """One frame's cell models, their closed surfaces, and the hull around them all."""

    models: Models
    cells: Mesh
    hull: Mesh
    estimates: dict[str, object]
    flags: list[str]


def reconstruct(
    labels: Array, voxel: Voxel, settings: ReconstructSettings | None = None, *, image: Array | None = None
) -> Reconstruction:
    """Give every label a model and a watertight surface, in micrometres. The labels are not changed.

    Sizes are corrected against `image`: the prepared one, not deconvolved.
    After Wang (2021), section 5.1.

    >>> labels = np.zeros((12, 12, 40), int)
    >>> labels[2:10, 2:10, 5:35] = 7
    >>> reconstruct(labels, (0.1, 0.1, 0.1)).models.length.round(1)
    array([3.1])
    """
    check_labels(labels, voxel)
    check_same_grid(image, labels.shape)
    runs = encode(labels)
    return reconstruct_runs(
        runs, moments_of_runs(runs, voxel), voxel, settings or ReconstructSettings(), image
    )


def reconstruct_runs(
    runs: Runs, moments: Moments, voxel: Voxel, settings: ReconstructSettings, image: Array | None = None
) -> Reconstruction:
    method = import_module(METHODS[settings.method])
    models, meshes, estimates, flags = method.model_cells(runs, moments, voxel, settings, image)
    cells = join(meshes)
    if not len(models.label):
        return Reconstruction(models, cells, Mesh(), {}, [])

    radius = settings.hull_radius
    if radius is None:
        estimates["reconstruct.hull_radius"] = radius = float(f"{2 * models.usual_width:.3g}")
    if np.mean(models.fit < LEAST_FIT) > 0.1:
        flags.append(
            "Over a tenth of the labels are not shaped like rods or spheres. They may be merged cells: "
            "check the outlines before trusting their lengths and widths."
        )
    return Reconstruction(models, cells, wrap(runs, voxel, radius), estimates, flags)
