"""Wang (2021), table 3.2 and figures 3.16, 3.17 and 3.19: joining the fragments of cells."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.step import refine
from cytoloom.scoring.labels import score_labels
from figures import plots
from figures.baselines.segment_graphs import normalised_cuts, region_merging
from figures.baselines.voxel_clusters import dbscan, gaussian_mixture
from figures.studies.dense_biofilms import CELL_VOXELS, DESCRIPTION, PRACTICE_SEED, VOXEL
from figures.studies.masked_regions import Region, fragments
from figures.studies.region_contests import (
    BASELINE,
    EXAMPLES,
    LOOSE_IOU,
    METRICS,
    Contest,
    Method,
    counting_accuracy,
    tuned,
)
from figures.study import Effort, Plate, Table

MAKES = ("wang-table-3.2", "wang-figure-3.16", "wang-figure-3.17", "wang-figure-3.19")
_QUOTED = {
    "Region merging": (0.721, 0.847, 0.866),
    "GMMs": (0.760, 0.815, 0.834),
    "DBSCAN": (0.571, 0.766, 0.786),
    "DensityClust": (0.615, 0.718, 0.739),
    "Recursive Ncut": (0.625, 0.762, 0.789),
    "m-LCuts": (0.812, 0.888, 0.900),
    BASELINE: (0.403, 0.676, 0.714),
}
_SIZE_LIMITS = (1600, 2000, 2400, 2800, 3400)  # voxels


def run(effort: Effort) -> Iterator[Table | Plate]:
    practice = fragments(effort.pick(10, 50), PRACTICE_SEED)
    methods: dict[str, Method] = {
        "Region merging": tuned(lambda size, r: region_merging(r.mask, size), _SIZE_LIMITS, practice),
        "GMMs": tuned(lambda size, r: gaussian_mixture(r.mask > 0, size), CELL_VOXELS, practice),
        "DBSCAN": tuned(lambda share, r: dbscan(r.mask > 0, share), (0.6, 0.7, 0.8, 0.9), practice),
        "Recursive Ncut": tuned(lambda size, r: normalised_cuts(r.mask, size), _SIZE_LIMITS, practice),
        "m-LCuts": lambda r: refine(r.mask, VOXEL, RefineSettings(mode="merge")),
    }
    contest = Contest.of(methods, fragments(effort.pick(25, 125), 0))
    scores = contest.scores("over-segmented", ["m-LCuts"], _QUOTED)
    scores.skip("DensityClust", "neither SciPy nor scikit-learn provides it")
    data = (
        f"Simulated: {len(contest.regions)} regions of 2 to 10 cells, from an h-minima watershed of "
        f"deconvolved {DESCRIPTION}, at signal-to-background 2.2 and 60% density."
    )
    yield Table(
        name=MAKES[0],
        title="Joining over-segmented masks",
        data=data,
        scores=scores,
        notes="The truth gives each voxel of a region to its nearest cell, so a segment that straddles two "
        "cells is partly wrong however it is joined. Each baseline has its main parameter tuned on other "
        f"biofilms; m-LCuts is only told to merge, as hers is. {METRICS}",
    )
    yield Plate(
        name=MAKES[1],
        title="Examples of joined fragments",
        data=data,
        figure=contest.examples("m-LCuts", least_cells=3),
        notes=EXAMPLES,
    )
    yield Plate(name=MAKES[2], title="Counting accuracy after joining", data=data, figure=contest.curves())
    yield Plate(
        name=MAKES[3],
        title="m-LCuts against the first segmentation's error",
        data=data,
        figure=_influence(contest),
        notes="The error is the share of a cell's voxels in the mask that lie outside the simulated cell. "
        "She finds that both scores fall as it grows.",
    )


def _initial_error(region: Region) -> float:
    inside = region.mask > 0
    cell = np.unique(region.truth[inside], return_inverse=True)[1]
    return float(np.mean(np.bincount(cell, region.cells[inside] != region.truth[inside]) / np.bincount(cell)))


def _influence(contest: Contest) -> Figure:
    pairs = list(zip(contest.regions, contest.results["m-LCuts"], strict=True))
    error = np.array([_initial_error(region) for region in contest.regions])
    measures = {
        "SGA": [score_labels(region.truth, labels, VOXEL, LOOSE_IOU)["sga"] for region, labels in pairs],
        "CA": [counting_accuracy(*pair) for pair in pairs],
    }
    figure = Figure((11, 5.4), layout="constrained")
    panels = figure.subplot_mosaic([["SGA", "SGA", *"abc"], ["CA", "CA", *"ABC"]])
    for name, values in measures.items():
        line, span = np.polynomial.Polynomial.fit(error, values, 1), np.array([error.min(), error.max()])
        panels[name].plot(error, values, "o", markersize=3)
        panels[name].plot(span, line(span), label=f"r = {np.corrcoef(error, values)[0, 1]:.2f}")
        panels[name].set(xlabel="initial segmentation error", ylabel=name, ylim=(0, 1.03))
        panels[name].legend(loc="lower left")
    for key, row in zip("abc", error.argsort()[[0, len(error) // 2, -1]], strict=True):
        region = contest.regions[row]
        plots.show_labels(panels[key], region.truth, f"Mask, error {error[row]:.2f}")
        plots.show_labels(panels[key.upper()], region.cells, "Simulated cells")
    return figure
