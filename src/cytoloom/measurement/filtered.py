"""The shape filter's columns: sizes smoothed along each track, and estimates where a track skips a frame."""

import numpy as np
import pandas as pd

from cytoloom.measurement.columns import PLACE
from cytoloom.measurement.settings import MeasureSettings
from cytoloom.shapes.rod_filter import RodShapes, filter_rods
from cytoloom.shapes.smoothing import Paths

_FILTERED = ["volume_filtered_um3", "length_filtered_um", "width_filtered_um"]
_BATCH = 20_000
_MISFIT = 0.15


def filter_tracks(
    cells: pd.DataFrame, shapes: RodShapes, frames: pd.DataFrame, settings: MeasureSettings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells with the filter's columns, and the table of gaps. `shapes` has a row for each of `cells`."""
    size, is_outlier = shapes.size.copy(), np.zeros(len(cells), bool)
    rows = _with_gaps(cells, frames)
    estimate = np.empty((len(rows), 3))
    # A cut cell is smaller for a reason, so its frames are filtered apart from the whole ones.
    paths = Paths((2 * rows.track + rows.at_edge).to_numpy(int), rows.clock.to_numpy())
    source = rows.source.to_numpy(int)
    is_seen = source >= 0
    is_used = is_seen.copy()
    if settings.shape_filter == "biweight":
        # Two cells under one label seldom fit a rod. That tells even where they outnumber the right frames.
        is_used &= ~(rows.groupby(paths.path).rod_fit.transform("max") - rows.rod_fit > _MISFIT).to_numpy()
    is_rejected = ~is_used
    batch_of = paths.bounds[0] * -(-len(rows) // _BATCH) // max(len(rows), 1)
    for batch in np.unique(batch_of):
        part = np.flatnonzero(batch_of == batch)
        used = part[is_used[part]]
        smooth, is_rejected[used] = filter_rods(
            paths.take(part),
            is_used[part],
            shapes.take(source[used]),
            settings.shape_filter,
            settings.shape_fidelity,
        )
        estimate[part] = smooth.size
    size[source[is_seen]], is_outlier[source[is_seen]] = estimate[is_seen], is_rejected[is_seen]
    gaps = rows.assign(**dict(zip(_FILTERED, estimate.T, strict=True)))[~is_seen]
    cells = cells.assign(**dict(zip(_FILTERED, size.T, strict=True)), shape_outlier=is_outlier)
    return cells, gaps.sort_values(["frame", "track"])


def _with_gaps(cells: pd.DataFrame, frames: pd.DataFrame) -> pd.DataFrame:
    """A row for each frame that each track spans, in the filter's order. `source` is -1 in a gap."""
    seen = cells[["track", "at_edge", "rod_fit", *PLACE]].assign(
        source=np.arange(len(cells)), position=np.searchsorted(frames.frame, cells.frame)
    )
    seen = seen.dropna(subset="track").sort_values(["track", "position"])
    spans = (seen.groupby("track").position.shift(-1) - seen.position).fillna(1).to_numpy(int)
    row = np.repeat(np.arange(len(seen)), spans)
    later = np.arange(len(row)) - np.searchsorted(row, row)
    rows = seen.iloc[row].reset_index(drop=True)
    rows["position"] += later
    rows["source"] = np.where(later, -1, rows.source)
    following = seen[PLACE].to_numpy()[row + (later > 0)]
    rows[PLACE] += (later / spans[row])[:, None] * (following - rows[PLACE].to_numpy())
    time = frames.time_min.to_numpy()
    has_times = len(time) > 1 and (np.diff(time) > 0).all()
    clock = time / np.median(np.diff(time)) if has_times else np.arange(len(time), dtype=float)
    rows = rows.assign(
        frame=frames.frame.to_numpy()[rows.position], time_min=time[rows.position], clock=clock[rows.position]
    )
    return rows.sort_values(["track", "at_edge", "position"])
