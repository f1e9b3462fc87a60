"""What this image's cells are like, and which objects are suspect for being unlike them."""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import Moments
from cytoloom.refinement.medial_axis import depth_map, ridge
from cytoloom.refinement.tubes import Tube, fit_tube, surface

_SAMPLE = 24
_SAMPLE_REACH = 48  # Voxels from the middle of a sampled object, which may be a whole colony.
_ROUGHEST = 0.2  # In radii. If the usual object is rougher, the usual object is a clump.


@dataclass(frozen=True)
class Norm:
    """The usual cell's radius, and the roughness of its surface, in micrometres."""

    radius: float
    roughness: float
    voxel: Voxel

    def blemish(self, faces: Array, tube: Tube) -> float:
        """How far a surface departs from its tube beyond the usual roughness. A flat end scores about 0.05."""
        excess = np.maximum(abs(tube.residual) - 2 * self.roughness, 0)
        return float(faces[:, 3] @ excess**2) / min(self.radius, tube.radius) ** 4


def survey(labels: Array, cells: Moments, voxel: Voxel, width: float | None) -> Norm:
    """Measure a sample of the objects, drawn in proportion to their volume so that specks do not count."""
    filled = np.cumsum(cells.volume)
    rows, draws = np.unique(
        np.searchsorted(filled, (np.arange(_SAMPLE) + 0.5) / _SAMPLE * filled[-1]), return_counts=True
    )
    radii, roughness = [], []
    for row in rows:
        middle = np.rint(cells.centre[row] / voxel).astype(np.int64)
        start, stop = cells.start[row], cells.stop[row]
        near = np.maximum(start, middle - _SAMPLE_REACH), np.minimum(stop, middle + _SAMPLE_REACH)
        if (labels[tuple(map(slice, *near))] == cells.label[row]).any():
            start, stop = near
        depth = depth_map(
            labels[tuple(map(slice, np.maximum(start - 1, 0), stop + 1))] == cells.label[row], voxel
        )
        radii.append(np.median(depth[tuple(ridge(depth, voxel, 0.6 * depth.max()).T)]))
        faces = surface(labels, cells.label[row], start, stop, voxel)
        roughness.append(fit_tube(faces).roughness if len(faces) else np.inf)
    # The voxels of a ridge lie a little off the true axis.
    radius = width / 2 if width else float(np.median(np.repeat(radii, draws)) + 0.4 * min(voxel))
    smoothest = float(np.prod(voxel) ** (1 / 3) / 4)
    usual = np.quantile(np.repeat(roughness, draws), 0.25, method="lower")
    return Norm(
        radius, max(usual, smoothest) if usual < max(_ROUGHEST * radius, 2 * smoothest) else smoothest, voxel
    )
