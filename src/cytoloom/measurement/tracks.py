"""A row for each cell's life: its growth, its division and its movement."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cytoloom.measurement.columns import PLACE
from cytoloom.registration.transform import Transform


def measure_tracks(
    cells: pd.DataFrame, frames: pd.DataFrame, transforms: Sequence[Transform] | None
) -> pd.DataFrame:
    """`cells` is one sample's table, in order of frame and with the shape filter's columns."""
    cells = cells.dropna(subset="track")
    cells = cells.assign(
        length_um=cells.length_um.mask(cells.shape_outlier, cells.length_filtered_um),
        volume_um3=cells.volume_um3.mask(cells.shape_outlier, cells.volume_filtered_um3),
    )
    by_track = cells.groupby("track")
    tracks = by_track.agg(
        parent_track=("parent_track", "first"),
        first_frame=("frame", "first"),
        last_frame=("frame", "last"),
        frame_count=("frame", "size"),
        start_min=("time_min", "first"),
        end_min=("time_min", "last"),
        at_edge=("at_edge", "any"),
    )
    is_born = tracks.parent_track.notna()
    tracks["divides"] = tracks.index.isin(tracks.parent_track.dropna())
    tracks["generation"] = _generations(tracks)
    for size in ("length_um", "volume_um3"):
        tracks[f"birth_{size}"] = by_track[size].first().where(is_born)
        tracks[f"division_{size}"] = by_track[size].last().where(tracks.divides)
    daughters_start = tracks.groupby("parent_track").start_min.min().reindex(tracks.index)
    tracks["division_time_min"] = (daughters_start - tracks.start_min).where(is_born)

    sound = cells[~cells.at_edge & ~cells.shape_outlier]
    tracks["elongation_rate_per_h"] = _slope(sound, sound.length_um.transform("log"))
    tracks["elongation_um_per_h"] = _slope(sound, sound.length_um)
    tracks["growth_rate_per_h"] = _slope(sound, sound.volume_um3.transform("log"))
    tracks["speed_um_per_h"] = _speed(sound, frames, transforms)
    return tracks.reset_index()


def _generations(tracks: pd.DataFrame) -> pd.Series:
    generation: dict[object, int] = {}
    for track, parent in tracks.sort_values("first_frame").parent_track.fillna(-1).items():
        generation[track] = generation.get(parent, -1) + 1
    return pd.Series(generation, dtype=int)


def _slope(cells: pd.DataFrame, values: pd.Series) -> pd.Series:
    """The least-squares change in an hour. NaN without two frames at different times."""
    hours = (cells.time_min - cells.groupby("track").time_min.transform("mean")) / 60
    spread = (hours**2).groupby(cells.track).sum()
    return (hours * values).groupby(cells.track).sum() / spread.where(spread > 1e-12)


def _speed(cells: pd.DataFrame, frames: pd.DataFrame, transforms: Sequence[Transform] | None) -> pd.Series:
    steps = cells[["frame", "time_min", *PLACE]].groupby(cells.track).shift().dropna()
    after = cells.loc[steps.index]
    place = steps[PLACE].to_numpy(float, copy=True)
    start, stop = np.searchsorted(frames.frame, steps.frame), np.searchsorted(frames.frame, after.frame)
    for position, transform in enumerate(transforms or ()):
        moving = (start <= position) & (position < stop)
        if moving.any():
            place[moving] = np.nan if transform.failed else transform(place[moving])
    path = np.linalg.norm(after[PLACE].to_numpy(float) - place, axis=1)
    moves = pd.DataFrame({"path": path, "hours": (after.time_min - steps.time_min) / 60}).dropna()
    total = moves.groupby(cells.track).sum()
    return total.path / total.hours.where(total.hours > 0)
