"""A label image that m-LCuts edits, an object at a time."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import moments
from cytoloom.lcuts.graph_cuts import members
from cytoloom.refinement.evidence import may_be_two
from cytoloom.refinement.merging import merge
from cytoloom.refinement.regrouping import is_shattered, regroup
from cytoloom.refinement.splitting import split
from cytoloom.refinement.survey import Norm
from cytoloom.refinement.tubes import fit_tube, surface

_SUSPECT_BLEMISH = 0.005
# No piece of one cell is this unlike a tube, so such an object is not merged until it has been split.
_CLUMP_BLEMISH = 4


class Objects:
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

    def regroup(self, suspects: set[int], shards: Array, norm: Norm, least: float) -> bool:
        """If merging has left the mask shattered, gather the original `shards` into rods, and say so."""
        suspect = np.isin(self.cells.label, list(suspects))
        if norm.vetted or norm.flat or not is_shattered(self.labels, self.cells, suspect, norm, least):
            return False
        np.copyto(self.labels, shards, where=self.labels > 0)
        regroup(self.labels, norm)
        self.cells = moments(self.labels, self._voxel)
        return True

    def split(self, suspects: set[int], norm: Norm) -> list[int]:
        """The largest part keeps the label. Returns the labels of the parts of all split objects."""
        parts = []
        for name in sorted(suspects):
            box = self.cells.box(self.rows([name])[0], margin=1)
            faces = self._faces(name)
            if not (len(faces) and may_be_two(faces, norm)):
                continue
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
