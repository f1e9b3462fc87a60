"""Wang (2021), figures 3.2 and 3.5: the U-Net, and refinement after it, over contrast and density."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cytoloom.frames import Array
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.step import refine
from cytoloom.scoring.labels import match_cells
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment, segment_in_detail
from figures import plots
from figures.scores import Scores
from figures.studies.dense_biofilms import DESCRIPTION, VOXEL, Biofilm, biofilm
from figures.studies.number_maps import number_map
from figures.study import Effort, Plate

MAKES = ("wang-figure-3.2", "wang-figure-3.5")
HERS, REFINED = "U-Net, three classes", "U-Net, three classes + refined LCuts"
DEFAULT = "U-Net, judged pieces + m-LCuts"
_STAINS = ("cytosol", "membrane")
_QUOTED_AT_LOWEST_SBR = (0.4682, 0.1197)
_QUOTED_AT_HIGH_SBR = {0.64: 0.99, 0.72: 0.60}
_SHOWN_PLANE = 9

type Grid = tuple[tuple[float, ...], tuple[float, ...]]


def run(effort: Effort) -> Iterator[Plate]:
    grid = effort.pick(((1.19, 2.2), (0.64, 0.72)), ((1.19, 1.4, 1.7, 2.2), (0.56, 0.64, 0.72)))
    seeds = effort.seeds(quick=1, full=2)
    # By method and measure: seed, stain, SBR, density.
    values = np.zeros((3, 2, len(seeds), 2, *map(len, grid)))
    examples = {}
    for seed, stain, row, column in product(seeds, *map(range, values.shape[3:])):
        film = biofilm(seed, grid[0][row], grid[1][column], membrane=bool(stain))
        results = _segmentations(film)
        values[:, :, seed, stain, row, column] = [_jaccards(film.truth, labels) for labels in results]
        if (row, column) == (1, len(grid[1]) - 1):
            examples[stain] = results[0][_SHOWN_PLANE]
    data = f"Simulated: {DESCRIPTION}, stained in the cytosol or the membrane; 130 cells each."
    notes = (
        "Counting accuracy here is TP / (TP + FP + FN), at an IoU of 0.5. She gives her grid of conditions "
        "only as a picture; 1.19 is the lowest signal-to-background (SBR) that her text names."
    )
    yield Plate(
        name=MAKES[0],
        title="The U-Net over contrast and density",
        data=data,
        figure=_before(values[0].mean(axis=1), grid, examples),
        scores=_scores({HERS: values[0, 1]}, grid),
        notes=f"The network is cytoloom's, in one pass, decoded as hers is: one cell an interior. She tunes "
        f"the interiors' threshold; here it is 0.5. {notes}",
    )
    yield Plate(
        name=MAKES[1],
        title="Refinement after the U-Net, over contrast and density",
        data=data,
        figure=_after(values.mean(axis=2), grid),
        scores=_scores(dict(zip((HERS, REFINED, DEFAULT), values[:, 1], strict=True)), grid),
        notes=f"She reports gains of over 0.10 from refined LCuts, and of 0.366 at most. {notes}",
    )


def _segmentations(film: Biofilm) -> tuple[Array, Array, Array]:
    found = segment_in_detail(film.image, VOXEL, SegmentSettings(passes=1))
    hers = segment(film.image, VOXEL, SegmentSettings(decoding="three_class", passes=1))
    refined = refine(hers, VOXEL, RefineSettings(method="refined_lcuts"))
    return hers, refined, refine(found.labels, VOXEL, confidence=found.confidence)


def _jaccards(truth: Array, found: Array) -> tuple[float, float]:
    """Over voxels, and over cells."""
    matched = len(match_cells(truth, found)[0])
    cells = sum(np.count_nonzero(np.bincount(labels.ravel())[1:]) for labels in (truth, found))
    return np.logical_and(truth, found).sum() / np.logical_or(truth, found).sum(), matched / (cells - matched)


def _scores(counting: dict[str, Array], grid: Grid) -> Scores:
    """The conditions for which her text gives a number."""
    scores = Scores({"counting accuracy": "higher"}, list(counting))
    for method, values in counting.items():
        cases = {
            f"{stain}, lowest SBR": (values[:, index, 0].mean(axis=1), _QUOTED_AT_LOWEST_SBR[index])
            for index, stain in enumerate(_STAINS)
        } | {
            f"cytosol, high SBR, density {density:.0%}": (values[:, 0, -1, grid[1].index(density)], quoted)
            for density, quoted in _QUOTED_AT_HIGH_SBR.items()
        }
        for case, (seeds, quoted) in cases.items():
            for value in seeds:
                scores.add(case, method, {"counting accuracy": value})
            if method == HERS:
                scores.quote(case, method, {"counting accuracy": quoted})
    return scores


def _before(means: Array, grid: Grid, examples: dict[int, Array]) -> Figure:
    figure, axes = plots.grid(2, 3, height=2.9)
    for index, stain in enumerate(_STAINS):
        _map(axes[index, 0], means[0, index], grid, f"{stain}: Jaccard index of voxels")
        _map(axes[index, 1], means[1, index], grid, "counting accuracy")
        plots.show_labels(axes[index, 2], examples[index], f"SBR {grid[0][1]}, density {grid[1][-1]:.0%}")
    return figure


def _after(means: Array, grid: Grid) -> Figure:
    figure, axes = plots.grid(2, 4, height=2.7)
    for (index, stain), (hers, refined, default) in zip(
        enumerate(_STAINS), np.moveaxis(means, 2, 0), strict=True
    ):
        _map(axes[index, 0], refined[0], grid, f"{stain}: Jaccard index\nafter refined LCuts")
        _map(axes[index, 1], refined[1], grid, "counting accuracy\nafter refined LCuts")
        _map(axes[index, 2], refined[1] - hers[1], grid, "gain in\ncounting accuracy", signed=True)
        _map(axes[index, 3], default[1], grid, "counting accuracy,\njudged pieces + m-LCuts")
    return figure


def _map(axes: Axes, values: Array, grid: Grid, title: str, signed: bool = False) -> None:
    number_map(axes, values, list(map(str, grid[0])), [f"{density:.0%}" for density in grid[1]], signed)
    axes.set(title=title, xlabel="density", ylabel="SBR")
