"""The surface of a rod model: rings of vertices about its axis, closed at each pole."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.directions import unit
from cytoloom.reconstruction.mesh import Mesh
from cytoloom.reconstruction.models import NODES, Models, tangents

_SECTORS = 12
_CAP_ANGLES = np.radians([30, 60])
_BATCH = 2000


@dataclass(frozen=True)
class Tubes:
    """Surfaces that share their `faces`. A vertex lies `radius` from `origin` on the axis, along `ray`.

    The first and last vertices are the poles.
    """

    origin: Array
    ray: Array
    radius: Array
    faces: Array

    def vertices(self) -> Array:
        return self.origin + self.radius[..., None] * self.ray

    def mesh(self, label: Array) -> Mesh:
        """One mesh, drawn a little wide so that its flat faces enclose as much as the round surface."""
        count, cap = self.radius.shape[1], 1 + _SECTORS * len(_CAP_ANGLES)
        swell = np.r_[1, [1.055] * (cap - 1), [1.024] * (count - 2 * cap), [1.055] * (cap - 1), 1]
        vertices = self.origin + (swell * self.radius)[..., None] * self.ray
        faces = self.faces + count * np.arange(len(label), dtype=np.int32)[:, None, None]
        return Mesh(vertices.reshape(-1, 3).astype(np.float32), faces.reshape(-1, 3), np.repeat(label, count))


def batches(models: Models, rows: Array, spacing: float) -> Iterator[tuple[Array, Tubes]]:
    """The tubes of some cells, with rings at most `spacing` widths apart as far as the nodes allow."""
    needed = np.maximum((models.length[rows] / models.width[rows] - 1) / spacing, 2)
    strides = np.maximum((NODES - 1) // 2 ** np.ceil(np.log2(needed)).astype(int), 1)
    for stride in np.unique(strides):
        alike = rows[strides == stride]
        for start in range(0, len(alike), _BATCH):
            batch = alike[start : start + _BATCH]
            axis = models.axis[batch]
            tangent = tangents(axis, models.direction[batch])
            yield batch, tubes(axis[:, ::stride], tangent[:, ::stride], models.radius[batch, ::stride])


def tubes(
    axis: Array, tangent: Array, radius: Array, across: Array | None = None, sectors: int = _SECTORS
) -> Tubes:
    """Tubes about axes (n, nodes, 3). `across` (n, 3) points to the first vertex of the first ring."""
    if across is None:
        across = np.eye(3)[np.abs(tangent[:, 0]).argmin(axis=1)]
    # Carrying one vector along the axis keeps the rings from twisting.
    normal = np.empty_like(tangent)
    for node in range(axis.shape[1]):
        along = tangent[:, node]
        across = normal[:, node] = unit(across - along * (across * along).sum(axis=1, keepdims=True))
    node_of, weights, faces = _template(axis.shape[1], sectors)
    frame = np.stack([tangent, normal, np.cross(tangent, normal)], axis=2)
    ray = (weights @ frame.reshape(len(axis), -1, 3)).astype(axis.dtype)
    return Tubes(axis[:, node_of], ray, radius[:, node_of], faces)


@cache
def _template(nodes: int, sectors: int) -> tuple[Array, Array, Array]:
    """Each vertex's node, its ray as weights on the nodes' frames, and the faces."""
    caps = len(_CAP_ANGLES)
    ring_node = np.r_[[0] * caps, np.arange(nodes), [nodes - 1] * caps]
    ring_rise = np.r_[-_CAP_ANGLES[::-1], np.zeros(nodes), _CAP_ANGLES]
    node = np.r_[0, np.repeat(ring_node, sectors), nodes - 1]
    rise = np.r_[-np.pi / 2, np.repeat(ring_rise, sectors), np.pi / 2]
    turn = np.r_[0, np.tile(np.arange(sectors) * 2 * np.pi / sectors, len(ring_node)), 0]
    weights = np.zeros((len(node), nodes, 3))
    weights[np.arange(len(node)), node] = np.c_[
        np.sin(rise), np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn)
    ]

    here = 1 + np.arange(len(ring_node) * sectors).reshape(-1, sectors)
    beside = np.roll(here, -1, axis=1)
    corners = [
        (np.zeros(sectors, int), beside[0], here[0]),
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (here[-1], beside[-1], np.full(sectors, len(node) - 1)),
    ]
    faces = np.concatenate([np.stack(corner, axis=-1).reshape(-1, 3) for corner in corners])
    return node, weights.reshape(len(node), -1), faces.astype(np.int32)
