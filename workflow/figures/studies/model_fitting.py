"""Wang (2021), table 5.1 and figure 5.2: rods fitted to the cells that m-LCuts finds in a clump."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import moments
from cytoloom.geometry.rods import Rods, paint
from cytoloom.preparation.step import prepare
from cytoloom.reconstruction.settings import ReconstructSettings
from cytoloom.reconstruction.step import reconstruct
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.step import refine
from cytoloom.scoring.labels import match_cells, score_labels
from cytoloom.segmentation.step import segment
from cytoloom.simulation.timelapse import Experiment, film
from figures import plots
from figures.scores import Scores
from figures.study import Effort, Plate, Table

MAKES = ("wang-table-5.1", "wang-figure-5.2")
ROD, CORRECTED = "m-LCuts, rod model", "m-LCuts, rod corrected by the image"
# For each of her regions: our number of cells, and her SGA and SBF1.
_REGIONS = (
    (2, 0.756, 0.918),
    (3, 0.825, 0.933),
    (4, 0.649, 0.888),
    (5, 0.799, 0.916),
    (6, 0.790, 0.929),
    (7, 0.707, 0.918),
    (8, 0.752, 0.916),
)
_VOXEL: Voxel = (0.1, 0.1, 0.1)
_IOU, _MARGIN = 0.4, 8
_DATA = (
    "Simulated: clumps of 2 to 8 neighbours in dense biofilms at signal-to-background 2.2. A clump's mask is "
    "the U-Net's cells, fused into one binary object."
)


def run(effort: Effort) -> Iterator[Table | Plate]:
    scores = Scores({"SGA": "higher", "SBF1": "higher", "counting accuracy": "higher"}, [ROD, CORRECTED])
    figure, axes = plots.grid(4, len(_REGIONS), height=1.6)
    for seed in effort.seeds(quick=2, full=5):
        raw, truth, _ = next(film(Experiment(1, 110, (48, 128, 128), _VOXEL, seed=seed)))
        image = prepare(raw, _VOXEL)
        found, rng = segment(image, _VOXEL), np.random.default_rng(seed)
        for number, (count, _, _) in enumerate(_REGIONS):
            box, true, mask = _clump(truth, found, count, rng)
            cells = refine(mask, _VOXEL, RefineSettings(mode="split"))
            fitted = {
                ROD: _painted_models(cells, ReconstructSettings(method="rod"), None),
                # The light of the cells around the clump is explained by their own models.
                CORRECTED: _painted_models(cells, ReconstructSettings(), image[box], found[box] * ~mask),
            }
            for method, labels in fitted.items():
                score = score_labels(true, labels, _VOXEL, _IOU)
                values = {"SGA": score["sga"], "SBF1": score["sbf1"], "counting accuracy": score["f1"]}
                scores.add(f"region {number + 1}", method, values)
            if seed == 0:
                for panel, labels in zip(axes[:, number], (true, mask * 1, cells, fitted[ROD]), strict=True):
                    plots.show_labels(panel, labels)
                    panel.set(adjustable="datalim", box_aspect=1, facecolor="black")
                axes[0, number].set_title(f"Region {number + 1}")
    for panel, name in zip(axes[:, 0], ("Truth", "Mask", "m-LCuts", "Rod models"), strict=True):
        panel.set_ylabel(name)
    for number, (_, sga, sbf1) in enumerate(_REGIONS, 1):
        scores.quote(f"region {number}", ROD, {"SGA": sga, "SBF1": sbf1})
    yield Table(
        name=MAKES[0],
        title="Accuracy of the fitted cell models",
        data=_DATA,
        scores=scores,
        notes=f"SGA and SBF1 are the mean Dice and boundary F1 of the cells that match at IoU {_IOU}; "
        "counting accuracy shows how many do. Region n has n + 1 cells, and is not her region n. Our rods "
        "may bend, and our masks come from a different network than hers.",
    )
    yield Plate(
        name=MAKES[1], title="Cell models fitted to clumps, seen from above", data=_DATA, figure=figure
    )


def _clump(
    truth: Array, found: Array, count: int, rng: np.random.Generator
) -> tuple[tuple[slice, ...], Array, Array]:
    """The box around some uncut cells that lie together, their true labels in it, and their fused mask."""
    cells = moments(truth, _VOXEL)
    whole = ((cells.start > 0) & (cells.stop < truth.shape)).all(axis=1)
    centres = cells.centre[whole]
    chosen = cells.label[whole][np.linalg.norm(centres - rng.choice(centres), axis=1).argsort()[:count]]
    true = truth * np.isin(truth, chosen)
    [tight] = ndimage.find_objects((true > 0) * 1)
    box = tuple(slice(max(side.start - _MARGIN, 0), side.stop + _MARGIN) for side in tight)
    mask = np.isin(found[box], match_cells(true, found, 0.1)[0][:, 1])
    return box, true[box], mask | ndimage.binary_closing(mask)


def _painted_models(
    cells: Array, settings: ReconstructSettings, image: Array | None, others: Array | int = 0
) -> Array:
    labels = np.where(cells > 0, cells, (others + cells.max()) * np.greater(others, 0))
    models = reconstruct(labels, _VOXEL, settings, image=image).models
    models = models.take(models.label <= cells.max())
    return paint(Rods(models.label, models.axis.astype(float), models.width / 2), cells.shape, _VOXEL)
