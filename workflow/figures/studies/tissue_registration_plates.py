"""The figures of the study of tissue registration."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cytoloom.frames import Array
from figures import plots
from figures.studies.lineage_checks import Series, lineage_lengths, links_a_pair

_UNLINKED = 0.25


@dataclass(frozen=True)
class Dataset:
    """The true lineage, and those of each method's links that are true."""

    name: str
    frames: int
    truth: nx.DiGraph
    right: Mapping[str, nx.DiGraph]


def tracked_pair(
    images: Sequence[Array], series: Series, tracked: Mapping[str, nx.DiGraph], first: int, hours_apart: int
) -> Figure:
    """One slice of each scan. A cell has its mother's colour, and is grey if it has no link."""
    figure, axes = plots.grid(2, 1 + len(tracked), height=2.4)
    true_links = links_a_pair(series.truth, len(images))[first]
    for row, frame in enumerate((first, first + 1)):
        labels = series.found[frame].labels
        z = int(series.labels[frame].any(axis=(1, 2)).argmax()) + 5
        plots.show_image(axes[row, 0], images[frame][z], f"Raw, hour {frame * hours_apart}")
        for panel, (method, lineage) in zip(axes[row, 1:], tracked.items(), strict=True):
            mothers = np.zeros(labels.max() + 1, int)
            for earlier, later in lineage.edges:
                if earlier[0] == first:
                    mothers[(earlier, later)[row][1]] = earlier[1]
            colours = plots.label_colours(mothers)
            colours[1:][mothers[1:] == 0] = _UNLINKED
            right = links_a_pair(series.right(lineage), len(images))[first]
            title = (method, f"{right} of the stack's {true_links} links")[row]
            plots.show_image(panel, colours[labels[z]], title)
    rows, columns = np.nonzero(series.labels[first].any(axis=0) | series.labels[first + 1].any(axis=0))
    for panel in axes.flat:
        panel.set(xlim=(columns.min(), columns.max()), ylim=(rows.max(), rows.min()))
    return figure


def tracked_counts(datasets: Sequence[Dataset]) -> Figure:
    figure, panels = _panels(len(datasets))
    for panel, dataset in zip(panels, datasets, strict=True):
        pairs = np.arange(1, dataset.frames)
        counts = {method: links_a_pair(right, dataset.frames) for method, right in dataset.right.items()}
        plots.grouped_bars(panel, pairs, counts)
        panel.plot(pairs, links_a_pair(dataset.truth, dataset.frames), "k_", markersize=12, label="truth")
        panel.set(title=f"Dataset {dataset.name}", xlabel="later scan of the pair", ylabel="cells tracked")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    return figure


def lineage_histograms(datasets: Sequence[Dataset]) -> Figure:
    figure, panels = _panels(len(datasets) + 1)
    frames, methods = datasets[0].frames, ["truth", *datasets[0].right]
    counts = np.array(
        [
            [
                np.bincount(lineage_lengths(graph), minlength=frames)[1:]
                for graph in (one.truth, *one.right.values())
            ]
            for one in datasets
        ]
    )
    titles = [*(f"Dataset {dataset.name}" for dataset in datasets), "Mean of all"]
    for panel, title, rows in zip(panels, titles, [*counts, counts.mean(axis=0)], strict=True):
        plots.grouped_bars(panel, np.arange(1, frames), dict(zip(methods[1:], rows[1:], strict=True)))
        panel.plot(np.arange(1, frames), rows[0], "k_", markersize=12, label="truth")
        panel.set(title=title, xlabel="intervals followed", ylabel="lineages")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    return figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if count % 3 else 3
    figure, axes = plots.grid(math.ceil(count / columns), columns, height=2.3)
    return figure, list(axes.flat)
