"""Join the samples' tables row by row, so that memory does not follow the experiment's size."""

import csv
from collections.abc import Sequence
from pathlib import Path


def join_tables(parts: Sequence[Path], joined: Path) -> None:
    """Write the rows of all `parts`, which may differ in their columns, with every value as it stands."""
    columns: dict[str, None] = {}
    for part in parts:
        with part.open(newline="", encoding="utf-8") as file:
            columns |= dict.fromkeys(next(csv.reader(file)))
    with joined.open("w", newline="", encoding="utf-8") as target:
        writer = csv.DictWriter(target, list(columns))
        writer.writeheader()
        for part in parts:
            with part.open(newline="", encoding="utf-8") as file:
                if next(csv.reader(file)) == list(columns):
                    target.writelines(file)
                else:
                    file.seek(0)
                    writer.writerows(csv.DictReader(file))
