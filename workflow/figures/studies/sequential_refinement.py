"""Wang (2021), table 3.3: splitting and then joining, on whole biofilms."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage
from skimage.segmentation import watershed

from cytoloom.frames import Array
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.step import refine
from cytoloom.scoring.labels import f1
from figures.baselines.segment_graphs import region_merging
from figures.baselines.voxel_clusters import gaussian_mixture
from figures.scores import Scores
from figures.studies import dense_biofilms as dense
from figures.study import Effort, Table

MAKES = ("wang-table-3.3",)
_METHODS = ("Initial", "1- GMMs", "2- Region merging", "1- m-LCuts", "2- m-LCuts")
_QUOTED = {
    "UM1": (0.67, 0.76, 0.72, 0.73, 0.74),
    "UM2": (0.43, 0.63, 0.62, 0.69, 0.70),
    "UM3": (0.53, 0.65, 0.64, 0.73, 0.75),
    "UM4": (0.57, 0.70, 0.68, 0.77, 0.77),
    "UM5": (0.56, 0.74, 0.72, 0.79, 0.78),
    "OM1": (0.67, 0.71, 0.71, 0.71, 0.72),
    "OM2": (0.63, 0.64, 0.66, 0.65, 0.67),
    "OM3": (0.65, 0.68, 0.67, 0.69, 0.65),
    "OM4": (0.68, 0.68, 0.68, 0.70, 0.73),
    "OM5": (0.83, 0.84, 0.82, 0.83, 0.85),
}


def run(effort: Effort) -> Iterator[Table]:
    scores = Scores({"CA": "higher"}, _METHODS[3:])
    for kind in ("UM", "OM"):
        truth, mask = _first_segmentation(f"{kind}1", dense.PRACTICE_SEED)
        size = max(dense.CELL_VOXELS, key=lambda size: f1(truth, _mixtures(mask, size), dense.IOU))
        split = _mixtures(mask, size)
        limit = max(
            (800, 1400, 2000, 2600), key=lambda most: f1(truth, region_merging(split, most), dense.IOU)
        )
        for number in range(1, effort.pick(2, 6)):
            case = f"{kind}{number}"
            for repeat in effort.seeds(quick=1, full=2):
                truth, mask = _first_segmentation(case, 5 * repeat + number)
                split = _mixtures(mask, size)
                ours = (
                    refine(mask, dense.VOXEL, RefineSettings(mode=mode)) for mode in ("split", "sequential")
                )
                results = mask, split, region_merging(split, limit), *ours
                for method, labels, quoted in zip(_METHODS, results, _QUOTED[case], strict=True):
                    scores.add(case, method, {"CA": f1(truth, labels, dense.IOU)})
                    scores.quote(case, method, {"CA": quoted})
    yield Table(
        name=MAKES[0],
        title="Splitting and joining in sequence",
        data=f"Simulated: {dense.DESCRIPTION}, of 130 cells, at signal-to-background 2.2 and 60% density.",
        scores=scores,
        notes="UM masks are the U-Net's interiors, at the threshold whose CA is nearest her row's. OM masks "
        "are h-minima watersheds at her 4%, and start far below hers. Step 1 splits; step 2 also joins. The "
        f"baselines' cell sizes are tuned on other biofilms. CA is at an IoU of {dense.IOU}, against "
        "whole cells.",
    )


def _first_segmentation(case: str, seed: int) -> tuple[Array, Array]:
    """The truth, and a mask of that case's kind."""
    film = dense.biofilm(seed)
    if case.startswith("OM"):
        return film.truth, dense.watershed_segments(dense.restored(film))
    output = dense.network_output(film)
    assert output.evidence is not None
    interiors = (ndimage.label(output.evidence > level)[0] for level in range(50, 130, 10))
    masks = (watershed(~output.evidence, cores, mask=output.labels > 0) for cores in interiors)
    return film.truth, min(masks, key=lambda mask: abs(f1(film.truth, mask, dense.IOU) - _QUOTED[case][0]))


def _mixtures(labels: Array, cell_voxels: float) -> Array:
    """Part each object that is larger than a cell."""
    parted, unused = np.zeros(labels.shape, np.int32), 0
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box is not None:
            own = labels[box] == label
            parts = gaussian_mixture(own, cell_voxels)[own]
            parted[box][own] = unused + parts
            unused += parts.max()
    return parted
