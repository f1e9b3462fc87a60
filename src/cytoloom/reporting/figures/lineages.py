"""Lineage trees of a sample's largest families."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from cytoloom.reporting.figures.plot import INK, Plot, panels
from cytoloom.reporting.measures import clock, families, founders
from cytoloom.reporting.results import SampleResults
from cytoloom.reporting.wording import title

_MOST_FAMILIES = 24
_MOST_TRACKS = 220
_MOST_GENERATIONS = 8


def lineage_trees(results: SampleResults) -> Plot | None:
    graph = families(results.tracks)
    if len(results.labels) < 2 or not graph:
        return None
    founder = founders(graph)
    lifetimes = Counter(results.cells["track"].map(founder).value_counts().to_dict())
    sizes = Counter(founder.values())
    roots: list[int] = []
    drawn = 0
    for root in sorted(sizes, key=lambda root: (-sizes[root], -lifetimes[root], root))[:_MOST_FAMILIES]:
        if roots and drawn + sizes[root] > _MOST_TRACKS:
            break
        roots.append(root)
        drawn += sizes[root]
    early = [track for root in roots for track in nx.bfs_tree(graph, root, depth_limit=_MOST_GENERATIONS)]
    graph = graph.subgraph(early)
    place = _places(graph, roots)
    time, time_title = clock(results.frames)
    cells = results.cells[results.cells["track"].isin(place)].sort_values("frame")
    # A cell's line reaches halfway to the frames before and after, so a fork lies between two frames.
    times = time.to_numpy(float)
    halfway = np.concatenate([[1.2 * times[0] - 0.2 * times[1]], (times[1:] + times[:-1]) / 2, times[-1:]])
    position = pd.Index(results.frames["frame"]).get_indexer(cells["frame"])
    cells = cells.assign(x=cells["track"].map(place), start=halfway[position], end=halfway[position + 1])
    lives = cells[["x", "start", "x", "end"]].to_numpy(float).reshape(-1, 2, 2)
    ends = cells.groupby("track")["end"].last()
    forks = [[(place[daughter], ends[track]) for daughter in graph[track]] for track in place if graph[track]]
    figure, (axis,) = panels(1, 1, 3.6)
    thickness = float(np.clip(400 / len(place), 0.4, 3.5))
    axis.add_collection(LineCollection(forks, colors=INK, linewidths=min(thickness, 1), zorder=3))
    lines = LineCollection(list(lives), array=cells["volume_um3"], linewidths=thickness, capstyle="butt")
    axis.add_collection(lines)
    figure.colorbar(lines, label=title("volume_um3"), pad=0.01).outline.set_visible(False)
    axis.autoscale_view()
    axis.invert_yaxis()
    axis.set_xticks([place[root] for root in roots], map(str, roots), fontsize=8)
    axis.set(xlabel="Track of the founding cell", ylabel=time_title)
    axis.yaxis.set_major_locator(MaxNLocator(6, integer=time_title == "Frame", steps=[1, 2, 5, 10]))
    axis.xaxis.set(ticks_position="top", label_position="top")
    axis.spines["bottom"].set_visible(False)
    which = (
        "All families" if len(roots) == len(sizes) else f"The largest {len(roots)} of {len(sizes):,} families"
    )
    if len(place) < drawn:
        which += f", to generation {_MOST_GENERATIONS}"
    return Plot(figure, f"{which}. Time runs down, a fork is a division, and colour is the cell's volume.")


def _places(graph: nx.DiGraph, roots: list[int]) -> dict[int, float]:
    """Each track's place across the page: leaves side by side, and a mother midway between her daughters."""
    place: dict[int, float] = {}
    free = 0.0
    for root in roots:
        for track in nx.dfs_postorder_nodes(graph, root):
            daughters = [place[daughter] for daughter in graph.successors(track)]
            place[track] = (min(daughters) + max(daughters)) / 2 if daughters else free
            free += not daughters
        free += 1
    return place
