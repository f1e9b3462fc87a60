"""The sample sheet, as people type it or save it from a spreadsheet."""

import csv
import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.images import check_present
from cytoloom.io.row import SampleRow
from cytoloom.io.table_text import find_table

COLUMNS = tuple(SampleRow.model_fields)

_SYNONYMS = {
    "file": "path",
    "input": "path",
    "name": "sample",
    "channel": "channels",
    "voxel_um": "voxel",
    "voxel_size": "voxel",
    "interval_min": "interval",
    "times_min": "times",
}
_NOTES = ("note", "comment", "#")
# Other columns are the user's own, unless they look meant for one of ours.
_MEANT_FOR_US = re.compile(r"voxel|pixel|spacing|step|interval|channel|psf|^(d?[xyzt]|time)(_um|_min|_s)?$")
_THOUSANDS = re.compile(r"(?<![\d,.])[1-9]\d{0,2}\.\d{3}(?!\d)")
_TEXT = ("path", "sample", "condition", "replicate")
_BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none", "-")


def read_sheet(path: str | Path) -> list[SampleRow]:
    """A row an input, from a table with tabs, semicolons or commas. Relative paths start at the sheet."""
    path = Path(path)
    check_present(path)
    try:
        lines = path.read_text("utf-8-sig").splitlines(keepends=True)
        rows = [row.anchored(path.parent) for row in _rows(path, lines)]
    except (UnicodeDecodeError, OSError, csv.Error) as error:
        raise InputError(
            f"{path}: the sample sheet cannot be read as a table in UTF-8 ({error}). "
            "In a spreadsheet, save it as 'CSV UTF-8'."
        ) from None
    if not rows:
        raise InputError(f"{path}: the sample sheet has no samples. Add a row with the path of an image.")
    return rows


def _rows(path: Path, lines: list[str]) -> Iterator[SampleRow]:
    text = find_table(lines, lambda titles: "path" in map(_column, titles))
    if text is None:
        raise InputError(
            f"{path}: the sample sheet has no column named path. Its first row names the columns, apart by "
            f"tabs, semicolons or commas: {', '.join(COLUMNS)}."
        )
    header, delimiter = list(map(_column, text.titles)), text.delimiter
    _check_header(path, header)
    spellings: dict[tuple[str, str], str] = {}
    for line, cells in text.rows:
        if list(map(_column, cells)) == header:
            continue
        where = f"{path}, line {line}"
        titled = list(zip(header + [""] * len(cells), cells, strict=False))
        # An untitled first column holds row numbers from R or pandas.
        if stray := [cell for title, cell in titled[1:] if cell and not title]:
            raise InputError(
                f"{where}: {stray[0]!r} is in a column with no title. If a value holds the separator "
                f"{delimiter!r}, put it in double quotes."
            )
        values = {
            title: cell
            for title, cell in titled
            if title in COLUMNS and cell and (title in _TEXT or cell.casefold() not in _BLANKS)
        }
        minutes = f"{values.get('interval', '')} {values.get('times', '')}"
        if delimiter == ";" and (unclear := _THOUSANDS.search(minutes)):
            raise InputError(
                f"{where}: the point in {unclear[0]} may mark decimals or thousands. Write the number "
                "with a decimal comma, or with no mark."
            )
        for title in values.keys() & {"sample", "channels", "condition", "replicate"}:
            values[title] = " ".join(re.sub(r"[\x00-\x1f]", " ", values[title]).split())
        for title in values.keys() & {"condition", "replicate"}:
            # Control and control are one group, and so are 1 and 1.0.
            group = re.sub(r"^(\d+)[.,]0$", r"\1", values[title]) if title == "replicate" else values[title]
            values[title] = spellings.setdefault((title, group.casefold()), group)
        yield SampleRow.parse(values, where)


def _column(title: str) -> str:
    name = re.sub(r"[\s_()\[\]-]+", "_", title.casefold().replace("μ", "u")).strip("_")
    return _SYNONYMS.get(name, name)


def _check_header(path: Path, header: list[str]) -> None:
    for name in header:
        if not name or name.startswith(_NOTES):
            continue
        if name not in COLUMNS:
            near = difflib.get_close_matches(name, COLUMNS, 1, cutoff=0.75)
            if not near and not _MEANT_FOR_US.search(name):
                continue
            advice = f"Did you mean {near[0]}?" if near else f"The columns are {', '.join(COLUMNS)}."
            raise InputError(
                f"{path}: the column {name!r} is unknown. {advice} Start the title of a column of your own "
                "with 'note'."
            )
        if header.count(name) > 1:
            raise InputError(f"{path}: two columns are named {name}. Keep one.")
