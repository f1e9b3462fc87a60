"""The page of a biofilm or tissue experiment."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from cytoloom.reporting.measures import SIZES
from cytoloom.reporting.methods import methods_paragraph
from cytoloom.reporting.page import MOST_ROWS, render_page, rows
from cytoloom.reporting.results import Picture, Preview, RunRecord
from cytoloom.reporting.settings import ReportSettings

_SCRIPTS = ("colours.js", "slices.js", "solid.js", "viewer.js")


def stack_page(
    previews: Sequence[Preview],
    pictures: Mapping[str, Picture],
    run: RunRecord,
    comparison: pd.DataFrame | None,
    settings: ReportSettings,
) -> str:
    summaries = [preview.summary for preview in previews]
    time_lapse = any(summary.frames > 1 for summary in summaries)
    corrected = any(summary.corrected for summary in summaries)
    conditions = _conditions(comparison)
    context = {
        "summaries": summaries,
        "time_lapse": time_lapse,
        "sizes": [name for name in SIZES[run.kind] if any(name in one.quantiles for one in summaries)],
        "pictures": pictures,
        "conditions": conditions,
        "methods": methods_paragraph(
            run, time_lapse, corrected, bool(conditions), [one.single_plane for one in summaries]
        ),
        "tables": ["cells.csv", "frames.csv", "tracks.csv"],
        "settings": {step: run.settings[step] for step in run.steps if step in run.settings},
    }
    return render_page("stacks.html", _SCRIPTS, previews, run, settings, context)


def _conditions(comparison: pd.DataFrame | None) -> list[dict[Any, Any]]:
    """The comparison at the last time that most conditions reached, and of the tracks."""
    if comparison is None or comparison["condition"].nunique() < 2:
        return []
    table = comparison.dropna(subset="mean")
    reached = table.groupby("frame")["condition"].nunique()
    last = reached.index[reached == reached.max()].max()
    table = table[table["frame"].isna() | table["frame"].isin([last])]
    return rows(table.head(MOST_ROWS))
