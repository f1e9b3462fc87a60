"""Wang (2021), table 3.1 and figures 3.14 and 3.15: splitting clumps of cells."""

from collections.abc import Iterator

import numpy as np

from cytoloom.frames import Array
from cytoloom.lcuts.linear_clusters import linear_clusters
from cytoloom.lcuts.medial_axis import depth_map, nearest_node, ridge, thin_out
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.step import refine
from figures.baselines.clump_watersheds import by_distance, by_intensity, by_recurrent_distance
from figures.baselines.voxel_clusters import gaussian_mixture, painted
from figures.studies.dense_biofilms import CELL_VOXELS, DESCRIPTION, PRACTICE_SEED, RADIUS, VOXEL
from figures.studies.masked_regions import Region, clumps
from figures.studies.region_contests import BASELINE, EXAMPLES, METRICS, Contest, Method, tuned
from figures.study import Effort, Plate, Table

MAKES = ("wang-table-3.1", "wang-figure-3.14", "wang-figure-3.15")
_QUOTED = {
    "Watershed": (0.065, 0.483),
    "H-minima": (0.473, 0.835),
    "Recurrent DT": (0.942, 0.971),
    "GMMs": (0.904, 0.919),
    "DensityClust": (0.842, 0.832),
    "LCuts": (0.826, 0.855),
    "refined LCuts": (0.972, 0.984),
    "m-LCuts": (0.982, 0.986),
    BASELINE: (0.046, 0.560),
}


def run(effort: Effort) -> Iterator[Table | Plate]:
    practice = clumps(effort.pick(5, 25), PRACTICE_SEED)
    methods: dict[str, Method] = {
        "Watershed": tuned(lambda blur, r: by_distance(r.mask > 0, blur), (1, 2, 2.5, 3), practice),
        "H-minima": tuned(
            lambda h, r: by_intensity(r.mask > 0, r.image, h), (0.05, 0.1, 0.15, 0.3), practice
        ),
        "Recurrent DT": tuned(
            lambda top, r: by_recurrent_distance(r.mask > 0, top), (0.65, 0.75, 0.85), practice
        ),
        "GMMs": tuned(lambda size, r: gaussian_mixture(r.mask > 0, size), CELL_VOXELS, practice),
        "LCuts": _lcuts,
        "refined LCuts": lambda r: refine(r.mask, VOXEL, RefineSettings(method="refined_lcuts")),
        "m-LCuts": lambda r: refine(r.mask, VOXEL),
    }
    contest = Contest.of(methods, clumps(effort.pick(20, 211), 0))
    scores = contest.scores("under-segmented", ["LCuts", "refined LCuts", "m-LCuts"], _QUOTED)
    scores.skip("DensityClust", "neither SciPy nor scikit-learn provides it")
    cells = np.mean([len(np.unique(region.truth)) - 1 for region in contest.regions])
    data = (
        f"Simulated: {len(contest.regions)} clumps of up to 29 cells, {cells:.0f} on average, in the U-Net's "
        f"mask of {DESCRIPTION}, at signal-to-background 2.2 and 60% density."
    )
    yield Table(
        name=MAKES[0],
        title="Splitting under-segmented masks",
        data=data,
        scores=scores,
        notes="Her masks are of the cells' interiors, and she scores their axes. These are of whole cells, "
        "which fuse more, and every voxel is scored. Each baseline has its main parameter tuned on other "
        f"biofilms; m-LCuts has its defaults. {METRICS}",
    )
    yield Plate(
        name=MAKES[1],
        title="Examples of split clumps",
        data=data,
        figure=contest.examples("m-LCuts", least_cells=4),
        notes=EXAMPLES,
    )
    yield Plate(name=MAKES[2], title="Counting accuracy after splitting", data=data, figure=contest.curves())


def _lcuts(region: Region) -> Array:
    """Linear clustering of the medial axis, without the later tests for necks and clutter."""
    mask = region.mask > 0
    depth = depth_map(mask, VOXEL)
    index = ridge(depth, VOXEL, 0.75 * min(RADIUS, depth.max()))
    nodes = index[thin_out(index * VOXEL, depth[*index.T], RADIUS / 2)] * VOXEL
    return painted(mask, linear_clusters(nodes, RADIUS)[nearest_node(nodes, np.argwhere(mask) * VOXEL)])
