"""The data behind a sample's sliders and 3D view."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cytoloom.frames import Array
from cytoloom.reporting.budget import spread
from cytoloom.reporting.encoding import weight
from cytoloom.reporting.measures import colourable, families, founders, whole_cells
from cytoloom.reporting.results import SampleResults
from cytoloom.reporting.views import view_frame
from cytoloom.reporting.wording import duration, title

_IDENTITIES = ("track", "lineage")
# What a frame needs to be worth showing. Short of it, frames are given up before their detail is.
_BYTES_A_FRAME = 60_000
_BYTES_A_CELL = 150
_SMALLER_BYTES = (600_000, 100_000, 20_000)
# Clearing the low bits of a float32 keeps four digits, and lets it compress.
_FOUR_DIGITS = np.uint32(0xFFFFFE00)


def viewer_data(results: SampleResults, positions: list[int], allowance: int) -> dict[str, Any]:
    """Views of some of the frames at `positions`, in at most `allowance` bytes.

    `smaller` has ever smaller views of the last frame, for a page that is shared with many samples.
    """
    founder = founders(families(results.tracks))
    tables = {position: results.cells_at(position) for position in positions}
    if len(results.labels) > 1:
        tables = {at: cells.assign(lineage=cells["track"].map(founder)) for at, cells in tables.items()}
    together = pd.concat(tables.values())
    measures = [_describe(name, together) for name in colourable(together, results.kind)]
    allowance -= weight(measures)
    needed = _BYTES_A_FRAME + _BYTES_A_CELL * max(map(len, tables.values()))
    positions = spread(positions, max(allowance // needed, 1))
    views, smaller = [], []
    for done, position in enumerate(positions):
        cells = tables[position]
        columns = {measure["name"]: _values(cells[measure["name"]], measure) for measure in measures}
        minutes, number = results.frames["time_min"].iloc[position], results.number(position)
        facts = {
            "frame": number,
            "time": None if pd.isna(minutes) else duration(minutes),
            "topFirst": results.top_is_first(position),
            "corrected": number in results.corrected,
        }
        draw = partial(view_frame, results.labels[position], results.image(position), cells, columns)
        if view := draw(allowance // (len(positions) - done)):
            views.append(view | facts)
            allowance -= weight(views[-1])
        if position == positions[-1]:
            smaller = [small | facts for size in _SMALLER_BYTES if (small := draw(size))]
    return {"measures": measures, "frames": views, "smaller": smaller}


def _describe(name: str, cells: pd.DataFrame) -> dict[str, Any]:
    """How a measure is coloured: as identities, as a few classes, or along one range for all frames."""
    measure: dict[str, Any] = {"name": name, "title": title(name)}
    if name in _IDENTITIES:
        return measure | {"identity": True}
    if cells[name].dtype.kind not in "iuf":
        return measure | {"classes": sorted(_class_names(cells[name]).dropna().unique())}
    values = whole_cells(cells)[name].dropna()
    values = values if len(values) else cells[name].dropna()
    return measure | {"range": np.nan_to_num(np.percentile(values.to_numpy(float), [2, 98])).tolist()}


def _class_names(column: pd.Series) -> pd.Series:
    return column.map({True: "yes", False: "no"}) if column.dtype.kind == "b" else column.astype("str")


def _values(column: pd.Series, measure: dict[str, Any]) -> Array:
    if "classes" in measure:
        column = _class_names(column).map({name: code for code, name in enumerate(measure["classes"])})
    values = column.to_numpy(np.float32, na_value=np.nan)
    if "range" in measure:
        return (values.view(np.uint32) & _FOUR_DIGITS).view(np.float32)
    return values
