"""Track a series with cytoloom's graph tracker, and check each link against the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np

from cytoloom.frames import Array, LabelFrame
from cytoloom.registration.transform import Transform
from cytoloom.scoring.lineages import Cell, match_frames, score_lineage
from cytoloom.tracking.settings import TrackSettings
from cytoloom.tracking.step import track


@dataclass(frozen=True)
class Series:
    """Cells as found, the true labels, and for each frame the true parent of each true label."""

    found: Sequence[LabelFrame]
    labels: Sequence[Array]
    parents: Sequence[Mapping[int, int]]

    @cached_property
    def matches(self) -> dict[Cell, int]:
        return match_frames(self.labels, (frame.labels for frame in self.found))

    @cached_property
    def truth(self) -> nx.DiGraph:
        """The true links between cells that are in view."""
        present = [set(np.unique(labels).tolist()) for labels in self.labels]
        return nx.DiGraph(
            ((frame - 1, parent), (frame, label))
            for frame in range(1, len(present))
            for label, parent in self.parents[frame].items()
            if label in present[frame] and parent in present[frame - 1]
        )

    def track(self, transforms: Sequence[Transform]) -> nx.DiGraph:
        return track(self.found, transforms, TrackSettings(method="graph", close_gaps=False))

    def right(self, lineage: nx.DiGraph) -> nx.DiGraph:
        """The links that are true, between true labels."""
        renamed = ([(cell[0], self.matches.get(cell)) for cell in link] for link in lineage.edges)
        return nx.DiGraph(
            (earlier, later) for earlier, later in renamed if self.truth.has_edge(earlier, later)
        )

    def divisions(self, lineage: nx.DiGraph) -> tuple[int, int]:
        """How many divisions were found with the right mother and daughters, and how many there are."""
        scores = score_lineage(self.truth, lineage, self.matches)
        true = int(scores["true_divisions"])
        return round(scores["division_recall"] * true), true


def links_a_pair(lineage: nx.DiGraph, frames: int) -> Array:
    return np.bincount([frame for (frame, _), _ in lineage.edges], minlength=frames - 1)


def lineage_lengths(lineage: nx.DiGraph) -> Array:
    """For each family of linked cells, the number of intervals over which it is followed without a break."""
    return np.array([max(cells)[0] - min(cells)[0] for cells in nx.weakly_connected_components(lineage)], int)


def mean_length(lineage: nx.DiGraph) -> float:
    return float(lineage_lengths(lineage).mean()) if len(lineage) else 0.0
