"""Seed pairs: cells whose neighbours lie around them in the same pattern (Mkrtchyan 2017, 3.2.2).

She compares ordered rings of neighbours under every cyclic shift, which needs both rings to be of one
length. Here a ring is a Fourier series in the angle: a division changes it only a little, and one
product compares two cells at every turn.
"""

from collections.abc import Iterator

import numpy as np
from scipy import fft
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.registration.cell_graph import CellGraph
from cytoloom.registration.transform import Transform

# Distances are in spacings between neighbours.
_RINGS = np.arange(0.7, 2.8, 0.3, dtype=np.float32)
_BLUR = 0.2
_ORDERS = np.arange(1, 20, dtype=np.float32)
_TURNS = 64
_NEIGHBOURS = 60
_QUERIES = 120
_CANDIDATES = 3


def seed_maps(
    before: CellGraph, after: CellGraph, scale: float, z_stretch: float, on_surface: bool
) -> Iterator[tuple[Transform, Array]]:
    """Likely turns and shifts, each with the (row before, row after) pairs that agree on it, best first.

    The later frame is taken to be `scale` times larger, and stretched along z by `z_stretch` beyond that.
    Patterns are read in the plane of the tissue's surface, or else in the plane of the slices.
    """
    stretch = scale * np.array([z_stretch, 1, 1])
    early, late = _Cloud(before, np.ones(3), before.spacing), _Cloud(after, stretch, before.spacing)
    sources, source_axes = early.anchors(on_surface)
    targets, target_axes = late.anchors(on_surface)
    if not len(sources) or not len(targets):
        return
    chosen = np.unique(np.linspace(0, len(sources) - 1, _QUERIES).astype(int))
    sources, source_axes = sources[chosen], source_axes[chosen]
    known = early.patterns(sources, source_axes)
    seen = late.patterns(targets, target_axes).conj().transpose(1, 2, 0)
    found = []
    for source, pattern in enumerate(known):
        likeness = fft.irfft(np.pad((pattern[:, None] @ seen)[:, 0].T, ((0, 0), (1, 0))), _TURNS)
        best = likeness.max(axis=1)
        found += [(source, t, likeness[t].argmax(), best[t]) for t in np.argsort(-best)[:_CANDIDATES]]
    source, target, turn, likeness = (np.array(column) for column in zip(*found, strict=True))
    cos, sin = np.cos(turn * 2 * np.pi / _TURNS), np.sin(turn * 2 * np.pi / _TURNS)
    spin = np.stack([cos**0, 0 * cos, 0 * cos, 0 * cos, cos, sin, 0 * cos, -sin, cos], 1).reshape(-1, 3, 3)
    matrix = target_axes[target].mT @ spin @ source_axes[source]
    pairs = np.stack([sources[source], targets[target]], axis=1)
    start, end = early.centre[pairs[:, 0]], late.centre[pairs[:, 1]]

    # Her test that the turns agree, extended to the shifts: one pair's map must carry the other pair.
    step = start[None] - start[:, None]
    miss = np.linalg.norm(step @ matrix.mT - (end[None] - end[:, None]), axis=2)
    reach = np.linalg.norm(step, axis=2)
    alike = np.linalg.norm(matrix[None] - matrix[:, None], axis=(2, 3)) < 0.6
    agree = alike & (miss < 0.3 + 0.15 * reach) & (reach < 6)
    agree &= agree.T
    worth = agree @ likeness**2
    while worth.max() > 0:
        lead = worth.argmax()
        shift = (end[lead] - matrix[lead] @ start[lead]) * stretch * before.spacing
        yield Transform(stretch[:, None] * matrix[lead], shift), pairs[agree[lead]]
        worth[agree[lead]] = 0


class _Cloud:
    """A frame's centres in spacings, with a stretch undone, and the steps to their neighbours."""

    def __init__(self, cells: CellGraph, stretch: Array, spacing: float) -> None:
        self.centre = cells.moments.centre / stretch / spacing
        near = KDTree(self.centre).query(self.centre, min(_NEIGHBOURS, len(cells)))[1]
        self._steps = (self.centre[near] - self.centre[:, None]).astype(np.float32)
        self._volume = np.minimum(cells.moments.volume, 3 * np.median(cells.moments.volume))[near]
        self._whole = ~cells.cut

    def anchors(self, on_surface: bool) -> tuple[Array, Array]:
        """Rows of the cells to compare, and for each a right-handed set of axes, the first pointing out."""
        if not on_surface:
            return np.arange(len(self.centre)), np.tile(np.eye(3), (len(self.centre), 1, 1))
        weight = self._volume * np.exp(-0.5 * (self._steps**2).sum(axis=2))
        inward = (weight[..., None] * self._steps).sum(axis=1) / weight.sum(axis=1)[:, None]
        depth = np.linalg.norm(inward, axis=1)
        rows = np.flatnonzero((depth > 0.25) & self._whole)
        up = -inward[rows] / depth[rows, None]
        side = np.cross(up, np.eye(3)[np.abs(up).argmin(axis=1)])
        side /= np.linalg.norm(side, axis=1, keepdims=True)
        return rows, np.stack([up, side, np.cross(up, side)], axis=1)

    def patterns(self, rows: Array, axes: Array) -> Array:
        """Each cell's neighbours in its own layer, as Fourier terms (cells, orders, rings) of unit length."""
        height, y, x = np.moveaxis(self._steps[rows, 1:] @ axes.mT.astype(np.float32), 2, 0)
        radius = np.hypot(y, x)
        ring = np.exp(-0.5 * ((radius[..., None] - _RINGS) / _BLUR) ** 2)
        ring *= np.exp(-0.5 * (height / (0.3 + 0.1 * radius)) ** 2)[..., None]
        angle = _ORDERS[:, None] * np.arctan2(x, y)[:, None]
        terms = np.cos(angle) @ ring + 1j * (np.sin(angle) @ ring)
        terms *= np.exp(-0.5 * (_ORDERS[:, None] * _BLUR / _RINGS) ** 2) / np.sqrt(_RINGS)
        # The lowest orders tell of the surface's slope and bend, not of the cells.
        terms[:, :2] = 0
        return terms / np.linalg.norm(terms, axis=(1, 2), keepdims=True).clip(1e-9)
