"""Mkrtchyan (2017), table 3.1 and figures 3.4, 3.5 and 3.8: what registration does for tracking."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from cytoloom.frames import LabelFrame
from figures.scores import Scores
from figures.studies import tissue_registration_plates as plates
from figures.studies.lineage_checks import Series, mean_length
from figures.studies.meristems import HOURS, VOXEL, find_cells, grow, photograph
from figures.studies.registered_tracking import HOW, LANDMARKS, METHODS, lineages
from figures.studies.willis import paint, true_parents
from figures.study import Effort, Plate, Table

MAKES = ("mkrtchyan-table-3.1", "mkrtchyan-figure-3.4", "mkrtchyan-figure-3.5", "mkrtchyan-figure-3.8")
READS = ("tissue/willis/plant4_cells.csv.gz",)
_HOURS_APART, _PHOTONS = 6, 30
# The largest turn (degrees) and shift (um) of each dataset. She gives none, so they run from slight to gross.
_MOUNTINGS = ((45, 4), (3, 1), (15, 3), (8, 2), (25, 3), (90, 4), (5, 4), (180, 4))
# For each of her datasets: the true divisions, and those found after each of METHODS.
_QUOTED = (
    (34, (28, 30, 23, 25)),
    (21, (17, 17, 11, 12)),
    (15, (15, 15, 9, 9.5)),
    (16, (11.5, 12.5, 9.5, 10)),
    (23, (21, 23, 17, 19)),
    (16, (12.5, 13.5, 9, 9.5)),
)
_FOUND, _TRUE, _SHARE, _POOLED = "divisions found", "true divisions", "share found", "all datasets"


def run(effort: Effort) -> Iterator[Table | Plate]:
    frames, mountings = effort.pick((6, _MOUNTINGS[:3]), (HOURS // _HOURS_APART + 1, _MOUNTINGS))
    turns = sorted(turn for turn, _ in mountings)
    data = (
        f"Simulated: {len(mountings)} meristems, scanned every {_HOURS_APART} hours for "
        f"{(frames - 1) * _HOURS_APART} hours in slices 1.5 um apart, and remounted for each scan with "
        f"turns of up to {turns[0]} to {turns[-1]} degrees."
    )
    divisions = Scores({_FOUND: "neither", _TRUE: "neither", _SHARE: "higher"}, [LANDMARKS])
    links = Scores({"share of true links": "higher"}, [LANDMARKS])
    lengths = Scores({"mean lineage length (h)": "higher"}, [LANDMARKS])
    datasets = []
    for seed, (turn, shift) in enumerate(mountings):
        meristem = grow(seed, frames, _HOURS_APART, turn, shift)
        images = [photograph(labels, _PHOTONS, 100 * seed + t) for t, labels in enumerate(meristem.labels)]
        series = Series(
            [LabelFrame(find_cells(image), VOXEL) for image in images], meristem.labels, meristem.parents
        )
        tracked = lineages(series)
        right = {method: series.right(lineage) for method, lineage in tracked.items()}
        datasets.append(plates.Dataset(f"{seed + 1}: turns up to {turn}°", frames, series.truth, right))
        for method, lineage in tracked.items():
            found, true = series.divisions(lineage)
            divisions.add(_POOLED, method, {_SHARE: found / true})
            divisions.add(f"dataset {seed + 1}", method, {_FOUND: found, _TRUE: true})
            links.add(
                _POOLED, method, {"share of true links": len(right[method].edges) / len(series.truth.edges)}
            )
            lengths.add(
                _POOLED, method, {"mean lineage length (h)": _HOURS_APART * mean_length(right[method])}
            )
        if seed == 0:
            pair = plates.tracked_pair(images, series, tracked, frames // 2 - 1, _HOURS_APART)
    _quote(divisions, len(mountings))
    real = ""
    if effort.data:
        _add_real_plant(divisions, effort.data / READS[0])
        real = " Also plant 4 of Willis et al. (2016), with labels painted from its published cell centres."
    yield Table(
        name=MAKES[0],
        title="Cell divisions found after each registration",
        data=data.replace("Simulated", "Simulated and public" if real else "Simulated") + real,
        scores=divisions,
        notes=f"{HOW} A division counts if its mother and daughters are all right. Her counts are of one "
        "slice and ours of a whole stack, cut cells included, so only the shares compare. The quoted share "
        "is the mean of her six.",
    )
    for name, title, figure, scores in (
        (MAKES[1], "One pair of scans: linked cells share a colour, others are grey", pair, None),
        (MAKES[2], "Cells tracked across each pair of scans", plates.tracked_counts(datasets), links),
        (MAKES[3], "Lengths of cell lineages", plates.lineage_histograms(datasets), lengths),
    ):
        yield Plate(name=name, title=title, data=data, figure=figure, scores=scores, notes=HOW)


def _quote(scores: Scores, datasets: int) -> None:
    for column, method in enumerate(METHODS):
        scores.quote(
            _POOLED, method, {_SHARE: float(np.mean([found[column] / true for true, found in _QUOTED]))}
        )
        for number, (true, found) in enumerate(_QUOTED[:datasets], 1):
            scores.quote(f"dataset {number}", method, {_FOUND: found[column], _TRUE: true})


def _add_real_plant(scores: Scores, file: Path) -> None:
    """Only cells with a published parent are judged."""
    cells = pd.read_csv(file)
    frames = [paint(table) for _, table in cells.groupby("frame")]
    parents: list[dict] = [
        {},
        *(dict(true_parents(cells, *pair).items()) for pair in pairwise(range(len(frames)))),
    ]
    series = Series(frames, [frame.labels for frame in frames], parents)
    for method, lineage in lineages(series).items():
        found, true = series.divisions(lineage.subgraph(series.truth))
        scores.add("Willis, plant 4", method, {_FOUND: found, _TRUE: true, _SHARE: found / true})
