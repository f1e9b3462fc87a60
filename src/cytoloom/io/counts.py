"""Mosquito counts to score: a run's, and those that people made by eye."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cytoloom.errors import InputError
from cytoloom.io.tables import read_table
from cytoloom.io.typed_tables import TypedTable, read_typed

WHEN = {
    "frame": r"frames?(_(number|no|nr|index))?",
    "time": r"(t|time|timestamp)(_in)?(_(s|secs?|seconds|(h?h_)?m?m_ss))?|secs?|seconds?",
    "minute": r"(t|time)(_in)?_(mins?|minutes)|minutes?",
}
_TITLES = WHEN | {
    "count": r"((my|manual|true|mosquito)_)?counts?(_by_eye)?|n|number|((n|no|number)(_of)?_)?mosquitoe?s",
    "sample": r"sample|video",
}


def counts_file(path: Path) -> Path:
    return path / "counts.csv" if path.is_dir() else path


def read_found(path: Path) -> pd.DataFrame:
    """A run's counts.csv, or the one in a folder of results."""
    try:
        table = read_table(counts_file(path), ("sample", "frame", "time_s", "count"))
        found = table.astype({"frame": "int64", "time_s": float, "count": float})
    except KeyError, TypeError, ValueError:
        found = None
    if found is None or found.empty or found["time_s"].isna().any():
        raise InputError(
            f"{path}: this is not a counts.csv as cytoloom run wrote it. "
            "Give the results first, then your counts."
        )
    return found


def read_counts(path: Path) -> pd.DataFrame:
    """The rows that have a count: `line`, `count`, `frame` or `time_s`, and `sample` if there is one."""
    table = read_typed(counts_file(path), _TITLES, [WHEN, ["count"]], "frame,count or time_s,count")
    when, moments = read_moments(table)
    counts = pd.DataFrame({"line": table.lines, when: moments, "count": table.numbers("count")}, dtype=float)
    if any(table.columns.get("sample", ())):
        # A name typed once stands for the rows under it.
        counts["sample"] = pd.Series([name or None for name in table.columns["sample"]], dtype="str").ffill()
    counts = counts.dropna(subset="count")
    if counts.empty:
        raise InputError(f"{table.path}: it has no counts. Fill in its count column.")
    for name in counts.columns[counts.isna().any()]:
        raise table.error(counts.index[counts[name].isna()][0], f"the count has no {name}. Fill it in.")
    return counts.astype({"line": int})


def read_moments(table: TypedTable) -> tuple[str, Sequence[float | None]]:
    """`frame` and the table's frames if it gives any, or else `time_s` and its times in seconds."""
    name = next((name for name in WHEN if any(table.columns.get(name, ()))), None)
    if name in ("time", "minute"):
        return "time_s", table.seconds(name, 60 if name == "minute" else 1)
    return "frame", table.whole(name) if name else [None] * len(table.lines)
