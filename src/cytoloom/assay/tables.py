"""One video's tables."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cytoloom.assay import columns
from cytoloom.assay.settings import AssaySettings
from cytoloom.frames import Array

if TYPE_CHECKING:
    from cytoloom.counting.records import Landings

TABLES = ("counts.csv", "means.csv", "landings.csv", "summary.csv")

# In seconds. A frame at 4.9999999 s is the first of the span from 5 s.
_ROUNDING = 1e-6


def tabulate(
    found: Landings, settings: AssaySettings | None = None, first_frame: int = 0
) -> dict[str, pd.DataFrame]:
    """The tables by file name. `first_frame` is the video's number for the first frame that was watched."""
    counts = found.counts[[column.name for column in columns.COUNTS]]
    landings = found.landings[[column.name for column in columns.LANDINGS]]
    counts = counts.assign(frame=counts["frame"] + first_frame)
    landings = landings.assign(**{end: landings[end] + first_frame for end in ("start_frame", "end_frame")})
    means = span_means(counts, (settings or AssaySettings()).span)
    return dict(zip(TABLES, (counts, means, landings, _summary(counts, landings)), strict=True))


def span_means(counts: pd.DataFrame, span: float = 5.0) -> pd.DataFrame:
    """The mean count in each `span` seconds of the video."""
    times, count = counts["time_s"].to_numpy(float), counts["count"].to_numpy(float, na_value=np.nan)
    shown, watched = durations(times), ~np.isnan(count)
    number = np.floor((times + _ROUNDING) / span).astype(int)
    starts = np.arange(number[0], number[-1] + 1) * span
    frames, seconds, total = (
        np.bincount(number[watched] - number[0], weights[watched], len(starts))
        for weights in (np.ones(len(times)), shown, shown * count)
    )
    return pd.DataFrame(
        {
            "start_s": np.maximum(starts, times[0]),
            "end_s": np.minimum(starts + span, times[-1] + shown[-1]),
            "frames": frames.astype(int),
            "mean_count": total / np.where(seconds > 0, seconds, np.nan),
        }
    )


def durations(times: Array) -> Array:
    """How long each frame is shown. The last gets the usual time, and a lone one a thirtieth of a second."""
    gaps = np.diff(times)
    return np.append(gaps, np.median(gaps) if len(gaps) else 1 / 30)


def _summary(counts: pd.DataFrame, landings: pd.DataFrame) -> pd.DataFrame:
    watched = counts.assign(shown=durations(counts["time_s"].to_numpy(float))).dropna(subset="count")
    seconds, stays = watched["shown"].sum(), landings["stay_s"].astype(float)
    departures = int(landings["end_seen"].sum())
    row = {
        "frames": len(counts),
        "watched_s": seconds,
        "mean_count": _ratio((watched["count"] * watched["shown"]).sum(), seconds),
        "max_count": watched["count"].max(),
        "landings": len(landings),
        "landings_per_min": _ratio(60 * landings["start_seen"].sum(), seconds),
        "present_at_start": watched["count"].iloc[0] if len(watched) else pd.NA,
        "first_landing_s": np.maximum(landings["start_s"].astype(float).min() - watched["time_s"].min(), 0),
        "departures": departures,
        # Long stays are the likeliest to be cut off, so the mean of the whole ones would be too short.
        "mean_stay_s": _ratio(stays.sum(), departures),
        "mean_stay_in_view_s": stays.mean(),
    }
    return pd.DataFrame([row]).astype({"max_count": "Int64", "present_at_start": "Int64"})


def _ratio(total: float, parts: float) -> float:
    return total / parts if parts else np.nan
