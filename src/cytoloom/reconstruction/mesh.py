"""Closed triangle meshes, many cells to one mesh."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cytoloom.frames import Array


@dataclass(frozen=True)
class Mesh:
    """`vertices` are z, y, x in micrometres, each with its `label`.

    `faces` wind so that the cross product of their first two sides, taken in z, y, x, points outward.
    """

    vertices: Array = field(default_factory=lambda: np.empty((0, 3), np.float32))
    faces: Array = field(default_factory=lambda: np.empty((0, 3), np.int32))
    label: Array = field(default_factory=lambda: np.empty(0, np.uint32))

    def facets(self) -> tuple[Array, Array]:
        """Each face's centre, and its outward normal scaled to its area."""
        a, b, c = (self.vertices.take(corner, axis=0) for corner in self.faces.T)
        return ((a + b + c) / 3).astype(float), (np.cross(b - a, c - a) / 2).astype(float)

    def volume_and_area(self) -> tuple[float, float]:
        centre, normal = self.facets()
        return float((centre * normal).sum() / 3), float(np.linalg.norm(normal, axis=1).sum())


def join(meshes: Sequence[Mesh]) -> Mesh:
    meshes = [Mesh(), *meshes]
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]]).tolist()
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes], dtype=np.float32),
        np.concatenate(
            [mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)], dtype=np.int32
        ),
        np.concatenate([mesh.label for mesh in meshes], dtype=np.uint32, casting="unsafe"),
    )
