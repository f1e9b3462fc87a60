"""Compare an experiment's conditions at matched times, counting replicates and never cells."""

import numpy as np
import pandas as pd

from cytoloom.frames import Array
from cytoloom.measurement import columns
from cytoloom.measurement.settings import MeasureSettings

_FRAME_MEASURES = [
    name
    for name in columns.names(columns.FRAMES)
    if name not in ("sample", "condition", "replicate", "frame", "time_min", "edge_count")
    and not name.startswith(("substrate_normal", "substrate_offset"))
]
_TRACK_MEASURES = [name for name in columns.names(columns.TRACKS) if name.startswith(("birth", "division"))]
_TRACK_MEASURES += [name for name in columns.names(columns.TRACKS) if name.endswith("_per_h")]
_WHEN = ["frame", "time_min"]
# The fields of a scan are imaged one after another. This share of an interval still counts as the same time.
_SLACK = 0.25


def compare_conditions(
    frames: pd.DataFrame, tracks: pd.DataFrame, samples: pd.DataFrame, settings: MeasureSettings | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of conditions and of replicates. `samples` has the columns sample, condition and replicate.

    A sample with no condition belongs to "all", and one with no replicate is its own.
    """
    samples = samples.reindex(columns=["sample", "condition", "replicate"]).astype(object).replace("", None)
    samples = samples.fillna({"condition": "all", "replicate": samples["sample"]}).astype(str)
    reference = (settings or MeasureSettings()).reference_among(samples.condition.tolist())
    values = pd.concat([_at_matched_times(frames), _track_medians(tracks)]).dropna(subset="value")
    values = values.astype({"value": float, "weight": float}).merge(samples, on="sample")

    pooled = values.assign(value=values.value * values.weight).groupby(
        ["measure", "condition", "replicate", *_WHEN], dropna=False, sort=False
    )
    replicates = pooled.agg(fields=("value", "size"), value=("value", "sum"), weight=("weight", "sum"))
    replicates = replicates.assign(value=replicates.value / replicates.weight).reset_index()
    groups = replicates.groupby(["measure", "condition", *_WHEN], dropna=False, sort=False).value
    tables = _compared(groups.agg(n="size", mean="mean", sd="std").reset_index(), reference), replicates
    conditions, replicates = (
        table.sort_values(["measure", "frame"], kind="stable", ignore_index=True).astype({"frame": "Int64"})
        for table in tables
    )
    return conditions[columns.names(columns.CONDITIONS)], replicates[columns.names(columns.REPLICATES)]


def _at_matched_times(frames: pd.DataFrame) -> pd.DataFrame:
    """A row a sample, measure and matched time. If any sample lacks times, frame numbers are matched."""
    has_times = frames.time_min.notna().all()
    clock = "time_min" if has_times else "frame"
    series = [rows.sort_values(clock) for _, rows in frames.groupby("sample", sort=False)]
    grid = _matched_times([rows[clock].to_numpy(float) for rows in series])
    parts = []
    for rows in series:
        own = rows[clock].to_numpy(float)
        number = np.flatnonzero(_covers(own, grid))
        whole = np.interp(grid[number], own, rows.cell_count - rows.edge_count)
        for measure in _FRAME_MEASURES:
            part = {
                "frame": number if has_times else grid[number],
                "time_min": grid[number] if has_times else np.nan,
                "value": np.interp(grid[number], own, rows[measure].to_numpy(float)),
                "weight": whole if measure.startswith("median_") else 1.0,
            }
            parts.append(pd.DataFrame(part | {"sample": rows["sample"].iloc[0], "measure": measure}))
    return pd.concat(parts)


def _matched_times(clocks: list[Array]) -> Array:
    """The times of the most sparsely imaged sample, continued by those of samples that go beyond it."""
    grid = np.empty(0)
    for times in sorted(clocks, key=_interval, reverse=True):
        covered = _covers(times, grid)
        if not covered.any():
            grid = np.union1d(grid, times)
        else:
            is_new = np.abs(times[:, None] - grid).min(axis=1) > _interval(times) / 2
            is_new &= (times < grid[covered].min()) | (times > grid[covered].max())
            grid = np.union1d(grid, times[is_new])
    return grid


def _interval(times: Array) -> float:
    return float(np.median(np.diff(times))) if len(times) > 1 else 0.0


def _covers(times: Array, grid: Array) -> Array:
    slack = _SLACK * _interval(times)
    return (grid >= times[0] - slack) & (grid <= times[-1] + slack)


def _track_medians(tracks: pd.DataFrame) -> pd.DataFrame:
    whole = tracks[~tracks.at_edge.astype(bool)].melt("sample", _TRACK_MEASURES, var_name="measure")
    by_sample = whole.astype({"value": float}).groupby(["sample", "measure"], sort=False).value
    return by_sample.agg(value="median", weight="count").reset_index()


def _compared(conditions: pd.DataFrame, reference: str) -> pd.DataFrame:
    from scipy.special import stdtr, stdtrit

    table = conditions.assign(variance=conditions.sd**2 / conditions.n, reference=reference)
    base = table[table.condition == reference]
    table = table.merge(base, on=["measure", *_WHEN], how="left", suffixes=("", "_base"))
    margin = stdtrit(table.n - 1, 0.975) * np.sqrt(table.variance)
    difference = (table["mean"] - table.mean_base).where(table.condition != reference)
    variance = (table.variance + table.variance_base).replace(0, np.nan)
    freedom = variance**2 / (table.variance**2 / (table.n - 1) + table.variance_base**2 / (table.n_base - 1))
    return table.assign(
        ci_low=table["mean"] - margin,
        ci_high=table["mean"] + margin,
        difference=difference,
        p_value=2 * stdtr(freedom, -difference.abs() / np.sqrt(variance)),
    )
