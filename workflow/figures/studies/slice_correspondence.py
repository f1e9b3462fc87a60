"""Mkrtchyan (2017), figure 3.6: following one slice through time needs the right slice of each stack."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import networkx as nx
import numpy as np

from cytoloom.frames import Array, LabelFrame
from cytoloom.geometry.moments import moments
from cytoloom.registration.settings import RegisterSettings
from cytoloom.registration.step import register
from cytoloom.registration.transform import Transform
from figures import plots
from figures.scores import Scores
from figures.studies.lineage_checks import Series, lineage_lengths, links_a_pair, mean_length
from figures.studies.meristems import HOURS, VOXEL, find_cells, grow, photograph
from figures.study import Effort, Plate

MAKES = ("mkrtchyan-figure-3.6",)
WHOLE, MAPPED = "whole stacks", "slice from the 3D map"
_HOURS_APART, _PHOTONS, _TURN, _SHIFT = 6, 30, 20, 3
_DEPTH = 5  # slices below the apex
_LANDMARKS = RegisterSettings(method="landmarks")


def run(effort: Effort) -> Iterator[Plate]:
    frames = effort.pick(6, HOURS // _HOURS_APART + 1)
    scores = Scores({"cells tracked a pair": "higher", "mean lineage length (h)": "higher"}, [WHOLE, MAPPED])
    counts: dict[str, list[Array]] = {}
    lengths: dict[str, list[Array]] = {}
    for seed in effort.seeds(quick=3, full=5):
        meristem = grow(50 + seed, frames, _HOURS_APART, _TURN, _SHIFT)
        stacks = [
            LabelFrame(find_cells(photograph(labels, _PHOTONS, 100 * seed + t)), VOXEL)
            for t, labels in enumerate(meristem.labels)
        ]
        for method, right in _true_links(Series(stacks, meristem.labels, meristem.parents)):
            counts.setdefault(method, []).append(links_a_pair(right, frames))
            lengths.setdefault(method, []).append(np.bincount(lineage_lengths(right), minlength=frames)[1:])
            values = len(right.edges) / (frames - 1), _HOURS_APART * mean_length(right)
            scores.add("", method, dict(zip(scores.measures, values, strict=True)))

    figure, [[left, right_panel]] = plots.grid(1, 2, height=3.2)
    for panel, runs in ((left, counts), (right_panel, lengths)):
        means = {method: np.mean(seeds, axis=0) for method, seeds in runs.items()}
        plots.grouped_bars(panel, np.arange(1, frames), means)
    left.set(title="A. Cells tracked", xlabel="later scan of the pair", ylabel="cells")
    right_panel.set(title="B. Lengths of lineages", xlabel="intervals followed", ylabel="lineages")
    figure.legend(*left.get_legend_handles_labels(), loc="outside right center")
    yield Plate(
        name=MAKES[0],
        title="Tracking in one slice, with and without slice correspondence",
        data=f"Simulated: meristems scanned every {_HOURS_APART} hours for {(frames - 1) * _HOURS_APART} "
        f"hours, each scan turned by up to {_TURN} degrees and starting at a random depth.",
        figure=figure,
        scores=scores,
        notes="The slice of like count and area is her equation 3.1. Each series of slices is registered by "
        "landmarks and tracked in 2D. cytoloom needs no slices, as it tracks whole stacks: for that method, "
        "only the cells in the slices that its 3D map picks are counted. Bars are means over the meristems.",
    )


def _true_links(whole: Series) -> Iterator[tuple[str, nx.DiGraph]]:
    """For each method, the true links that it finds among the cells of its slices."""
    start = int(whole.labels[0].any(axis=(1, 2)).argmax()) + _DEPTH
    transforms = register(whole.found, _LANDMARKS)
    for method, depths in (
        (MAPPED, _mapped(whole.found, transforms, start)),
        ("slice of like count and area", _alike(whole.found, start)),
        ("same slice", [start] * len(whole.found)),
    ):
        found = [
            LabelFrame(stack.labels[z : z + 1], VOXEL) for stack, z in zip(whole.found, depths, strict=True)
        ]
        truth = [labels[z : z + 1] for labels, z in zip(whole.labels, depths, strict=True)]
        slices = Series(found, truth, whole.parents)
        if method == MAPPED:
            yield WHOLE, whole.right(whole.track(transforms)).edge_subgraph(slices.truth.edges)
        yield method, slices.right(slices.track(register(found, _LANDMARKS)))


def _mapped(stacks: Sequence[LabelFrame], transforms: Sequence[Transform], start: int) -> list[int]:
    """Where the first slice's cells lie in each later stack."""
    points = moments(stacks[0].labels[start : start + 1], VOXEL).centre
    points[:, 0] = start * VOXEL[0]
    depths = [start]
    for transform, stack in zip(transforms, stacks[1:], strict=True):
        points = transform(points)
        depths.append(int(np.clip(np.rint(np.median(points[:, 0]) / VOXEL[0]), 0, len(stack.labels) - 1)))
    return depths


def _alike(stacks: Sequence[LabelFrame], start: int) -> list[int]:
    """From each slice, go to the next stack's slice that is nearest in cell count and tissue area."""
    features = [
        np.array([(np.count_nonzero(np.unique(plane)), np.count_nonzero(plane)) for plane in stack.labels])
        for stack in stacks
    ]
    depths = [start]
    for earlier, later in pairwise(features):
        here = earlier[depths[-1]]
        depths.append(int((np.abs(later - here) / np.maximum(later + here, 1)).sum(axis=1).argmin()))
    return depths
