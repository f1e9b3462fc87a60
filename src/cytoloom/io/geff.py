"""Lineages in the Graph Exchange File Format (geff), version 1.

Written with zarr alone: the reference library would hold zarr and numcodecs at old versions.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import zarr

from cytoloom.frames import Array

# Property name: our column, and the unit as the format spells it.
_PROPERTIES = {
    "t": ("frame", "frame"),
    "z": ("z_um", "micrometer"),
    "y": ("y_um", "micrometer"),
    "x": ("x_um", "micrometer"),
    "label": ("label", None),
    "track": ("track", None),
    "time_min": ("time_min", "minute"),
    "volume_um3": ("volume_um3", "cubic micrometer"),
    "length_um": ("length_um", "micrometer"),
    "width_um": ("width_um", "micrometer"),
}


def write_geff(path: str | Path, cells: pd.DataFrame) -> None:
    """Write one sample's lineage. A node is a row of `cells`, counted from 0; edges point forward in time."""
    root = zarr.open_group(path, mode="w", zarr_format=2)
    root.create_array("nodes/ids", data=np.arange(len(cells), dtype=np.uint64))
    root.create_array("edges/ids", data=_edges(cells))
    properties = {}
    for name, (column, unit) in _PROPERTIES.items():
        dtype = "int64" if unit in (None, "frame") else "float64"
        root.create_array(f"nodes/props/{name}/values", data=cells[column].to_numpy(dtype, na_value=0))
        if cells[column].isna().any():
            root.create_array(f"nodes/props/{name}/missing", data=cells[column].isna().to_numpy())
        properties[name] = {"identifier": name, "dtype": dtype, "unit": unit}
    root.attrs["geff"] = {
        "geff_version": "1.1",
        "directed": True,
        "axes": [_axis(name, cells) for name in "tzyx"],
        "node_props_metadata": properties,
        "edge_props_metadata": {},
        "track_node_props": {"tracklet": "track"},
    }


def _axis(name: str, cells: pd.DataFrame) -> dict[str, Any]:
    column, unit = _PROPERTIES[name]
    extent = {"min": float(cells[column].min()), "max": float(cells[column].max())} if len(cells) else {}
    return {"name": name, "type": "time" if name == "t" else "space", "unit": unit, **extent}


def _edges(cells: pd.DataFrame) -> Array:
    """Pairs of rows: each cell after its last sighting, or after its mother's."""
    rows = cells[["track", "parent_track", "frame"]].assign(row=np.arange(len(cells))).sort_values("frame")
    by_track = rows.groupby("track")["row"]
    source = by_track.shift().fillna(rows["parent_track"].map(by_track.last()).astype("float64"))
    return np.column_stack([source, rows["row"]])[source.notna()].astype(np.uint64)
