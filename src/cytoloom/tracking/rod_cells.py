"""What the rod tracker keeps of a frame: its cells, and the pairs of them that could be sisters."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array, LabelFrame
from cytoloom.geometry.capsules import capsules
from cytoloom.geometry.moments import Moments, moments

_POLE_NEIGHBOURS = 6
_WIDEST_SISTER_GAP = 3  # In cell widths, between the centres of the nearest caps.
_GREATEST_SISTER_RATIO = 2.5


@dataclass(frozen=True)
class Bodies:
    """Cells, or pairs of sisters taken as one. A row each.

    `rows` (n, 2) names the cells, with -1 for no second one. `size` holds log volume and log width.
    `rodness` runs from 0, where the axis means nothing, to 1. `cut` marks those at the edge of the field.
    """

    rows: Array
    centre: Array
    axis: Array
    rodness: Array
    size: Array
    cut: Array
    sliver: Array


@dataclass(frozen=True)
class Sisters(Bodies):
    """`contrast` holds the differences in `size` and the gap in widths; `bend` each sister's slant.

    `log_room` is the volume per unit of gap and of direction, which makes their density one of positions.
    """

    contrast: Array
    bend: Array
    log_room: Array


@dataclass(frozen=True)
class RodFrame:
    moments: Moments
    cells: Bodies
    sisters: Sisters
    extent: Array


def rod_frame(frame: LabelFrame) -> RodFrame:
    measured, shape = moments(frame.labels, frame.voxel), frame.labels.shape
    return from_moments(measured, measured.at_edge(shape), np.multiply(shape, frame.voxel))


def from_moments(measured: Moments, cut: Array, extent: Array) -> RodFrame:
    shape = capsules(measured.covariance)
    count = len(measured.label)
    # Of a sliver at the field's edge, neither the axis nor the size is the cell's.
    sliver = cut & (measured.volume < 0.4 * np.median(measured.volume)) if count else cut
    cells = Bodies(
        rows=np.c_[np.arange(count), np.full(count, -1)],
        centre=measured.centre,
        axis=shape.axis,
        rodness=np.clip((shape.length / shape.width - 1.1) / 0.4, 0, 0.999) * np.where(sliver, 0.3, 1),
        size=np.log(np.c_[measured.volume, shape.width]),
        cut=cut,
        sliver=sliver,
    )
    return RodFrame(
        measured, cells, _sisters(cells, (shape.length - shape.width)[:, None] / 2 * shape.axis), extent
    )


def across(axis: Array) -> Array:
    """For each axis, two unit vectors (n, 2, 3) across it: a level one, then the one that is most upright."""
    level = np.c_[np.zeros(len(axis)), axis[:, 2] + 1e-9, -axis[:, 1]]
    level /= np.linalg.norm(level, axis=1, keepdims=True)
    return np.stack([level, np.cross(axis, level)], axis=1)


def _sisters(cells: Bodies, half: Array) -> Sisters:
    """Pairs of similar size whose ends are near. `half` runs from a cell's centre to that of a cap."""
    count = len(half)
    caps = np.r_[cells.centre + half, cells.centre - half]
    near = KDTree(caps).query(caps, _POLE_NEIGHBOURS + 2)[1]
    cap, rank = np.nonzero(near < len(caps))
    ends = np.sort(np.c_[cap, near[cap, rank]] % max(count, 1), axis=1)
    first, second = np.divmod(np.unique(ends[:, 0] * count + ends[:, 1]), max(count, 1))

    apart = cells.centre[second] - cells.centre[first]
    distance = np.linalg.norm(apart, axis=1)
    facing = sum(
        half[row] * np.sign((half[row] * apart).sum(axis=1, keepdims=True)) for row in (first, second)
    )
    log_width = (cells.size[first, 1] + cells.size[second, 1]) / 2
    gap = np.linalg.norm(apart - facing, axis=1) / np.exp(log_width)
    contrast = np.c_[cells.size[first] - cells.size[second], gap - 1]
    cut = cells.cut[first] | cells.cut[second]
    keep = (
        (distance > 0)
        & (gap < _WIDEST_SISTER_GAP)
        & (cut | (abs(contrast[:, 0]) < np.log(_GREATEST_SISTER_RATIO)))
    )

    rows = np.c_[first, second][keep]
    volume = np.exp(cells.size[rows, 0])
    axis = apart[keep] / distance[keep, None]
    return Sisters(
        rows=rows,
        centre=(volume[:, :, None] * cells.centre[rows]).sum(axis=1) / volume.sum(axis=1, keepdims=True),
        axis=axis,
        rodness=np.full(len(rows), 0.999),
        size=np.c_[np.log(volume.sum(axis=1)), log_width[keep]],
        cut=cut[keep],
        sliver=cells.sliver[rows].any(axis=1),
        contrast=contrast[keep],
        bend=np.einsum("nak,nsk->nsa", across(axis), cells.axis[rows]),
        log_room=2 * np.log(distance[keep]) + log_width[keep],
    )
