"""The parents table that MorphoGraphX reads and writes: `Label, Parent Label`, a row a cell."""

import csv
import re
from pathlib import Path

import numpy as np

from cytoloom.errors import InputError
from cytoloom.frames import Array

_HEADER = "Label, Parent Label"
_LARGEST_BYTES = 1 << 26
_NAMES = {"label": 0, "parentlabel": 1, "parent": 1}
_NO_PARENT = {"", "0", "-", "na", "n/a", "#n/a", "nan", "none", "null"}


def write_parents(path: str | Path, rows: Array) -> None:
    """Write rows of (label, its parent's label in the frame before)."""
    np.savetxt(path, np.reshape(rows, (-1, 2)), "%d", ",", header=_HEADER, comments="")


def read_parents(path: str | Path) -> Array:
    """Rows of (label, parent). Cells with no parent, or parent 0, are left out, so a table may be partial."""
    path = Path(path)
    if path.stat().st_size > _LARGEST_BYTES:
        raise InputError(
            f"{path} is over 64 MiB, too large for a parents table. Check that it is the right file."
        )
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    first, separator, header = _header(path, lines)
    parents: dict[int, int] = {}
    for number, line in enumerate(lines[first:], first + 1):
        fields = _fields(line, separator)
        if not any(fields) or line.startswith("# "):
            continue
        if any(fields[len(header) :]):
            raise InputError(f"{path}, line {number} has more values than the header. Remove the rest.")
        label, parent = ((fields + [""] * len(header))[header.index(column)] for column in (0, 1))
        if parent not in _NO_PARENT:
            cell, mother = (_whole(path, number, text) for text in (label, parent))
            if cell and mother and parents.setdefault(cell, mother) != mother:
                raise InputError(f"{path}, line {number}: label {cell} has two parents. Keep one.")
    return np.array(sorted(parents.items()), np.int64).reshape(-1, 2)


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[int | None]]:
    """The header's line number, its separator, and what each column holds."""
    for number, line in enumerate(lines, 1):
        for separator in ",;\t":
            names = [_NAMES.get(re.sub(r"[\W_]", "", field)) for field in _fields(line, separator)]
            if 0 in names and 1 in names:
                return number, separator, names
    raise InputError(f"{path} has no header line `{_HEADER}`. Add one, and save the file as CSV in UTF-8.")


def _fields(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    return [field.strip().lower() for field in row]


def _whole(path: Path, line: int, text: str) -> int:
    """R writes 100000 as 1e+05. Three decimals are refused, as they may mark thousands."""
    if re.fullmatch(r"[0-9]{1,15}([.,]0{1,2})?|[0-9](\.[0-9]+)?e\+?0?[0-9]", text):
        value = float(text.replace(",", "."))
        if value.is_integer():
            return int(value)
    raise InputError(f"{path}, line {line}: {text[:40]!r} is not a label. Write a plain whole number.")
