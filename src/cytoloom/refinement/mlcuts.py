"""Masked collinear cuts (Wang 2021, 3.4), changing only what the objects' surfaces show to be wrong."""

from functools import lru_cache

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import Moments, moments
from cytoloom.refinement.clutter import noise, specks
from cytoloom.refinement.graph_cuts import members
from cytoloom.refinement.merging import merge
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.splitting import split
from cytoloom.refinement.survey import Norm, survey
from cytoloom.refinement.tubes import fit_tube, surface

_SUSPECT_BLEMISH = 0.005


def mend(
    labels: Array, voxel: Voxel, settings: RefineSettings, image: Array | None, confidence: Array | None
) -> tuple[Array, dict[str, float], list[str]]:
    """Drop noise, split, merge, and drop the specks that are left. Untouched cells keep their labels."""
    labels = labels.copy()
    cells = moments(labels, voxel)
    if len(cells.label) == 0:
        return labels, {}, []
    norm = survey(labels, cells, voxel, settings.cell_width)
    trusted = (
        cells.label[:0]
        if confidence is None
        else cells.label[confidence[cells.label] >= settings.trusted_confidence]
    )
    open_rows = np.flatnonzero(~np.isin(cells.label, trusted))
    if image is not None:
        noisy = noise(labels, cells, image, open_rows, settings.max_variation)
        _relabel(labels, cells, np.flatnonzero(noisy), 0)
        open_rows = open_rows[~noisy[open_rows]]

    shapes = {
        label: _inspect(labels, cells, row, norm)
        for row, label in zip(open_rows, cells.label[open_rows], strict=True)
    }
    if settings.mode != "merge":
        large = cells.volume > (np.median(cells.volume) / 1.001 if settings.mode == "automatic" else 0)
        suspects = [row for row in open_rows if shapes[cells.label[row]][1] and large[row]]
        changed = _split_all(labels, cells, suspects, norm)
        cells = moments(labels, voxel) if changed else cells
        for label in changed:
            shapes.pop(label, None)
            if settings.mode == "sequential":
                shapes[label] = _inspect(labels, cells, np.searchsorted(cells.label, label), norm)
    if settings.mode != "split" and shapes and _merge_all(labels, cells, shapes, norm):
        cells = moments(labels, voxel)

    flat = min(labels.shape) == 1
    sphere = (
        np.pi * norm.radius**2 * voxel[np.argmin(labels.shape)] if flat else 4 / 3 * np.pi * norm.radius**3
    )
    min_volume = sphere / 10 if settings.min_volume is None else settings.min_volume
    small = specks(cells, labels.shape, min_volume)
    _relabel(
        labels,
        cells,
        np.flatnonzero(small & (settings.min_volume is not None or ~np.isin(cells.label, trusted))),
        0,
    )
    return labels, {"refine.cell_width": 2 * norm.radius, "refine.min_volume": float(min_volume)}, []


def _faces(labels: Array, cells: Moments, row: int, norm: Norm) -> Array:
    return surface(labels, cells.label[row], cells.start[row], cells.stop[row], norm.voxel)


def _inspect(labels: Array, cells: Moments, row: int, norm: Norm) -> tuple[Array, bool]:
    """An object's cap centres, and whether it is suspect: unlike any smooth tube with round ends."""
    faces = _faces(labels, cells, row, norm)
    if len(faces) == 0:
        return cells.centre[[row, row]], False
    tube = fit_tube(faces)
    return tube.axis(2), norm.blemish(faces, tube) > _SUSPECT_BLEMISH


def _split_all(labels: Array, cells: Moments, rows: list[int], norm: Norm) -> list[int]:
    """Split in place. The largest part keeps the label. Returns the labels of all the parts."""
    changed, unused = [], int(cells.label.max()) + 1
    for row in rows:
        faces = _faces(labels, cells, row, norm)
        box = cells.box(row, margin=1)
        faces[:, :3] -= np.multiply([side.start for side in box], norm.voxel)
        mask = labels[box] == cells.label[row]
        part = split(mask, faces, norm)
        sizes = np.bincount(part)
        if (count := np.count_nonzero(sizes)) > 1:
            names = np.zeros(len(sizes), labels.dtype)
            names[np.argsort(-sizes, kind="stable")[:count]] = [
                cells.label[row],
                *range(unused, unused + count - 1),
            ]
            labels[box][mask] = names[part]
            changed += names[sizes > 0].tolist()
            unused += count - 1
    return changed


def _merge_all(labels: Array, cells: Moments, shapes: dict[int, tuple[Array, bool]], norm: Norm) -> bool:
    """Merge in place, under the label of the largest piece. Returns whether anything changed."""
    rows = np.searchsorted(cells.label, list(shapes))
    caps, suspect = map(np.array, zip(*shapes.values(), strict=True))
    faces_of = lru_cache(256)(lambda index: _faces(labels, cells, rows[index], norm))
    groups = [rows[group] for group in members(merge(caps, suspect, faces_of, norm)) if len(group) > 1]
    for group in groups:
        _relabel(labels, cells, group, cells.label[group[cells.volume[group].argmax()]])
    return bool(groups)


def _relabel(labels: Array, cells: Moments, rows: Array, label: int) -> None:
    for row in rows:
        view = labels[cells.box(row)]
        view[view == cells.label[row]] = label
