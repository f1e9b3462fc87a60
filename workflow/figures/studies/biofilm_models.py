"""Wang (2021), figure 5.6: a biofilm as axes, rods, active surfaces and a hull, and what they measure."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import tifffile
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from cytoloom.deconvolution.step import deconvolve
from cytoloom.frames import Array, Voxel
from cytoloom.preparation.step import prepare
from cytoloom.reconstruction.mesh import Mesh
from cytoloom.reconstruction.settings import ReconstructSettings
from cytoloom.reconstruction.step import Reconstruction, reconstruct
from cytoloom.scoring.labels import match_cells
from cytoloom.segmentation.step import segment
from cytoloom.simulation.colony import Strain
from cytoloom.simulation.timelapse import Experiment, film
from figures import plots
from figures.scores import Scores
from figures.study import Effort, Plate

MAKES = ("wang-figure-5.6",)
READS = ("biofilm/myxo.tif",)
ROD, FREE, HELD, CORRECTED = "rod", "active surface, as hers", "active surface", "rod corrected by the image"
_METHODS = {
    ROD: ReconstructSettings(method="rod"),
    FREE: ReconstructSettings(method="active_surface", shape_prior=0, keep_apart=False),
    HELD: ReconstructSettings(method="active_surface"),
    CORRECTED: ReconstructSettings(),
}
_VOXEL: Voxel = (0.1, 0.1, 0.1)
_SHEWANELLA = Strain(width=0.75, division_length=4.5, curvature=0.25)


@dataclass(frozen=True)
class _Biofilm:
    restored: Array
    labels: Array
    built: dict[str, Reconstruction]


def run(effort: Effort) -> Iterator[Plate]:
    scores = Scores({"median volume error (%)": "lower", "volume bias (%)": "neither"}, list(_METHODS))
    for seed in effort.seeds(quick=2, full=5):
        experiment = Experiment(1, 100, (40, 128, 128), _VOXEL, packing=0.85, strain=_SHEWANELLA, seed=seed)
        raw, truth, snapshot = next(film(experiment))
        image = prepare(raw, _VOXEL)
        biofilm = _model(image, deconvolve(image, experiment.imaging.psf(_VOXEL)))
        rods, cut = (
            snapshot.rods,
            np.unique(np.concatenate([truth.take([0, -1], axis).ravel() for axis in range(3)])),
        )
        volumes = dict(
            zip(rods.label, np.pi * rods.radius**2 * (rods.length - 2 * rods.radius / 3), strict=True)
        )
        pairs = [(true, found) for true, found in match_cells(truth, biofilm.labels)[0] if true not in cut]
        for method, built in biofilm.built.items():
            measured = dict(zip(built.models.label, built.models.volume, strict=True))
            errors = 100 * np.array([measured[found] / volumes[true] - 1 for true, found in pairs])
            values = float(np.median(np.abs(errors))), float(np.median(errors))
            scores.add("simulated", method, dict(zip(scores.measures, values, strict=True)))
    data = "Simulated: biofilms of curved rods, at signal-to-background 2.2."
    if effort.data:
        myxo = tifffile.imread(effort.data / READS[0]).astype(np.float32)
        biofilm = _model(myxo, myxo)
        data = (
            "Simulated and public: the picture is of a real, deconvolved M. xanthus biofilm (Zhang et al. "
            "2020). The errors are from simulated biofilms of curved rods, at signal-to-background 2.2."
        )
    yield Plate(
        name=MAKES[0],
        title="A biofilm reconstructed, and its cells measured",
        data=data,
        figure=_draw(biofilm),
        scores=scores,
        notes="She traced the axes by hand; here they come from the U-Net's cells. Her active surface has "
        "no shape prior, and she saw it swell at weak edges. The rod corrected by the image is cytoloom's "
        "default.",
    )


def _model(image: Array, restored: Array) -> _Biofilm:
    labels = segment(image, _VOXEL)
    built = {
        method: reconstruct(labels, _VOXEL, settings, image=image if method == CORRECTED else restored)
        for method, settings in _METHODS.items()
    }
    return _Biofilm(restored, labels, built)


def _draw(biofilm: _Biofilm) -> Figure:
    figure, axes = plots.grid(2, 4, height=2.7)
    rods = biofilm.built[ROD]
    projection, titles = (
        biofilm.restored.max(axis=0),
        ("(ii) Axes", "(iii) Rods", "(iv) Active surfaces", "(v) Hull"),
    )
    plots.show_image(axes[0, 0], projection, "(i) Maximum projection")
    for panel, title in zip(axes.flat[1:5], titles, strict=True):
        plots.show_image(panel, np.zeros((*projection.shape, 3)), title)
    for label, axis in zip(rods.models.label, rods.models.axis / _VOXEL, strict=True):
        axes[0, 1].plot(axis[:, 2], axis[:, 1], color=plots.label_colours(label), scalex=False, scaley=False)
    for panel, mesh in zip(axes.flat[2:5], (rods.cells, biofilm.built[HELD].cells, rods.hull), strict=True):
        _show_mesh(panel, mesh)

    volume, elevation, nearest = axes[1, 1:]
    bins = np.linspace(0, 1.5 * np.percentile(rods.models.volume, 98), 16)
    for method in (ROD, FREE, HELD):
        volume.hist(biofilm.built[method].models.volume, bins, histtype="step", linewidth=1.4, label=method)
    volume.set(
        title="(vi) Measures", xlabel="volume (µm³)", ylabel="cells", ylim=(0, 1.5 * volume.get_ylim()[1])
    )
    volume.legend(fontsize=8)
    elevation.hist(
        np.degrees(np.arcsin(np.abs(rods.models.direction[:, 0]).clip(max=1))), np.arange(0, 91, 10)
    )
    elevation.set(xlabel="elevation (degrees)")
    centres = rods.models.axis.mean(axis=1)
    nearest.hist(KDTree(centres).query(centres, 2)[0][:, 1], 12)
    nearest.set(xlabel="nearest centre (µm)")
    return figure


def _show_mesh(panel: Axes, mesh: Mesh) -> None:
    """From above: the faces that look up, the lowest first, shaded by their slope."""
    centre, normal = mesh.facets()
    up = normal[:, 0] / np.linalg.norm(normal, axis=1).clip(1e-12)
    seen = np.flatnonzero(up > 0)
    seen = seen[centre[seen, 0].argsort()]
    colours = plots.label_colours(mesh.label[mesh.faces[seen, 0]].clip(1)) * (0.3 + 0.7 * up[seen, None])
    corners = (mesh.vertices / _VOXEL)[mesh.faces[seen]][..., :0:-1]
    faces = PolyCollection(list(corners), facecolors=colours, antialiased=False, rasterized=True)
    panel.add_collection(faces, autolim=False)
