"""Masked collinear cuts (Wang 2021, 3.4), changing only what the objects' surfaces show to be wrong."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import moments
from cytoloom.refinement.clutter import least_volume, noise, specks
from cytoloom.refinement.graph_cuts import members
from cytoloom.refinement.merging import merge
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.splitting import split
from cytoloom.refinement.survey import Norm, survey
from cytoloom.refinement.tubes import fit_tube, surface

_SUSPECT_BLEMISH = 0.005
# No piece of one cell is this unlike a tube, so such an object is not merged until it has been split.
_CLUMP_BLEMISH = 4


def mend(
    labels: Array, voxel: Voxel, settings: RefineSettings, image: Array | None, confidence: Array | None
) -> tuple[Array, dict[str, float], list[str]]:
    """Drop noise, merge and split, then drop the specks that are left. Untouched cells keep their labels."""
    objects = _Objects(labels.copy(), voxel)
    names = objects.cells.label
    if len(names) == 0:
        return objects.labels, {}, []
    norm = survey(labels, objects.cells, voxel, settings.cell_width, vetted=confidence is not None)
    trusted = names[:0] if confidence is None else names[confidence[names] >= settings.trusted_confidence]
    doubted = np.setdiff1d(names, trusted)
    if image is not None:
        noisy = noise(labels, objects.cells, image, objects.rows(doubted), settings.max_variation)
        objects.relabel(names[noisy], 0)
        doubted = np.setdiff1d(doubted, names[noisy])

    suspects = objects.inspect(doubted.tolist(), norm)
    if settings.mode == "automatic":
        large = set(names[objects.cells.volume > np.median(objects.cells.volume)].tolist())
        objects.merge(suspects - large, norm)
        objects.split(suspects & large & set(objects.cells.label.tolist()), norm)
    elif settings.mode == "sequential":
        # Joining first keeps the wedge that a slanted cut leaves from being split further.
        parts = objects.split(objects.merge(suspects, norm), norm)
        objects.merge(objects.inspect(parts, norm), norm)
    elif settings.mode == "split":
        objects.split(suspects, norm)
    else:
        objects.merge(suspects, norm)

    min_volume = settings.min_volume
    if min_volume is None:
        min_volume = least_volume(norm.radius, labels.shape, voxel)
    small = objects.cells.label[specks(objects.cells, labels.shape, min_volume)]
    objects.relabel(np.setdiff1d(small, trusted) if settings.min_volume is None else small, 0)
    return objects.labels, {"refine.cell_width": 2 * norm.radius, "refine.min_volume": min_volume}, []


class _Objects:
    """A label image being edited in place, with the cap centres of the objects that may be changed."""

    def __init__(self, labels: Array, voxel: Voxel) -> None:
        self.labels, self._voxel = labels, voxel
        self.cells = moments(labels, voxel)
        self._caps: dict[int, Array] = {}
        self._unused = int(self.cells.label.max(initial=0)) + 1

    def rows(self, names: Array | list[int]) -> Array:
        return np.searchsorted(self.cells.label, names)

    def inspect(self, names: Iterable[int], norm: Norm) -> set[int]:
        """Fit each object, and return the suspects: those unlike any smooth tube with round ends."""
        suspects = set()
        for name in names:
            if len(faces := self._faces(name)):
                tube = fit_tube(faces)
                blemish = norm.blemish(faces, tube)
                if blemish < _CLUMP_BLEMISH:
                    self._caps[name] = tube.axis(2)
                if blemish > _SUSPECT_BLEMISH:
                    suspects.add(name)
        return suspects

    def merge(self, suspects: set[int], norm: Norm) -> set[int]:
        """Join suspects to their other pieces, under the largest one's label. Returns the rest."""
        if suspects.isdisjoint(self._caps):
            return suspects
        names = np.array(list(self._caps))
        faces_of = lru_cache(256)(lambda index: self._faces(names[index]))
        cell = merge(np.array(list(self._caps.values())), np.isin(names, list(suspects)), faces_of, norm)
        joined, remaining = [], set(suspects)
        for pieces in (names[rows] for rows in members(cell) if len(rows) > 1):
            joined.append(int(pieces[self.cells.volume[self.rows(pieces)].argmax()]))
            self._join(pieces, joined[-1])
            for piece in pieces.tolist():
                del self._caps[piece]
                remaining.discard(piece)
        if not joined:
            return suspects
        self.cells = moments(self.labels, self._voxel)
        return remaining | self.inspect(joined, norm)

    def split(self, suspects: set[int], norm: Norm) -> list[int]:
        """The largest part keeps the label. Returns the labels of the parts of all split objects."""
        parts = []
        for name in sorted(suspects):
            box = self.cells.box(self.rows([name])[0], margin=1)
            faces = self._faces(name)
            faces[:, :3] -= np.multiply([side.start for side in box], self._voxel)
            mask = self.labels[box] == name
            if norm.vetted and ndimage.label(mask)[1] > 1:
                continue  # The segmenter has seen the cell go on across the gap.
            part = split(mask, faces, norm)
            sizes = np.bincount(part)
            if extra := int(np.count_nonzero(sizes)) - 1:
                names = np.zeros(len(sizes), self.labels.dtype)
                largest_first = np.argsort(-sizes, kind="stable")[: extra + 1]
                names[largest_first] = [name, *range(self._unused, self._unused + extra)]
                self.labels[box][mask] = names[part]
                parts += names[largest_first].tolist()
                self._unused += extra
                self._caps.pop(name, None)
        if parts:
            self.cells = moments(self.labels, self._voxel)
        return parts

    def relabel(self, names: Array, label: int) -> None:
        for row, name in zip(self.rows(names), names, strict=True):
            view = self.labels[self.cells.box(row)]
            view[view == name] = label

    def _join(self, pieces: Array, label: int) -> None:
        """Relabel, and fill any crack between the pieces, so that the cell is one body."""
        self.relabel(pieces, label)
        rows = self.rows(pieces)
        start, stop = self.cells.start[rows].min(axis=0), self.cells.stop[rows].max(axis=0)
        view = self.labels[tuple(map(slice, start, stop, strict=True))]
        if ndimage.label(view == label)[1] > 1:
            closed = ndimage.grey_closing(np.pad(view == label, 2), 5, mode="constant")[2:-2, 2:-2, 2:-2]
            view[closed & (view == 0)] = label

    def _faces(self, name: int) -> Array:
        row = np.searchsorted(self.cells.label, name)
        return surface(self.labels, name, self.cells.start[row], self.cells.stop[row], self._voxel)
