"""Our CSV tables: safe to open in a spreadsheet, and read back as they were written."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

# CSV has no types. These columns keep theirs whatever they hold: a sample may be called 007.
TEXT_COLUMNS = ("sample", "condition", "replicate")
WHOLE_COLUMNS = ("frame", "label", "previous", "track", "parent_track", "generation")

# Where a spreadsheet may start a cell: many split on semicolons or tabs, whatever the quotes say.
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA = re.compile(_CELL_START + r"(?=\s*[=+\-@'])")
_ESCAPE = re.compile(_CELL_START + "'")


def write_table(path: str | Path, table: pd.DataFrame) -> None:
    """Write a table without its index, with about seven significant digits and gaps left empty.

    Text that a spreadsheet would take for a formula gets a leading apostrophe.
    """
    table = table.astype({name: "Int64" for name in WHOLE_COLUMNS if name in table})
    table = table.astype({name: "float32" for name, dtype in table.dtypes.items() if dtype.kind == "f"})
    _substitute(table, _FORMULA, r"\1'").to_csv(path, index=False, lineterminator="\r\n")


def read_table(
    path: str | Path, columns: Collection[str] | None = None, text: Collection[str] = ()
) -> pd.DataFrame:
    """Read a table from `write_table`, or only those of `columns` that it has.

    Whole numbers with gaps become Int64, and other gaps NaN. `text` names further columns of free text.
    """
    table = pd.read_csv(
        path,
        usecols=None if columns is None else lambda name: name in columns,
        dtype=dict.fromkeys((*TEXT_COLUMNS, *text), "str"),
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        low_memory=False,
        dtype_backend="numpy_nullable",
    )
    table = table.astype({name: _plainest_type(table[name]) for name in table})
    return _substitute(table, _ESCAPE, r"\1")


def _plainest_type(column: pd.Series) -> str:
    gaps = column.isna()
    if column.name in WHOLE_COLUMNS:
        return "Int64" if gaps.any() else "int64"
    if column.dtype == "str":
        return "str"
    if gaps.all():
        return "float64"
    match column.dtype.kind:
        case "i" | "u":
            return "Int64" if gaps.any() else "int64"
        case "b":
            return "boolean" if gaps.any() else "bool"
        case "f":
            return "float64"
    return "str"


def _substitute(table: pd.DataFrame, pattern: re.Pattern[str], replacement: str) -> pd.DataFrame:
    """Apply a substitution to the header and to every text value."""
    table = table.rename(columns=lambda name: pattern.sub(replacement, str(name)))
    for name in table.select_dtypes(["object", "string", "category"]):
        texts = [value for value in table[name].unique() if isinstance(value, str)]
        changes = {value: pattern.sub(replacement, value) for value in texts if pattern.search(value)}
        if changes:
            table[name] = table[name].astype(object).replace(changes).infer_objects()
    return table
