"""Join one sample's frames into its tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cytoloom.measurement import columns
from cytoloom.measurement.filtered import filter_tracks
from cytoloom.measurement.results import Measurements, Tables
from cytoloom.measurement.settings import MeasureSettings
from cytoloom.measurement.tracks import measure_tracks
from cytoloom.registration.transform import Transform
from cytoloom.shapes.rod_filter import RodShapes

_LINKS = ["previous", "track", "parent_track"]


def tabulate(
    name: str,
    measurements: Mapping[int, Measurements],
    lineage: pd.DataFrame | None = None,
    times: Mapping[int, float | None] | None = None,
    settings: MeasureSettings | None = None,
    *,
    transforms: Sequence[Transform] | None = None,
    condition: str | None = None,
    replicate: str | None = None,
) -> Tables:
    """The tables of one sample, from what `measure` returned for each frame number.

    `lineage` has the columns frame, label, previous, track and parent_track. `times` are in minutes; without
    them, rates stay empty. `transforms` has one map for each pair of consecutive frames.
    """
    settings = settings or MeasureSettings()
    cell_parts, wall_parts, shape_parts, frame_rows = [], [], [], []
    for number in sorted(measurements):
        measured, time = measurements[number], (times or {}).get(number)
        when: dict[str, Any] = {
            "sample": name,
            "frame": number,
            "time_min": np.nan if time is None else float(time),
        }
        frame_rows.append(when | measured.frame)
        cell_parts.append(measured.cells.assign(**when))
        shape_parts.append(vars(RodShapes.of(measured.models)).values())
        if measured.walls is not None:
            wall_parts.append(measured.walls.assign(sample=name, frame=number))
    frames = pd.DataFrame(frame_rows).reindex(columns=columns.names(columns.FRAMES))
    cells = pd.concat(cell_parts, ignore_index=True)
    shapes = RodShapes(*map(np.concatenate, zip(*shape_parts, strict=True)))
    del cell_parts, shape_parts

    if lineage is not None:
        cells = cells.merge(lineage[["frame", "label", *_LINKS]], on=["frame", "label"], how="left")
    cells = _in_order(cells, columns.names(columns.CELLS)).astype(dict.fromkeys(_LINKS, "Int64"))
    cells, gaps = filter_tracks(cells, shapes, frames, settings)
    tracks = measure_tracks(cells, frames, transforms)

    walls = None
    flags: list[str] = []
    if wall_parts:
        from cytoloom.measurement.tissue_growth import measure_growth

        walls = _in_order(pd.concat(wall_parts, ignore_index=True), ["sample", "frame"])
        cells, flags = measure_growth(cells, walls)
    if cells.shape_outlier.mean() > 0.1:
        flags.append(
            "Over a tenth of the cells differ sharply from the rest of their track, which points to merged, "
            "split or wrongly linked cells. They are marked in `shape_outlier`."
        )
    design = {"sample": name, "condition": condition, "replicate": replicate}
    return Tables(
        cells.assign(**design),
        frames.assign(**design),
        tracks.assign(**design)[columns.names(columns.TRACKS)],
        gaps.assign(sample=name)[columns.names(columns.GAPS)].reset_index(drop=True),
        walls,
        flags,
    )


def _in_order(table: pd.DataFrame, first: list[str]) -> pd.DataFrame:
    """These columns, empty where nothing filled them, and then any others."""
    return table.reindex(columns=list(dict.fromkeys([*first, *table])))
