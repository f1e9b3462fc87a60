"""Which of the tables' columns the report shows, most telling first."""

from collections.abc import Iterable

import networkx as nx
import pandas as pd

SIZES = {"biofilm": ("length_um", "width_um", "volume_um3"), "tissue": ("volume_um3", "neighbours")}
CELL_HISTOGRAMS = {
    "biofilm": (
        *SIZES["biofilm"],
        *("tilt_deg", "substrate_distance_um", "neighbour_distance_um", "local_density", "nematic_order"),
    ),
    "tissue": (
        *SIZES["tissue"],
        *("wall_area_um2", "length_um", "volume_growth", "area_growth", "growth_anisotropy"),
        "sister_asymmetry",
    ),
}
TRACK_HISTOGRAMS = {
    "biofilm": ("elongation_rate_per_h", "division_time_min", "division_length_um", "speed_um_per_h"),
    "tissue": ("growth_rate_per_h", "division_time_min", "birth_volume_um3", "division_volume_um3"),
}
CURVES = {
    "biofilm": ("cell_count", "biovolume_um3", "height_um", "median_length_um"),
    "tissue": ("cell_count", "biovolume_um3", "median_volume_um3"),
}
_NOT_MEASURES = ("sample", "condition", "replicate", "frame", "time_min", "label", "previous", "parent_track")


def filled(table: pd.DataFrame, columns: Iterable[str]) -> list[str]:
    """Those of `columns` that hold any value."""
    return [column for column in columns if column in table and table[column].notna().any()]


def colourable(cells: pd.DataFrame, kind: str) -> list[str]:
    """Every measure of a cell."""
    first = ("track", "lineage", *SIZES[kind], "layer", "channel_class", "confidence", *CELL_HISTOGRAMS[kind])
    return filled(cells, (name for name in dict.fromkeys((*first, *cells)) if name not in _NOT_MEASURES))


def whole_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Without the cells, or tracks, that the field's edge cuts."""
    return table[table["at_edge"].ne(True).fillna(True)] if "at_edge" in table else table


def clock(frames: pd.DataFrame) -> tuple[pd.Series, str]:
    """Each row's place on a time axis, and that axis's title."""
    if frames.empty or frames["time_min"].isna().any():
        return frames["frame"], "Frame"
    if frames["time_min"].max() > 300:
        return frames["time_min"] / 60, "Time (h)"
    return frames["time_min"], "Time (min)"


def families(tracks: pd.DataFrame) -> nx.DiGraph:
    """Tracks, each with edges to its daughters."""
    graph = nx.DiGraph()
    graph.add_nodes_from(tracks["track"].tolist())
    born = tracks.dropna(subset="parent_track")
    graph.add_edges_from(zip(born["parent_track"].tolist(), born["track"].tolist(), strict=True))
    return graph


def founders(graph: nx.DiGraph) -> dict[int, int]:
    """The first ancestor of each track."""
    founder: dict[int, int] = {}
    for track in nx.topological_sort(graph):
        founder[track] = next((founder[mother] for mother in graph.predecessors(track)), track)
    return founder
