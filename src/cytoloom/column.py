"""The declaration of a table's column."""

from typing import NamedTuple


class Column(NamedTuple):
    """The tables' order and docs/columns.md both come from these."""

    name: str
    unit: str
    definition: str
