"""A specimen seen from above, with its growth painted on the surface."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from cytoloom.frames import Array
from cytoloom.reporting.budget import spread
from cytoloom.reporting.figures.plot import INK, Plot, panels
from cytoloom.reporting.figures.sections import bounds, outlines
from cytoloom.reporting.measures import filled, whole_cells
from cytoloom.reporting.results import SampleResults
from cytoloom.reporting.views import rows_of
from cytoloom.reporting.wording import title

_SIDE = 512
_MOST_MAPS = 3
# The scale reaches at least this far, so that noise in even growth does not look like a pattern.
_CLEAR_ANISOTROPY = 1.05
_GROWTH = ("volume_growth", "area_growth", "growth_anisotropy")
_SHAPE = ("volume_um3", "outer_wall_area_um2", "neighbours")


@dataclass(frozen=True)
class TopView:
    """The first label met along z from the free surface, its z, and the pixels' size, in micrometres."""

    labels: Array
    z: Array
    size: tuple[float, float]

    def borders(self) -> Array:
        """Points z, y, x on the cells' visible outlines."""
        edge = np.zeros(self.labels.shape, bool)
        edge[:-1] = self.labels[:-1] != self.labels[1:]
        edge[:, :-1] |= self.labels[:, :-1] != self.labels[:, 1:]
        inside = self.labels > 0
        edge[1:] |= ~inside[:-1]
        edge[:, 1:] |= ~inside[:, :-1]
        return np.column_stack([self.z[edge & inside], np.argwhere(edge & inside) * self.size])


def top_view(results: SampleResults, position: int) -> TopView:
    frame, first = results.labels[position], results.top_is_first(position)
    step = math.ceil(max(frame.labels.shape[1:]) / _SIDE)
    labels = frame.labels[:, ::step, ::step]
    z = (labels > 0).argmax(axis=0) if first else len(labels) - 1 - (labels[::-1] > 0).argmax(axis=0)
    size = (frame.voxel[1] * step, frame.voxel[2] * step)
    return TopView(np.take_along_axis(labels, z[None], 0)[0], z * frame.voxel[0], size)


def surface_maps(results: SampleResults) -> Plot | None:
    """Growth since the frame before. Where there is none to show, the cells' sizes."""
    growth = filled(results.cells, _GROWTH)
    columns = growth or filled(results.cells, _SHAPE)
    if not columns:
        return None
    measured = results.frames["frame"].isin(results.cells.dropna(subset=columns[0])["frame"])
    positions = spread(np.flatnonzero(measured).tolist(), _MOST_MAPS if growth else 1)
    views, tables = [], []
    for position in positions:
        views.append(top_view(results, position))
        cells = results.cells_at(position)
        tables.append(cells[cells["label"].isin(np.unique(views[-1].labels))])
    visible = pd.concat(tables)
    figure, axes = panels(len(positions) * len(columns), len(columns), 3.3 + 0.6 / len(positions))
    for index, column in enumerate(columns):
        values = whole_cells(visible)[column].dropna()
        values = values if len(values) else results.cells[column].dropna()
        limits = np.percentile(values.to_numpy(float), [3, 97])
        if column == "growth_anisotropy":
            limits = np.array([1, max(limits[1], _CLEAR_ANISOTROPY)])
        stack = axes[index :: len(columns)]
        for axis, view, cells in zip(stack, views, tables, strict=True):
            _paint(axis, view, cells, column, limits)
        bar = figure.colorbar(
            stack[0].images[0],
            ax=stack,
            location="top",
            label=title(column),
            shrink=0.8,
            pad=0.03 / len(stack),
        )
        bar.outline.set_visible(False)
    for axis, position in zip(axes[:: len(columns)], positions, strict=True):
        since = f"{results.number(position - 1)} to " if growth else ""
        axis.set_ylabel(f"Frame {since}{results.number(position)}\ny (µm)")
    caption = "The outer cells, seen along z. Grey cells have no value."
    if growth:
        caption = (
            f"{caption} Growth since the frame before is painted on the later frame, and daughters share "
            "their mother's. Lines follow the direction of fastest growth, and lengthen with its anisotropy. "
            "A cross marks doubtful volume growth."
        )
    return Plot(figure, caption, photographic=True)


def _paint(axis: Axes, view: TopView, cells: pd.DataFrame, column: str, limits: Array) -> None:
    rows = rows_of(view.labels, cells["label"].to_numpy(np.int64))
    values = np.append(np.nan, cells[column].to_numpy(float, na_value=np.nan))[rows]
    axis.imshow(
        values,
        colormaps["viridis"].with_extremes(bad="#d9dee3"),
        vmin=limits[0],
        vmax=limits[1],
        extent=bounds(rows.shape, view.size),
        interpolation="nearest",
    )
    outside = np.dstack([np.ones((*rows.shape, 3)), rows == 0])
    axis.imshow(outside, extent=bounds(rows.shape, view.size), interpolation="nearest")
    axis.add_collection(outlines(view.labels, view.size, INK, 0.3), autolim=False)
    axis.set_xlabel("x (µm)")
    if not rows.any():
        return
    # Marks go on the part of each cell that is in view.
    area = np.bincount(rows.ravel())[1:]
    places = [np.bincount(rows.ravel(), grid.ravel())[1:] / area for grid in np.indices(rows.shape)]
    centres = (np.column_stack(places) * view.size)[:, ::-1]
    if column == "growth_anisotropy":
        direction = cells[["growth_direction_x", "growth_direction_y"]].to_numpy(float)
        strength = np.clip((cells[column].to_numpy(float) - 1) / (limits[1] - 1), 0, 1)
        reach = direction * (0.4 * np.sqrt(strength * area * np.prod(view.size)))[:, None]
        lines = np.stack([centres - reach, centres + reach], axis=1)
        axis.add_collection(LineCollection(list(lines), colors="white", linewidths=0.9), autolim=False)
    elif column == "volume_growth" and "growth_doubtful" in cells:
        doubtful = cells["growth_doubtful"].eq(True).to_numpy(bool, na_value=False)
        axis.plot(*centres[doubtful].T, "x", color="white", markersize=3, markeredgewidth=0.7)
