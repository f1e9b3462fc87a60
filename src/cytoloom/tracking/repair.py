"""Mend a frame's false merges and splits where the frames on both sides of it agree."""

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, LabelFrame, Voxel
from cytoloom.tracking.passage import Passage

_VOLUME_TOLERANCE = 1.25
_LEAST_NECK = 0.8  # Of the depth of the thinnest piece.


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
        box = tuple(map(slice, cells.start[rows].min(axis=0), cells.stop[rows].max(axis=0), strict=True))
        _join(labels[box], cells.label[rows], frame.voxel)
    for row, crowd in merged.items():
        view = labels[cells.box(row)]
        inside = view == cells.label[row]
        part = _share_out(np.argwhere(inside) * frame.voxel, arrival, crowd)
        view[inside] = np.where(part == 0, cells.label[row], unused + part - 1)
        unused += len(crowd) - 1
    return None if np.array_equal(labels, frame.labels) else LabelFrame(labels, frame.voxel)


def _join(labels: Array, pieces: Array, voxel: Voxel) -> None:
    """Give the pieces one label, if they meet with no neck: true sisters are often merged a frame later."""
    inside = np.isin(labels, pieces)
    body = np.pad(inside, [(1, 1) if size > 1 else (0, 0) for size in inside.shape])
    inner = tuple(slice(1, -1) if size > 1 else slice(None) for size in inside.shape)
    if ndimage.label(body)[1] > 1:
        body = ndimage.grey_closing(np.pad(body, 1), 3)[1:-1, 1:-1, 1:-1]
    depth = ndimage.distance_transform_edt(body, voxel)[inner]
    own = ndimage.maximum(depth, labels, pieces)
    core, _ = ndimage.label(depth >= _LEAST_NECK * min(own), np.ones((3, 3, 3)))
    if set.intersection(*(set(np.unique(core[labels == piece]).tolist()) - {0} for piece in pieces)):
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
