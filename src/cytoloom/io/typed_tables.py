"""Tables of numbers as people type them, or save them from a spreadsheet or from Fiji."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.table_text import TableText, find_table

MOST_BYTES = 100_000_000

_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\N{EN DASH}", "?")
_DECIMAL = re.compile(r"\+?([0-9]{1,12}([.,][0-9]*)?|[.,][0-9]+)(e[+-]?[0-9]{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,'\s])[0-9]{3}(\1[0-9]{3}){0,2}")
_GROUPED_DECIMAL = re.compile(r"([1-9][0-9]{0,2})([.,'\s])([0-9]{3})(?!\2)([.,][0-9]+)")
_CLOCK = re.compile(r"(?:([0-9]{1,2}):)?([0-9]{1,3}):([0-5][0-9](?:[.,][0-9]+)?)")


@dataclass(frozen=True)
class TypedTable:
    """The known columns as text, and the line of each row. In the parsed columns, a blank is None."""

    path: Path
    columns: Mapping[str, list[str]]
    lines: list[int]
    delimiter: str

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}: {problem}")

    def whole(self, name: str) -> list[int | None]:
        values: list[int | None] = []
        for row, text in enumerate(self.columns[name]):
            if re.fullmatch(r"[1-9][0-9]{0,2}[.,]000", text) and text[-4] not in self._decimal_marks:
                raise self._unclear(row, text)
            # 1.250 is no whole number unless its point marks thousands.
            if _GROUPED.fullmatch(text) and text[-4] not in self._decimal_marks:
                text = re.sub(r"\D", "", text)
            value = self._number(name, row, text)
            if value is not None and not value.is_integer():
                raise self.error(row, f"the {name} {text!r} is not a whole number. Correct that row.")
            values.append(None if value is None else int(value))
        return values

    def numbers(self, name: str) -> list[float | None]:
        return [self._number(name, row, text) for row, text in enumerate(self.columns[name])]

    def seconds(self, name: str, unit: float = 1) -> list[float | None]:
        """Numbers of `unit` seconds, or times such as 1:05 and 0:01:05."""
        values: list[float | None] = []
        for row, text in enumerate(self.columns[name]):
            if clock := _CLOCK.fullmatch(text):
                hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
                values.append(3600 * hours + 60 * minutes + seconds)
                continue
            value = self._number(name, row, re.sub(r"(?<=\d) ?(s|secs?)$", "", text) if unit == 1 else text)
            values.append(value and unit * value)
        return values

    def _number(self, name: str, row: int, text: str) -> float | None:
        if text.casefold() in _BLANKS:
            return None
        if grouped := _GROUPED_DECIMAL.fullmatch(text):
            return float(grouped.expand(r"\1\3\4").replace(",", "."))
        if not _DECIMAL.fullmatch(text.lower()):
            raise self.error(row, f"the {name} {text[:40]!r} is not a number of 0 or more. Correct that row.")
        usual = "," if self.delimiter == ";" else "."
        if _MAYBE_THOUSANDS.fullmatch(text) and text[-4] not in (self._decimal_marks or usual):
            raise self._unclear(row, text)
        return float(text.replace(",", "."))

    def _unclear(self, row: int, text: str) -> InputError:
        return self.error(
            row, f"{text} may have decimals or thousands. Write it without a mark for thousands."
        )

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """Those that some number shows to be decimal."""
        texts = {text for column in self.columns.values() for text in column}
        plain = [text for text in texts if _DECIMAL.fullmatch(text) and not _MAYBE_THOUSANDS.fullmatch(text)]
        return {mark for mark in ".," if any(mark in text for text in plain)}


def read_typed(
    path: Path, titles: Mapping[str, str], needed: Sequence[Collection[str]], example: str
) -> TypedTable:
    """`titles` has a pattern for each column's title, in lower case with _ between words.

    The header is the first line with a column from each group in `needed`.
    """
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Give a table saved as CSV.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: a table may have {MOST_BYTES // 10**6} MB. Give fewer rows.")

    def is_header(cells: list[str]) -> bool:
        names = {_name(cell, titles) for cell in cells}
        return all(names.intersection(group) for group in needed)

    try:
        if text := find_table(path.read_text("utf-8-sig").splitlines(keepends=True), is_header):
            return _table(path, text, titles)
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(
            f"{path}: it cannot be read as a table in UTF-8 ({error}). "
            "In a spreadsheet, save it as 'CSV UTF-8'."
        ) from None
    raise InputError(f"{path}: it needs a first row that names the columns, such as {example}.")


def _table(path: Path, text: TableText, titles: Mapping[str, str]) -> TypedTable:
    header = [_name(title, titles) for title in text.titles]
    if twice := [name for name in header if name and header.count(name) > 1]:
        both = " and ".join(
            repr(title) for title, name in zip(text.titles, header, strict=True) if name == twice[0]
        )
        raise InputError(f"{path}: the columns {both} could each be the {twice[0]}. Keep one.")
    table = TypedTable(path, {name: [] for name in header if name}, [], text.delimiter)
    for line, cells in text.rows:
        table.lines.append(line)
        if any(cells[len(header) :]):
            raise table.error(-1, "it has more values than there are titles. Write decimals with a point.")
        for name, cell in zip(header, cells + [""] * len(header), strict=False):
            if name:
                table.columns[name].append(cell)
    return table


def _name(title: str, titles: Mapping[str, str]) -> str:
    words = "_".join(re.findall(r"[^\W_]+", title.casefold()))
    return next((name for name, pattern in titles.items() if re.fullmatch(pattern, words)), "")
