"""Mend a frame's false merges and splits where the frames on both sides of it agree."""

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, LabelFrame
from cytoloom.tracking.passage import Passage

_VOLUME_TOLERANCE = 1.25


def repair(frame: LabelFrame, arrival: Passage, departure: Passage, protected: Array) -> LabelFrame | None:
    """The mended frame, or None if nothing needs mending. Cells with `protected` labels are left alone.

    `arrival` leads from the frame before into this one, and `departure` from this one to the next.
    """
    if not (len(arrival.rows) and len(departure.rows)):
        return None
    cells = arrival.target
    free = ~np.isin(cells.label, protected)
    several_before, several_after = (way.crowds(_VOLUME_TOLERANCE) for way in (arrival, departure.reversed()))
    merged = {
        row: crowd
        for row, crowd in several_before.items()
        if free[row] and len(several_after.get(row, ())) >= len(crowd)
    }
    one_before, one_after = (
        {tuple(crowd) for crowd in way.crowds(_VOLUME_TOLERANCE).values()}
        for way in (arrival.reversed(), departure)
    )
    broken = [
        list(rows)
        for rows in sorted(one_before & one_after)
        if free[list(rows)].all() and not merged.keys() & rows
    ]
    if not (merged or broken):
        return None

    unused = int(cells.label.max()) + 1
    room = np.min_scalar_type(unused + sum(map(len, merged.values())))
    labels = frame.labels.astype(np.promote_types(frame.labels.dtype, room))
    for rows in broken:
        box = tuple(map(slice, cells.start[rows].min(axis=0), cells.stop[rows].max(axis=0)))
        _join(labels[box], cells.label[rows])
    for row, crowd in merged.items():
        view = labels[cells.box(row)]
        inside = view == cells.label[row]
        part = _share_out(np.argwhere(inside) * frame.voxel, arrival, crowd)
        view[inside] = np.where(part == 0, cells.label[row], unused + part - 1)
        unused += len(crowd) - 1
    return None if np.array_equal(labels, frame.labels) else LabelFrame(labels, frame.voxel)


def _join(labels: Array, pieces: Array) -> None:
    """Give the pieces one label, if they lie within two voxels of each other."""
    inside = np.isin(labels, pieces)
    if ndimage.label(ndimage.maximum_filter(inside, 3))[1] == 1:
        labels[inside] = pieces[0]


def _share_out(points: Array, arrival: Passage, crowd: Array) -> Array:
    """Which of the earlier cells each point belongs to. Their shapes are kept, and their places refitted."""
    earlier, matrix = arrival.source, arrival.flow.matrix
    volume = earlier.volume[crowd]
    covariance = matrix.T @ earlier.covariance[crowd] @ matrix
    centre = earlier.centre[crowd] @ matrix
    centre += points.mean(axis=0) - np.average(centre, axis=0, weights=volume)
    for _ in range(4):
        offset = points - centre[:, None]
        part = ((offset @ np.linalg.inv(covariance)) * offset).sum(axis=2).argmin(axis=0)
        for index in np.unique(part):
            centre[index] = points[part == index].mean(axis=0)
    return part
