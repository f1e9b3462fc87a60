"""The declaration of a table's column."""

from typing import NamedTuple


class Column(NamedTuple):
    """The tables' order, the report's axis titles and docs/columns.md all come from these."""

    name: str
    unit: str
    definition: str
