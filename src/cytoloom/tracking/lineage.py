"""A lineage as a table with a row a cell a frame, and as a graph."""

import networkx as nx
import numpy as np
import pandas as pd

from cytoloom.frames import Array

COLUMNS = ["frame", "label", "previous", "track", "parent_track"]


class Tracks:
    """Numbers tracks frame by frame. A track runs from birth or first sight to division or loss."""

    def __init__(self) -> None:
        self._frame = 0
        self._next_track = 1
        self._recent: list[tuple[Array, Array, Array]] = []

    def extend(self, labels: Array, pairs: Array, bridges: Array) -> pd.DataFrame:
        """The next frame's rows, for its sorted `labels`.

        `pairs` link labels of the frame before to them, and `bridges` labels of the frame before that.
        """
        previous, track, parent = np.zeros((3, len(labels)), np.int64)
        previous[np.searchsorted(labels, pairs[:, 1])] = pairs[:, 0]
        for (earlier, tracks, parents), links in zip(self._recent, (pairs, bridges), strict=False):
            source, row = np.searchsorted(earlier, links[:, 0]), np.searchsorted(labels, links[:, 1])
            divided = np.bincount(source)[source] > 1
            track[row] = np.where(divided, 0, tracks[source])
            parent[row] = np.where(divided, tracks[source], parents[source])
        new = np.flatnonzero(track == 0)
        track[new] = self._next_track + np.arange(len(new))
        self._next_track += len(new)
        self._recent = [(labels, track, parent), *self._recent[:1]]
        self._frame += 1
        return _table(np.c_[np.full(len(labels), self._frame - 1), labels, previous, track, parent])


def lineage_graph(table: pd.DataFrame) -> nx.DiGraph:
    """Nodes are (frame, label), with `track` and `parent_track` (None for a founder).

    Edges point forward in time, and span two frames where a gap was closed.
    """
    nodes, edges = [], []
    latest: dict[int, tuple[int, int]] = {}
    for frame, label, _, track, parent in (
        table[COLUMNS].sort_values("frame", kind="stable").to_numpy(int, na_value=0).tolist()
    ):
        nodes.append(((frame, label), {"track": track, "parent_track": parent or None}))
        if source := latest.get(track) or latest.get(parent):
            edges.append((source, (frame, label)))
        latest[track] = frame, label
    graph = nx.DiGraph()
    graph.update(edges, nodes)
    return graph


def _table(rows: Array) -> pd.DataFrame:
    """Zero stands for none, except as a frame."""
    return pd.DataFrame(
        {
            name: pd.arrays.IntegerArray(column.copy(), (column == 0) & (name != "frame"))
            for name, column in zip(COLUMNS, rows.T, strict=True)
        }
    )
