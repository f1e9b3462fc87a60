"""What registration and tracking keep of one frame of tissue."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array, LabelFrame, Voxel
from cytoloom.geometry.directions import unit
from cytoloom.geometry.moments import Moments, moments
from cytoloom.geometry.outside import covers_outside
from cytoloom.geometry.outward import outward
from cytoloom.geometry.relabel import consecutive

_NEIGHBOURS = 20


@dataclass(frozen=True)
class CellGraph:
    """Cells by row, each with the rows of its nearest `neighbours`. `rows` is an image of row + 1.

    `spacing` is the usual distance between neighbours, in um. `cut` marks the cells at the field's edge.
    """

    moments: Moments
    neighbours: Array
    spacing: float
    cut: Array
    rows: Array
    voxel: Voxel

    def __len__(self) -> int:
        return len(self.moments.label)

    @property
    def is_slice(self) -> bool:
        return len(self.rows) == 1

    @property
    def is_outside(self) -> Array:
        """Whether each row is no cell, but a label that another tool gave to the outside."""
        return covers_outside(self.rows, np.arange(1, len(self) + 1), self.moments.volume)

    def around(self, value: Array, weight: Array) -> Array:
        """The weighted mean of a value over each cell and its neighbours; 0 where they have no weight."""
        return (value * weight)[self.neighbours].sum(axis=1) / (weight[self.neighbours].sum(axis=1) + 1e-9)

    def rows_of(self, labels: Array) -> Array:
        """The row of each label; -1 where there is no such cell."""
        return np.where(np.isin(labels, self.moments.label), np.searchsorted(self.moments.label, labels), -1)

    def pair_rows(self, later: CellGraph, pairs: Array) -> Array:
        """(Label here, label in `later`) pairs as rows, less those that name a cell that is not there."""
        rows = np.stack([self.rows_of(pairs[:, 0]), later.rows_of(pairs[:, 1])], axis=1)
        return rows[(rows >= 0).all(axis=1)]

    def row_at(self, points: Array) -> Array:
        """The row of the cell at each point; -1 outside the tissue or the field."""
        index = np.rint(points / self.voxel).astype(np.intp)
        inside = ((index >= 0) & (index < self.rows.shape)).all(axis=-1)
        found = np.full(inside.shape, -1)
        found[inside] += self.rows[*index[inside].T]
        return found


@dataclass(frozen=True)
class OuterLayer(CellGraph):
    """Only the cells that face the outside, with the direction in which each does."""

    facing: Array


def outer_layer(cells: CellGraph) -> OuterLayer:
    area = outward(cells.rows * np.r_[False, ~cells.is_outside][cells.rows], cells.voxel)[1:]
    area = np.pad(area, ((0, len(cells) - len(area)), (0, 0)))
    outer = np.linalg.norm(area, axis=1) > 0.25 * cells.moments.volume ** (2 / 3)
    layer = describe(
        LabelFrame(np.append(0, cells.moments.label * outer).astype(np.int32)[cells.rows], cells.voxel)
    )
    return OuterLayer(**vars(layer), facing=unit(area[outer]))


def describe(frame: LabelFrame) -> CellGraph:
    cells = moments(frame.labels, frame.voxel)
    count = max(min(_NEIGHBOURS, len(cells.label)), 1)
    distance, neighbours = KDTree(cells.centre).query(cells.centre, range(1, count + 1))
    spacing = float(np.median(distance[:, 3])) if count > 3 else 1.0
    rows = consecutive(frame.labels)[0].astype(np.min_scalar_type(len(cells.label)))
    return CellGraph(cells, neighbours, spacing, cells.at_edge(frame.labels.shape), rows, frame.voxel)
