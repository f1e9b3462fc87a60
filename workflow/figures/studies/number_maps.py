"""A small table of scores, drawn as shaded tiles."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from cytoloom.frames import Array


def number_map(
    axes: Axes, values: Array, rows: Sequence[str], columns: Sequence[str], signed: bool = False
) -> None:
    """The first row is at the bottom. Values run from 0 to 1, or about 0 if `signed`."""
    colours, low, high = ("RdBu", -0.6, 0.6) if signed else ("Blues", 0, 1.6)
    axes.imshow(values, colours, vmin=low, vmax=high, origin="lower", aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        axes.text(column, row, format(value, "+.2f" if signed else ".2f"), ha="center", va="center")
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.grid(False)
