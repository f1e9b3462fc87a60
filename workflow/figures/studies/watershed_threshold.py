"""Mkrtchyan (2017), figure 2.3: the watershed's h is right where the cells' areas vary least."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import tifffile
from matplotlib.figure import Figure
from skimage.segmentation import find_boundaries

from cytoloom.frames import Array, Voxel
from cytoloom.scoring.labels import f1
from figures import plots
from figures.baselines.h_minima import watershed_cells
from figures.scores import Scores
from figures.studies.meristems import HOURS, SLICE, VOXEL, find_cells, grow, photograph
from figures.study import Effort, Plate

MAKES = ("mkrtchyan-figure-2.3",)
READS = ("tissue/p58_raw.tif", "tissue/p58_labels.tif")
OURS = "automatic watershed"
_H = np.geomspace(0.01, 0.5, 14)
_BLUR_UM, _PHOTONS = 0.4, 15
# The flower bud of p58. The rest of that stack is dim, and its reference leaves cells out.
_P58_SLICES, _P58_BUD = (14, 10, 18, 22), np.s_[:, :325]
_P58_VOXEL: Voxel = (1.0, 0.2003, 0.2003)


@dataclass(frozen=True)
class _Sweep:
    """One plane, segmented at every h."""

    plane: Array
    automatic: Array
    cells: list[Array]
    variance: Array
    accuracy: Array


def run(effort: Effort) -> Iterator[Plate]:
    stacks = [grow(seed, 2, HOURS / 2).labels[1] for seed in effort.seeds(quick=3, full=8)]
    planes = [(photograph(true, _PHOTONS, seed)[SLICE], true[SLICE]) for seed, true in enumerate(stacks)]
    cases, data = {"simulated": (planes, VOXEL)}, "Simulated: slices through meristems."
    if effort.data:
        raw, true = (tifffile.imread(effort.data / name) for name in READS)
        cases["p58"] = [(raw[z][_P58_BUD], true[z][_P58_BUD]) for z in _P58_SLICES], _P58_VOXEL
        data = (
            "Simulated and public: slices through meristems, and four through the floral meristem p58 "
            "(OpenAlea; Fernandez et al. 2010), whose reference is itself a watershed."
        )
    scores = Scores({"cell F1": "higher"}, [OURS])
    figure, axes = plots.grid(2 * len(cases), 5, height=2.2)
    for row, (case, (planes, voxel)) in enumerate(cases.items()):
        sweeps = [_sweep(plane, truth, voxel) for plane, truth in planes]
        best = np.mean([sweep.accuracy for sweep in sweeps], axis=0).argmax()
        ours = [f1(truth, sweep.automatic) for sweep, (_, truth) in zip(sweeps, planes, strict=True)]
        for sweep, accuracy in zip(sweeps, ours, strict=True):
            scores.add(case, OURS, {"cell F1": accuracy})
            scores.add(case, "h of least variance", {"cell F1": sweep.accuracy[sweep.variance.argmin()]})
            scores.add(case, "h tuned on the answer", {"cell F1": sweep.accuracy[best]})
        _draw(figure, axes[2 * row : 2 * row + 2], case, sweeps, float(np.mean(ours)))
    yield Plate(
        name=MAKES[0],
        title="Choosing the watershed's threshold h",
        data=data,
        figure=figure,
        scores=scores,
        notes="The variance is over the squared mean area: the plain variance falls without end as cells "
        "are cut into crumbs. cytoloom minimises the spread of log sizes instead, and then joins pieces "
        "with no wall between them. The curves are scikit-image's h-minima and watershed. Every result is "
        "cut to the true outline of the tissue.",
    )


def _sweep(plane: Array, truth: Array, voxel: Voxel) -> _Sweep:
    # As in her figure, only the tissue is looked at: noise outside it has basins of its own.
    inside = truth > 0
    cells = [watershed_cells(plane, _BLUR_UM / voxel[1], h) * inside for h in _H]
    areas = [np.unique(labels[labels > 0], return_counts=True)[1] for labels in cells]
    variance = np.array([area.var() / area.mean() ** 2 if len(area) >= 10 else np.inf for area in areas])
    accuracy = np.array([f1(truth, labels) for labels in cells])
    return _Sweep(plane, find_cells(plane[None], voxel)[0] * inside, cells, variance, accuracy)


def _draw(figure: Figure, axes: Array, case: str, sweeps: list[_Sweep], ours: float) -> None:
    first = sweeps[0]
    least = int(first.variance.argmin())
    marks = {"B": 1, "C": least, "D": int(np.flatnonzero(np.isfinite(first.variance))[-1])}
    rows, columns = np.nonzero(first.automatic)
    view = np.s_[max(rows.min() - 8, 0) : rows.max() + 8, max(columns.min() - 8, 0) : columns.max() + 8]
    shown = {f"{mark}. h = {_H[index]:.2g}": first.cells[index] for mark, index in marks.items()}
    for panel, (title, labels) in zip(
        axes[0], {f"A. Raw, {case}": None, **shown, "cytoloom": first.automatic}.items(), strict=True
    ):
        plots.show_image(panel, first.plane[view], title)
        if labels is not None:
            panel.imshow(find_boundaries(labels[view], mode="inner")[..., None] * np.array([1, 0.6, 0, 1]))
    halves = axes[1, 0].get_gridspec()[axes[1, 0].get_subplotspec().rowspan.start, :].subgridspec(1, 2)
    for panel in axes[1]:
        panel.remove()
    left, right = (figure.add_subplot(half) for half in halves)
    left.plot(_H, first.variance, ".-")
    for mark, index in marks.items():
        left.annotate(
            mark, (_H[index], first.variance[index]), (0, 6), textcoords="offset points", ha="center"
        )
    left.set(xscale="log", xlabel="h, as a share of the image's range", ylabel="relative variance of areas")
    plots.curve(right, _H, [sweep.accuracy for sweep in sweeps], "watershed at this h", 0)
    right.axhline(ours, color="black", linestyle="--", linewidth=1, label="cytoloom")
    right.set(xscale="log", xlabel="h", ylabel="cell F1", ylim=(0, 1))
    right.legend()
