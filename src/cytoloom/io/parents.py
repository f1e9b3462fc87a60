"""The parents table that MorphoGraphX reads and writes: `Label, Parent Label`, a row a cell."""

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
    parents: dict[int, int] = {}
    columns = None
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        fields = [field.strip(" \"'\xa0").lower() for field in re.split("[,;\t]", line)]
        names = [_NAMES.get(re.sub(r"[\W_]", "", field)) for field in fields]
        if 0 in names and 1 in names:
            columns, separator = (names.index(0), names.index(1)), re.findall("[,;\t]", line)[0]
        elif columns and any(fields) and not line.startswith("#"):
            fields = [field.strip(" \"'\xa0").lower() for field in line.split(separator)] + [""] * max(
                columns
            )
            label, parent = (fields[column] for column in columns)
            if parent in _NO_PARENT:
                continue
            cell, mother = (_whole(path, number, text) for text in (label, parent))
            if cell and mother and parents.setdefault(cell, mother) != mother:
                raise InputError(f"{path}, line {number}: label {cell} has two parents. Keep one.")
    if columns is None:
        raise InputError(
            f"{path} has no header line `{_HEADER}`. Add one, and save the file as CSV in UTF-8."
        )
    return np.array(sorted(parents.items()), np.int64).reshape(-1, 2)


def _whole(path: Path, line: int, text: str) -> int:
    if not (digits := re.fullmatch(r"([0-9]{1,18})([.,]0{1,2})?", text)):
        raise InputError(f"{path}, line {line}: {text[:40]!r} is not a label. Write a plain whole number.")
    return int(digits[1])
