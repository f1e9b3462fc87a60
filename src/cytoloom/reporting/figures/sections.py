"""Cuts through a frame: one region at each step, and the whole field from the side."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy import ndimage

from cytoloom.frames import Array
from cytoloom.reporting.encoding import grey_range
from cytoloom.reporting.figures.plot import WIDTH, Plot, panels
from cytoloom.reporting.results import SampleResults, Stage
from cytoloom.reporting.views import cell_size, window

_OUTLINE = "#ffc933"
_SUBSTRATE = "#4dd7ff"
_CELLS_ACROSS = 8
_SIDE_VIEW_PIXELS = 800
_IMAGES: dict[Stage, str] = {"raw": "Raw", "deconvolved": "Deconvolved", "evidence": "Network's output"}

type Size = tuple[float, float]


def region_at_each_step(results: SampleResults, position: int) -> Plot | None:
    """Where refinement changed most, or else where the cells are densest."""
    frame = results.labels[position]
    unrefined = results.stage("unrefined", position)
    side = max(round(_CELLS_ACROSS * cell_size(results.cells_at(position), frame) / frame.voxel[2]), 32)
    z, y, x = _eventful_place(frame.labels, unrefined, side)
    part = (z, window(y, side, frame.labels.shape[1]), window(x, side, frame.labels.shape[2]))
    steps: list[tuple[str, Array, Array | None]] = []
    backdrop = None
    for stage, name in _IMAGES.items():
        if (image := results.stage(stage, position)) is not None:
            steps.append((name, image[part].copy(), None))
            backdrop = backdrop if stage == "evidence" else steps[-1][1]
        # Or two whole stacks would be held while the next is read.
        del image
    if backdrop is None:
        if unrefined is None:
            return None
        backdrop = (unrefined[part] > 0) * 0.4
    if unrefined is not None:
        steps.append(("Before refinement", backdrop, unrefined[part]))
    steps.append(("Cells" if unrefined is None else "After refinement", backdrop, frame.labels[part]))
    columns = max(len(steps), 4)
    figure, axes = panels(len(steps), columns, WIDTH / columns * min(np.divide(*backdrop.shape), 2) + 0.3)
    for axis, (name, image, labels) in zip(axes, steps, strict=True):
        _section(axis, image, labels, frame.voxel[1:])
        axis.set(title=name)
        axis.set_axis_off()
    height, width = np.multiply(backdrop.shape, frame.voxel[1:])
    caption = (
        f"{width:.1f} by {height:.1f} µm of frame {results.number(position)}, plane {z}, from pixel "
        f"x {part[2].start}, y {part[1].start}. Each image is scaled to its own range."
    )
    if results.number(position) in results.corrected:
        caption += " The last panel shows the labels that you corrected."
    return Plot(figure, caption, photographic=True)


def side_views(results: SampleResults, position: int) -> Plot | None:
    """Two upright cuts through the middle of the cells, with the substrate plane if one was fitted."""
    frame, cells, image = results.labels[position], results.cells_at(position), results.image(position)
    if cells.empty or len(frame.labels) == 1:
        return None
    middle = (
        np.rint(cells[["z_um", "y_um", "x_um"]].median().to_numpy(float) / frame.voxel).astype(int).tolist()
    )
    plane = _substrate(results.frames.iloc[position])
    extent = np.multiply(frame.labels.shape, frame.voxel)
    figure, axes = panels(2, 2, float(np.clip(4.9 * extent[0] / extent[1:].min(), 0.6, 3.2)) + 0.8)
    for axis, (cut, along) in zip(axes, [(1, 2), (2, 1)], strict=True):
        step = -(-frame.labels.shape[along] // _SIDE_VIEW_PIXELS)
        at = min(middle[cut], frame.labels.shape[cut] - 1)
        labels = frame.labels.take(at, cut)[:, ::step]
        picture = (labels > 0) * 0.4 if image is None else image.take(at, cut)[:, ::step]
        _section(axis, picture, labels, (frame.voxel[0], frame.voxel[along] * step))
        axis.set(xlabel=f"{'zyx'[along]} (µm)", ylabel="z (µm)")
        axis.set_title(f"At {'zyx'[cut]} = {at * frame.voxel[cut]:.1f} µm")
        if plane is not None:
            normal, offset = plane
            ends = np.array([0, extent[along]])
            z = (offset - normal[cut] * at * frame.voxel[cut] - normal[along] * ends) / normal[0]
            axis.plot(ends, z, "--", color=_SUBSTRATE, linewidth=1.4, scalex=False)
            limits = (min(z.min(), 0) - 0.03 * extent[0], max(z.max(), extent[0]) + 0.03 * extent[0])
            axis.set_ylim(limits if normal[0] > 0 else limits[::-1])
    caption = f"Frame {results.number(position)} from the side."
    if plane is not None:
        tilt = np.degrees(np.arccos(min(abs(plane[0][0]), 1)))
        caption += (
            f" The dashed line is the substrate plane, tilted {tilt:.1f}°, "
            "from which heights and tilts are measured. measure.substrate_normal and "
            "measure.substrate_offset override it."
        )
    return Plot(figure, caption, photographic=True)


def outlines(labels: Array, size: Size, colour: str, width: float) -> LineCollection:
    """The pixel edges between different labels, in micrometres, as one path."""
    pieces = []
    for axis, (start, stop) in enumerate([((0.5, -0.5), (0.5, 0.5)), ((-0.5, 0.5), (0.5, 0.5))]):
        at = np.argwhere(np.diff(labels, axis=axis))
        pieces.append(np.stack([at + start, at + stop, at + np.nan], axis=1).reshape(-1, 2))
    path = (np.concatenate(pieces) * size)[:, ::-1]
    return LineCollection([path], colors=colour, linewidths=width, capstyle="projecting", rasterized=True)


def bounds(shape: tuple[int, ...], size: Size) -> tuple[float, float, float, float]:
    """Where an image lies, in micrometres, as `imshow` takes it."""
    return -size[1] / 2, (shape[1] - 0.5) * size[1], (shape[0] - 0.5) * size[0], -size[0] / 2


def _section(axis: Axes, image: Array, labels: Array | None, size: Size) -> None:
    low, high = grey_range(image) if np.unique(image).size > 2 else (0, max(image.max(), 1))
    axis.imshow(image, "gray", vmin=low, vmax=high, extent=bounds(image.shape, size), interpolation="nearest")
    axis.set_facecolor("black")
    if labels is not None:
        axis.add_collection(outlines(labels, size, _OUTLINE, 0.6), autolim=False)


def _substrate(row: pd.Series) -> tuple[Array, float] | None:
    plane = row.reindex([*(f"substrate_normal_{axis}" for axis in "zyx"), "substrate_offset_um"])
    if plane.isna().any() or abs(plane.iloc[0]) < 0.1:
        return None
    return plane.to_numpy(float)[:3], float(plane.iloc[3])


def _eventful_place(labels: Array, unrefined: Array | None, side: int) -> tuple[int, ...]:
    step = max(side // 16, 1)
    cells = labels[:, ::step, ::step]
    interest = (cells > 0).astype(np.float32)
    if unrefined is not None:
        interest += 2 * (unrefined[:, ::step, ::step] != cells)
    if not interest.any():
        return tuple(length // 2 for length in labels.shape)
    nearby = ndimage.uniform_filter(interest, (1, side // step, side // step), mode="constant")
    z, y, x = np.unravel_index(nearby.argmax(), nearby.shape)
    return int(z), int(y) * step, int(x) * step
