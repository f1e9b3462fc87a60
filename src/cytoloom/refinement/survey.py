"""What this image's cells are like."""

from dataclasses import dataclass, replace

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import Moments
from cytoloom.lcuts.medial_axis import depth_map, ridge
from cytoloom.refinement.tubes import Tube, fit_tube, surface

_SAMPLE = 24
_SAMPLE_REACH = 48  # Voxels from the middle of a sampled object, which may be a whole colony.
_OUTSIZE = 1.45  # Times the usual cell's surface.
_ROUGHEST = 0.2  # In radii. A rougher object is a clump.


@dataclass(frozen=True)
class Norm:
    """The usual cell's radius, and the roughness of its surface, in micrometres."""

    radius: float
    roughness: float
    voxel: Voxel
    flat: bool
    vetted: bool  # The segmenter has already weighed each join against the image.
    reach: float = 1.0  # Scales the longest edges of both graphs: Wang's distLimit.
    # Surfaces, in spheres of the usual radius. None until whole cells have been seen.
    small_cell: float | None = None
    large_cell: float = np.inf

    @property
    def voxel_roughness(self) -> float:
        return min(self.voxel) / 4

    @property
    def least_area(self) -> float:
        """A piece with less surface is smaller than the cells here."""
        return 0.82 * (self.small_cell or 1) * self.sphere_area(self.radius)

    def sized(self, surfaces: list[Array]) -> Norm:
        """With the sizes of the cells found within a clump, where the survey saw no single one."""
        areas = np.array([faces[:, 3].sum() for faces in surfaces])
        roughness = [fit_tube(faces).roughness for faces in surfaces if len(faces)]
        if not roughness:
            return self
        # Where cells are as smooth as their voxels, there are no lumps: a small piece is a small cell.
        lumpy = np.interp(np.quantile(roughness, 0.1) / self.voxel_roughness, (0.95, 1.1), (0, 1))
        spheres = areas / self.sphere_area(self.radius)
        small, usual = np.quantile(spheres, [0.25, 0.5], weights=spheres, method="inverted_cdf")
        small_cell = 1 + _belief(areas) * float(lumpy * np.clip(0.9 * small - 1, -0.4, 3))
        return replace(self, small_cell=small_cell, large_cell=_OUTSIZE * float(usual))

    def sphere_area(self, radius: float) -> float:
        """The total of a sphere's faces, as `surface` counts them. One slice shows only its equator."""
        if self.flat:
            return 8 * radius * self.voxel[0] * (min(self.voxel) / self.voxel[2]) ** 2
        return float(2 * np.pi * radius**2 * ((min(self.voxel) / np.array(self.voxel)) ** 2).sum())

    def blemish(self, faces: Array, tube: Tube) -> float:
        """How far a surface departs from its tube beyond the usual roughness. A flat end scores 0.04."""
        step = np.cbrt(np.prod(self.voxel) * min(self.voxel) ** 2 / faces[:, 3])  # The step across each face.
        excess = np.maximum(abs(tube.residual) - 2 * self.roughness - (step - min(self.voxel)) / 2, 0)
        return float(faces[:, 3] @ excess**2) / min(self.radius, tube.radius) ** 4


def survey(labels: Array, cells: Moments, voxel: Voxel, width: float | None, vetted: bool) -> Norm:
    """Measure a sample of the objects, drawn in proportion to their volume so that specks do not count."""
    filled = np.cumsum(cells.volume)
    rows, draws = np.unique(
        np.searchsorted(filled, (np.arange(_SAMPLE) + 0.5) / _SAMPLE * filled[-1]), return_counts=True
    )
    radii, roughness, area = np.repeat([_measure(labels, cells, row, voxel) for row in rows], draws, axis=0).T
    radius = width / 2 if width else float(np.median(radii))
    single = np.isfinite(roughness)
    norm = Norm(radius, min(voxel) / 4, voxel, labels.shape[0] == 1, vetted)
    if not single.any():
        return norm
    belief = _belief(roughness[single])
    rougher = max(float(np.quantile(roughness[single], 0.3)) - norm.roughness, 0)
    larger = float(np.clip(np.quantile(area[single], 0.1) / norm.sphere_area(radius) - 1, -0.4, 1))
    return replace(norm, roughness=norm.roughness + belief * rougher, small_cell=1 + belief * larger)


def _belief(sample: Array) -> float:
    """One or two objects are no norm: they may be the very ones that need mending."""
    return 1 - 1 / len(np.unique(sample))


def _measure(labels: Array, cells: Moments, row: int, voxel: Voxel) -> tuple[float, float, float]:
    """An object's radius, roughness and area. A clump has only a radius, from its medial axis."""
    middle = np.rint(cells.centre[row] / voxel).astype(np.int64)
    start, stop = cells.start[row], cells.stop[row]
    near = np.maximum(start, middle - _SAMPLE_REACH), np.minimum(stop, middle + _SAMPLE_REACH)
    if (labels[tuple(map(slice, *near, strict=True))] == cells.label[row]).any():
        start, stop = near
    box = tuple(map(slice, np.maximum(start - 1, 0), stop + 1, strict=True))
    depth = depth_map(labels[box] == cells.label[row], voxel)
    # The voxels of a ridge lie a little off the true axis.
    radius = float(np.quantile(depth[tuple(ridge(depth, voxel, 0.6 * depth.max()).T)], 0.75) + min(voxel) / 4)
    if len(faces := surface(labels, cells.label[row], start, stop, voxel)):
        tube = fit_tube(faces)
        if tube.roughness < max(_ROUGHEST * radius, 0.4 * min(voxel)) and tube.radius < 1.3 * radius + max(
            voxel
        ):
            return tube.radius, tube.roughness, tube.area
    return radius, np.inf, np.inf
