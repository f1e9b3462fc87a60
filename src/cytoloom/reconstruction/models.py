"""What the reconstruct step knows of each cell."""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.directions import unit
from cytoloom.reconstruction.mesh import Mesh

NODES = 17


@dataclass(frozen=True)
class Models:
    """A row a label, in label order and in micrometres.

    A cell is a tube with round caps. `axis` (n, NODES, 3) runs in equal steps from the centre of one cap
    to that of the other, `radius` (n, NODES) is the tube's radius there, and `direction` (n, 3) is a unit
    vector along the chord. `fit` is the share of the label that lies in the tube; NaN if none was fitted.
    """

    label: Array
    axis: Array
    radius: Array
    direction: Array
    length: Array
    width: Array
    volume: Array
    area: Array
    curvature: Array
    fit: Array

    def take(self, rows: Array | slice) -> Models:
        return Models(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def usual_width(self) -> float:
        """The median by volume, so that specks do not set the scale."""
        return float(np.quantile(self.width, 0.5, weights=self.volume, method="inverted_cdf"))

    @property
    def is_speck(self) -> Array:
        """Labels far smaller than the usual cell."""
        return self.volume < 0.15 * np.quantile(self.volume, 0.5, weights=self.volume, method="inverted_cdf")


class Modelled(NamedTuple):
    """What a method of the step returns."""

    models: Models
    meshes: list[Mesh]
    estimates: dict[str, object]
    flags: list[str]


def straight_axes(centre: Array, direction: Array, half_length: Array) -> Array:
    along = np.linspace(-1, 1, NODES)[:, None] * half_length[:, None, None]
    return centre[:, None] + along * direction[:, None]


def tangents(axis: Array, direction: Array) -> Array:
    """The unit tangent at each node. A sphere's axis is a point, and takes `direction`."""
    slope = np.gradient(axis, axis=1, edge_order=2)
    is_point = np.abs(axis[:, -1] - axis[:, 0]).max(axis=1, initial=0) < 1e-2
    return unit(np.where(is_point[:, None, None], direction[:, None], slope))


def resized(models: Models, rows: Array, outward: Array, poles: Array) -> Models:
    """The surfaces of `rows` moved `outward`, and their poles further by `poles`."""
    width, length, axis, radius = (
        part.copy() for part in (models.width, models.length, models.axis, models.radius)
    )
    width[rows] = np.clip(width[rows] + 2 * outward, 0.6 * width[rows], 1.5 * width[rows])
    length[rows] = np.maximum(length[rows] + width[rows] - models.width[rows] + 2 * poles, width[rows])
    cylinder, before = length - width, models.length - models.width
    middle = axis[rows][:, [NODES // 2]]
    stretch = np.divide(cylinder, before, out=np.ones_like(before), where=before > 1e-6)
    axis[rows] = middle + (axis[rows] - middle) * stretch[rows, None, None]
    radius *= (width / models.width)[:, None]
    volume = (
        models.volume
        * width**2
        * (length - width / 3)
        / (models.width**2 * (models.length - models.width / 3))
    )
    area = models.area * width * length / (models.width * models.length)
    return replace(models, axis=axis, radius=radius, length=length, width=width, volume=volume, area=area)
