"""The rows of a table as people save it: with any separator, and perhaps notes above or between them."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

_HEADER_WITHIN = 1000


@dataclass(frozen=True)
class TableText:
    """`rows` gives each row's line number and cells, once, and may raise `csv.Error`."""

    delimiter: str
    titles: list[str]
    rows: Iterator[tuple[int, list[str]]]


def find_table(lines: Sequence[str], is_header: Callable[[list[str]], bool]) -> TableText | None:
    """The table under the first line whose titles `is_header` accepts. Lines keep their ends."""
    for start, line in enumerate(lines[:_HEADER_WITHIN]):
        delimiter = max("\t;,", key=line.count)
        if not line.startswith("#") and is_header(line.replace('"', "").split(delimiter)):
            rows = _rows(lines, start, delimiter)
            _, titles = next(rows)
            # Tables pasted one under another repeat the header.
            return TableText(
                delimiter, titles, (row for row in rows if _is_data(row[1]) and row[1] != titles)
            )
    return None


def _rows(lines: Sequence[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    for cells in reader:
        yield start + reader.line_num, [cell.strip() for cell in cells]


def _is_data(cells: list[str]) -> bool:
    return any(cells) and not cells[0].startswith(("#", "```"))
