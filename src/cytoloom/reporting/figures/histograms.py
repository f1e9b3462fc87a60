"""How the measures are distributed, within a sample and between samples."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from cytoloom.reporting.figures.plot import ACCENT, INK, Plot, panels, short
from cytoloom.reporting.measures import CELL_HISTOGRAMS, SIZES, TRACK_HISTOGRAMS, filled, whole_cells
from cytoloom.reporting.results import Preview
from cytoloom.reporting.wording import count, number, title

_MOST_BOXES = 48


def cell_histograms(cells: pd.DataFrame, kind: str) -> Plot | None:
    """The cells of one frame: pooling frames would count each cell many times."""
    whole = whole_cells(cells)
    if not (columns := filled(whole, CELL_HISTOGRAMS[kind])):
        return None
    caption = f"{count(len(whole), 'whole cell')} in frame {cells['frame'].iloc[0]}"
    if cut := len(cells) - len(whole):
        caption += f", leaving out {cut:,} cut by the field's edge"
    return _histograms(whole, columns, "Cells", caption)


def track_histograms(tracks: pd.DataFrame, kind: str) -> Plot | None:
    whole = whole_cells(tracks)
    if not (columns := filled(whole, TRACK_HISTOGRAMS[kind])):
        return None
    return _histograms(whole, columns, "Tracks", "Tracks that stay clear of the field's edge")


def sample_boxes(previews: Sequence[Preview], kind: str) -> Plot | None:
    measured = [preview for preview in previews if preview.summary.quantiles]
    shown = measured[:_MOST_BOXES]
    columns = [name for name in SIZES[kind] if all(name in one.summary.quantiles for one in shown)]
    if len(shown) < 2 or not columns:
        return None
    figure, axes = panels(len(columns), len(columns), 0.9 + 0.26 * len(shown))
    for axis, column in zip(axes, columns, strict=True):
        low, first, median, third, high = np.transpose([one.summary.quantiles[column] for one in shown])
        rows = np.arange(len(shown))
        axis.hlines(rows, low, high, ACCENT, linewidth=1)
        axis.hlines(rows, first, third, ACCENT, linewidth=8, alpha=0.6)
        axis.plot(median, rows, "|", color=INK, markersize=10, markeredgewidth=1.5)
        axis.set(xlabel=title(column), ylim=(len(shown) - 0.4, -0.6), yticks=[])
    axes[0].set_yticks(rows, [short(one.name) for one in shown])
    which = "each sample" if len(shown) == len(measured) else f"the first {len(shown)} samples"
    caption = f"Whole cells in the last frame of {which}: median, middle half, and 5th to 95th percentile."
    return Plot(figure, caption)


def _histograms(table: pd.DataFrame, columns: list[str], counted: str, caption: str) -> Plot:
    figure, axes = panels(len(columns), 4, 2.3)
    beyond = [_histogram(axis, table[name], counted) for axis, name in zip(axes, columns, strict=True)]
    caption += ". The line marks the median."
    return Plot(figure, caption + (" A few extreme values lie beyond the axes." if any(beyond) else ""))


def _histogram(axis: Axes, column: pd.Series, counted: str) -> bool:
    """Returns whether any values were too far out to draw."""
    values = column.dropna().to_numpy(float)
    low, median, high = np.percentile(values, [5, 50, 95])
    reach = 1.5 * (high - low) or np.inf
    near = values[(values >= low - reach) & (values <= high + reach)]
    bins = int(np.clip(1.5 * np.sqrt(len(near)), 7, 40))
    if column.dtype.kind in "iu":
        heights, edges = np.histogram(near, np.arange(near.min() - 0.5, near.max() + 1))
    else:
        margin = 0 if np.ptp(near) > 1e-4 * abs(median) else 0.1 * abs(median) or 0.5
        heights, edges = np.histogram(near, bins, (near.min() - margin, near.max() + margin))
    axis.stairs(heights, edges, fill=True, color=ACCENT, alpha=0.6)
    axis.axvline(median, color=INK, linewidth=1)
    axis.set_title(f"median {number(median)}, n = {len(values):,}", loc="right", fontsize=8)
    axis.set(xlabel=title(str(column.name)), ylabel=counted)
    axis.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=column.dtype.kind in "iu"))
    axis.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    return len(near) < len(values)
