"""The shape filter for 3D cells, each given by its size, its axis and its radius profile."""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.directions import unit
from cytoloom.reconstruction.models import Models, tangents
from cytoloom.reconstruction.tubes import tubes
from cytoloom.shapes.filtering import Weighting, filter_paths
from cytoloom.shapes.smoothing import Paths
from cytoloom.shapes.surfaces import best_rotation, square_root_normals, surface_distance

_STRIDE = 4


@dataclass(frozen=True)
class RodShapes:
    """A row a cell. `size` is its volume, length and width, and `profile` its radii over half its width.

    `heading` (n, nodes, 3) holds the axis's unit tangents, which are its square-root velocity at length 1.
    """

    size: Array
    heading: Array
    profile: Array

    @classmethod
    def of(cls, models: Models) -> RodShapes:
        size = np.stack([models.volume, models.length, models.width], axis=1)
        heading = tangents(models.axis, models.direction)[:, ::_STRIDE]
        profile = 2 * models.radius[:, ::_STRIDE] / models.width[:, None]
        return cls(size, heading.astype(np.float32), profile.astype(np.float32))

    def take(self, rows: Array) -> RodShapes:
        return RodShapes(self.size[rows], self.heading[rows], self.profile[rows])

    def normal_fields(self) -> Array:
        """Square-root normal fields of the surfaces. They correspond if the axes run roughly along x."""
        length, width = self.size[:, 1:].T.astype(np.float32)
        heading, nodes = self.heading.astype(np.float32), self.heading.shape[1]
        steps = (
            unit(heading[:, 1:] + heading[:, :-1])
            * (np.maximum(length - width, 0) / (nodes - 1))[:, None, None]
        )
        axis = np.cumulative_sum(steps, axis=1, include_initial=True)
        radius = (self.profile * width[:, None] / 2).astype(np.float32)
        surfaces = tubes(axis, heading, radius, np.array([[0, 1, 0]], np.float32), sectors=4)
        return square_root_normals(surfaces.vertices(), surfaces.faces)


def filter_rods(
    paths: Paths, seen: Array, shapes: RodShapes, weighting: Weighting = "biweight", rho: float = 0.1
) -> tuple[RodShapes, Array]:
    """Smooth shapes for every row of `paths`, and which of the `seen` rows were outliers.

    `shapes` has only the seen rows; the others are estimated. The returned axes are turned to lie along x.
    """
    shapes = _aligned(paths.take(seen), shapes)
    fields = shapes.normal_fields()
    features = np.c_[np.log(shapes.size), np.log(shapes.profile), shapes.heading.reshape(len(fields), -1)]

    def residuals(guess: Array) -> Array:
        guessed = _from_features(guess).normal_fields()
        apart = surface_distance(fields, guessed, rotate=False) / np.sqrt((guessed**2).sum(axis=(1, 2)))
        return np.c_[apart, np.abs(guess[:, 0] - features[:, 0])]

    smooth, is_outlier = filter_paths(paths, seen, features, residuals, weighting, rho)
    return _from_features(smooth), is_outlier


def _from_features(features: Array) -> RodShapes:
    nodes = (features.shape[1] - 3) // 4
    size, profile, heading = np.split(features, [3, 3 + nodes], axis=1)
    return RodShapes(np.exp(size), unit(heading.reshape(-1, nodes, 3)), np.exp(profile))


def _aligned(paths: Paths, shapes: RodShapes) -> RodShapes:
    """Turn each axis, end for end if that fits better, onto that of its track's frame of median volume."""
    reference = shapes.take(paths.middle_rows(shapes.size[:, 0]))
    along_x = np.broadcast_to(np.array([0, 0, 1], np.float32), reference.heading.shape)
    target = reference.heading @ best_rotation(reference.heading, along_x)
    heading = np.stack([shapes.heading, -shapes.heading[:, ::-1]])
    heading = heading @ best_rotation(heading, target)
    profile = np.stack([shapes.profile, shapes.profile[:, ::-1]])
    misfit = ((heading - target) ** 2).sum(axis=(2, 3)) + ((profile - reference.profile) ** 2).sum(axis=2)
    best = misfit.argmin(axis=0), np.arange(len(target))
    return RodShapes(shapes.size, heading[best], profile[best])
