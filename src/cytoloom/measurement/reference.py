"""Print docs/columns.md: `python -m cytoloom.measurement.reference > docs/columns.md`."""

from cytoloom.assay import columns as assay
from cytoloom.column import Column
from cytoloom.measurement import columns, tissue_columns

_INTRODUCTION = """\
# Columns

Lengths are in micrometres, and coordinates run z, y, x. An empty field is a value that does not apply or
cannot be known: rates without frame times, the axis of a round cell, heights in tissue or in a single plane.
The neighbourhood is a ball of radius `measure.neighbourhood` about a cell's centre.
[Reconstruction](reconstruction.md) explains the rod, the hull, the substrate and the shape filter.
The [mosquito](mosquitoes.md) tables use seconds and pixels. At the top of the results folder, they start with
`sample`, `condition` and `replicate`.

`python -m cytoloom.measurement.reference > docs/columns.md` writes this page.
"""

_TABLES = (
    ("cells.csv", "A row for each label in each frame.", columns.CELLS),
    ("cells.csv in tissue", "`--kind tissue` adds these columns.", tissue_columns.CELLS),
    ("frames.csv", "A row for each frame, even one with no cells.", columns.FRAMES),
    ("tracks.csv", "A row for each track.", columns.TRACKS),
    ("gaps.csv", "A row for each frame that a track skips, estimated by the shape filter.", columns.GAPS),
    ("walls.csv", "Tissue only: a row for each wall in each frame.", tissue_columns.WALLS),
    ("replicates.csv", "A row for each measure, replicate and matched time.", columns.REPLICATES),
    ("conditions.csv", "A row for each measure, condition and matched time.", columns.CONDITIONS),
    ("counts.csv", "Mosquitoes: a row for each frame.", assay.COUNTS),
    ("means.csv", "Mosquitoes: a row for each five seconds (`assay.span`).", assay.MEANS),
    ("landings.csv", "Mosquitoes: a row for each stay on the window.", assay.LANDINGS),
    ("summary.csv", "Mosquitoes: a row for each video.", assay.SUMMARY),
    ("repellency.csv", "Mosquitoes: a row for each treatment and measure.", assay.REPELLENCY),
)


def page() -> str:
    return "\n".join([_INTRODUCTION, *(_section(*table) for table in _TABLES)])


def _section(title: str, summary: str, table: tuple[Column, ...]) -> str:
    rows = "".join(f"| `{name}` | {unit} | {definition} |\n" for name, unit, definition in table)
    return f"## {title}\n\n{summary}\n\n| Column | Unit | Definition |\n|---|---|---|\n{rows}"


if __name__ == "__main__":
    print(page(), end="")
