"""What a study is given, and what it hands back.

A study is a module of `figures.studies` with a tuple `MAKES` of names such as "wang-table-2.1", a function
`run(effort)` that yields one `Table` or `Plate` for each, and, if it reads public data, a tuple `READS` of
paths within that data's folder. Both tuples are plain literals, as they are read without importing.
"""

from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from figures.scores import Scores


@dataclass(frozen=True)
class Effort:
    """`data` is the folder of public data: None in a quick run, or if one of the study's READS is absent."""

    quick: bool
    data: Path | None = None

    def pick[T](self, quick: T, full: T) -> T:
        return quick if self.quick else full

    def seeds(self, quick: int, full: int) -> range:
        return range(self.pick(quick, full))


@dataclass(frozen=True, kw_only=True)
class Table:
    """Becomes NAME.csv. `data` starts with "Simulated" or "Public", and says what was measured on."""

    name: str
    title: str
    data: str
    scores: Scores
    notes: str = ""


@dataclass(frozen=True, kw_only=True)
class Plate:
    """Becomes NAME.pdf. `scores` are the numbers behind it, if they are worth comparing."""

    name: str
    title: str
    data: str
    figure: Figure
    scores: Scores | None = None
    notes: str = ""
