"""Wang (2021), table 2.2: LCuts on single planes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from cytoloom.frames import Array
from cytoloom.scoring.labels import f1, match_cells
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment
from cytoloom.simulation.colony import Strain
from cytoloom.simulation.imaging import Imaging, image_rods
from cytoloom.simulation.layers import monolayer
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.staining import Stain
from figures.baselines.bacteria import clustered_ridges, marked_watershed, ridge_points, tuned
from figures.scores import Scores
from figures.study import Effort, Table

MAKES = ("wang-table-2.2",)

_VOXEL = (0.15, 0.046, 0.046)
_STRAIN = Strain(width=0.69, division_length=2.76)
_TUNING_SEED = 999
_SPECK = 100
_MEASURES = ("GAcc (%)", "CAcc (%)")
_WATERSHED = "Watershed (SCT)"
_QUOTED = {
    "Average": {"LCuts": (91.6, 91.2), "DensityClust": (85.9, 87.2), _WATERSHED: (87.7, 86.5)},
    "Best": {"LCuts": (95.9, 95.1), "DensityClust": (94.6, 92.3), _WATERSHED: (94.4, 94.1)},
    "Worst": {"LCuts": (87.8, 85.2), "DensityClust": (78.3, 83.7), _WATERSHED: (77.8, 53.5)},
}
_DATA = (
    "Simulated: colonies of 20 to 60 touching rods, about 60 by 15 pixels of 46 nm at division, with a "
    "mottled cytosol stain, a blur of 0.22 um (FWHM) with a halo, and signal-to-background ratios of 1.4 to "
    "2.4. Hers are real images."
)
_NOTES = (
    "CAcc is the Dice score of cells, matched at an IoU of 0.5. GAcc is the Dice score of the image's ridge "
    "points: one is right if its label is matched to its true cell. The baselines are tuned for CAcc on "
    "another colony, and DBSCAN, which stands in for DensityClust, is given the cells' width. LCuts has its "
    "default settings."
)


def run(effort: Effort) -> Iterator[Table]:
    image, truth = _colony(_TUNING_SEED)
    watershed = {"blur": (1.5, 2, 3, 4), "h": (0.3, 0.6, 1, 1.5, 2.2), "hollow": [False], "speck": [_SPECK]}
    density = {"blur": (2, 3, 4), "reach": (1.5, 2.3, 3.2, 4.5, 6), "radius": [7], "speck": [2 * _SPECK]}
    methods: dict[str, Callable[[Array], Array]] = {
        "LCuts": partial(segment, voxel=_VOXEL, settings=SegmentSettings(method="lcuts")),
        _WATERSHED: tuned(marked_watershed, watershed, image, partial(f1, truth)),
        "DBSCAN": tuned(clustered_ridges, density, image, partial(f1, truth)),
    }
    scores, results = Scores(dict.fromkeys(_MEASURES, "higher"), ours=["LCuts"]), defaultdict(list)
    for seed in effort.seeds(quick=3, full=10):
        image, truth = _colony(seed)
        nodes = tuple(ridge_points(image, 3).T)
        for name, method in methods.items():
            labels = method(image)
            results[name].append((100 * _grouping(truth, labels, nodes), 100 * f1(truth, labels)))
            scores.add("Average", name, dict(zip(_MEASURES, results[name][-1], strict=True)))
    for case, extreme in (("Best", np.max), ("Worst", np.min)):
        for name, values in results.items():
            scores.add(case, name, dict(zip(_MEASURES, extreme(values, axis=0), strict=True)))
    for case, printed in _QUOTED.items():
        for name, pair in printed.items():
            scores.quote(case, name, dict(zip(_MEASURES, pair, strict=True)))
    scores.skip("DensityClust", "no library provides it")
    yield Table(
        name=MAKES[0], title="Finding bacteria in single planes", data=_DATA, scores=scores, notes=_NOTES
    )


def _colony(seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    rods = monolayer(_STRAIN, int(rng.integers(20, 61)), seed)
    rods = rods.moved((1.5 - rods.axis.min(axis=(0, 1))) * [0, 1, 1])
    height, width = ((rods.axis.max(axis=(0, 1)) + 1.5) / _VOXEL).astype(int)[1:]
    imaging = Imaging(Stain(mottle=0.1), optics=PsfShape(0.22, 0.55), sbr=rng.uniform(1.4, 2.4))
    return image_rods(rods, (1, height, width), _VOXEL, imaging, rng)


def _grouping(truth: Array, labels: Array, nodes: tuple[Array, ...]) -> float:
    pairs, partner = match_cells(truth, labels)[0], np.full(labels.max() + 1, -1)
    partner[pairs[:, 1]] = pairs[:, 0]
    right = np.count_nonzero(partner[labels[nodes]] == truth[nodes])
    return 2 * right / (np.count_nonzero(truth[nodes]) + np.count_nonzero(labels[nodes]))
