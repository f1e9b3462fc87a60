"""Wang (2021), table 2.1 and figure 2.2: Bact-3D on biofilms whose cells lie in layers."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from cytoloom.frames import Array
from cytoloom.scoring.labels import f1, match_cells
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment
from cytoloom.simulation.colony import Strain
from cytoloom.simulation.imaging import Imaging, image_rods
from cytoloom.simulation.layers import layered_film
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.staining import Stain
from figures import plots
from figures.baselines.bacteria import Segmenter, marked_watershed, region_level_set, tuned
from figures.scores import Scores
from figures.study import Effort, Plate, Table

MAKES = ("wang-table-2.1", "wang-figure-2.2")

_VOXEL = (0.077, 0.077, 0.077)
_MARGIN = 0.9  # um around the axes
_TUNING_SEED = 999
_SPECK = 400
_HOLLOW, _FILLED = "membrane stain", "cytosol stain"
_WATERSHED, _LEVEL_SET = "Watershed (Yan et al.)", "Chan-Vese level set"
_QUOTED = {"Bact-3D": (0.87, 0.086, 99.8), _WATERSHED: (0.558, 0.24, 56.5), "L2S": (0.888, 0.074, 5.3)}
_NOTES = (
    "Quoted values are the means of her five data sets. CD is 2 min(true, found) / (true + found), which "
    "compares counts alone, so the share of cells matched at an IoU of 0.5 is added. The baselines are built "
    "from scikit-image and tuned for each stain on another, smaller film: the watershed for cell F1, and the "
    "level set, which stands in for L2S, for Dice. Bact-3D has its default settings."
)


def run(effort: Effort) -> Iterator[Table | Plate]:
    side = effort.pick(6.5, 10.0)
    data = (
        f"Simulated: three layers of rods 0.9 um wide, {side:g} um square, with 77 nm voxels, a Gaussian "
        "blur of 0.25 um across and 0.4 um along z (FWHM), and a signal-to-background ratio of 2.2."
    )
    measures = {"Dice": "higher", "MSE": "lower", "CD (%)": "higher", "cells matched (%)": "higher"}
    scores = Scores(measures, ours=["Bact-3D"])  # type: ignore[arg-type]
    shown: dict[str, tuple[Array, dict[str, Array]]] = {}
    for case in effort.pick([_HOLLOW], [_HOLLOW, _FILLED]):
        methods = _methods(case)
        for seed in effort.seeds(quick=2, full=5):
            image, truth = _film(case, 3, side, seed)
            found = {name: method(image) for name, method in methods.items()}
            for name, labels in found.items():
                scores.add(case, name, dict(zip(measures, _measures(truth, labels), strict=True)))
            shown.setdefault(case, (image, {"Truth": truth} | found))
    for name, values in _QUOTED.items():
        scores.quote(_HOLLOW, name, dict(zip(measures, values, strict=False)))
    scores.skip("L2S", "no library provides it")
    yield Table(name=MAKES[0], title="Segmenting layered biofilms", data=data, scores=scores, notes=_NOTES)

    image, results = shown[_HOLLOW]
    figure, axes = plots.grid(2, len(results) + 1, 1.9)
    middle = len(image) // 2
    plots.show_image(axes[0, 0], image.max(axis=0), "Image")
    plots.show_image(axes[1, 0], image[middle])
    for column, (name, labels) in enumerate(results.items(), 1):
        plots.show_labels(axes[0, column], labels, name.replace(" (", "\n(").replace(" level", "\nlevel"))
        plots.show_labels(axes[1, column], labels[middle])
    axes[0, 0].set_ylabel("From above")
    axes[1, 0].set_ylabel("Middle slice")
    yield Plate(name=MAKES[1], title="Bact-3D beside a watershed and a level set", data=data, figure=figure)


def _film(case: str, layers: int, side: float, seed: int) -> tuple[Array, Array]:
    rods = layered_film(Strain(width=1.0), layers, side, seed).thinned(0.9)
    extent = np.array([layers - 1 + 2 * _MARGIN, side + _MARGIN, side + _MARGIN])
    imaging = Imaging(Stain(membrane=case == _HOLLOW), optics=PsfShape(0.25, 0.4, halo=0, lobes=0))
    rods = rods.moved(np.array([_MARGIN, *extent[1:] / 2]))
    return image_rods(
        rods, tuple((extent / _VOXEL).astype(int)), _VOXEL, imaging, np.random.default_rng(seed)
    )


def _methods(case: str) -> dict[str, Segmenter]:
    image, truth = _film(case, 2, 5.0, _TUNING_SEED)
    watershed = {"blur": (1.2, 2), "h": (0.15, 0.4, 0.8, 1.4), "hollow": [case == _HOLLOW], "speck": [_SPECK]}
    level_set = {"blur": (1, 2), "bias": (0.5, 1, 2), "speck": [_SPECK]}
    return {
        "Bact-3D": partial(segment, voxel=_VOXEL, settings=SegmentSettings(method="bact3d")),
        _WATERSHED: tuned(marked_watershed, watershed, image, partial(f1, truth)),
        _LEVEL_SET: tuned(region_level_set, level_set, image, lambda labels: _measures(truth, labels)[0]),
    }


def _measures(truth: Array, labels: Array) -> tuple[float, float, float, float]:
    true, found = (np.count_nonzero(np.unique(side)) for side in (truth, labels))
    wrong = np.logical_xor(truth, labels)
    dice = 1 - wrong.sum() / (np.count_nonzero(truth) + np.count_nonzero(labels))
    return (
        dice,
        wrong.mean(),
        200 * min(true, found) / (true + found),
        100 * len(match_cells(truth, labels)[0]) / true,
    )
