"""Vector field convolution: a force that points to an image's edges (Wang 2021, 5.1.2)."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal

from cytoloom.frames import Array, Voxel

# The kernel's pull falls with this power of distance, fast enough that the nearest edge wins.
_DECAY = 5


@dataclass(frozen=True)
class ForceField:
    """`force` (3, z, y, x) covers a box of the image that starts at voxel `corner`."""

    force: Array
    corner: Array
    voxel: Voxel

    def at(self, points: Array) -> Array:
        index = np.moveaxis(points / self.voxel - self.corner, -1, 0)
        return np.stack([ndimage.map_coordinates(part, index, order=1) for part in self.force], axis=-1)


def force_field(image: Array, voxel: Voxel, around: Array, radius: float, edges: str) -> ForceField:
    """The field near the points `around` (n, 3), for cells of this radius. Its length is at most 1."""
    corner = np.maximum(np.floor((around.min(axis=0) - 4 * radius) / voxel), 0).astype(int)
    stop = np.ceil((around.max(axis=0) + 4 * radius) / voxel).astype(int) + 2
    box = image[tuple(map(slice, corner, stop, strict=True))].astype(np.float32)
    strength = ndimage.gaussian_filter(box, radius / 6 / np.asarray(voxel))
    if edges == "gradient":
        slopes = [ndimage.correlate1d(strength, [-1, 0, 1], axis) / side for axis, side in enumerate(voxel)]
        strength = np.linalg.norm(slopes, axis=0)

    reach = np.ceil(radius / np.asarray(voxel)).astype(int)
    offset = np.stack(
        np.meshgrid(*map(np.arange, -reach, reach + 1, strict=True), indexing="ij")
    ) * np.reshape(voxel, (3, 1, 1, 1))
    distance = np.maximum(np.linalg.norm(offset, axis=0), min(voxel))
    kernel = (-offset / distance ** (_DECAY + 1) * (distance <= max(radius, *voxel))).astype(np.float32)
    padded = np.pad(strength, np.c_[reach, reach], mode="edge")
    force = np.stack([signal.fftconvolve(padded, part, mode="valid") for part in kernel])
    length = np.linalg.norm(force, axis=0)
    return ForceField(force / (length + length.mean() + 1e-20), corner, voxel)


def judge_edges(image: Array, voxel: Voxel, inner: Array, outer: Array) -> str:
    """ "ridge" if the image is brighter at points just under the cells' surfaces than on their axes."""
    means = [
        ndimage.map_coordinates(image, (points / voxel).T, np.float32, order=0).mean()
        for points in (inner, outer)
    ]
    return "ridge" if means[1] > means[0] else "gradient"
