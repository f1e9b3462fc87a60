"""Turn and shift every frame onto the first, on one grid. Nothing is stretched, so growth stays visible."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, LabelFrame, Voxel
from cytoloom.geometry.moments import moments
from cytoloom.registration.transform import Transform, similarity


@dataclass(frozen=True)
class Alignment:
    """The first frame's grid, widened to hold all frames' cells, and the map from it into each frame."""

    shape: tuple[int, ...]
    voxel: Voxel
    maps: list[Transform]

    def resample(self, index: int, stack: Array, voxel: Voxel, *, labels: bool = False) -> Array:
        """One frame's image, or its labels, on the common grid."""
        into, size = self.maps[index], np.array(voxel)
        matrix = into.matrix * self.voxel / size[:, None]
        order = 0 if labels else 1
        return ndimage.affine_transform(
            stack, matrix, into.shift / size, self.shape, order=order, mode="grid-constant"
        )


def alignment(frames: Sequence[LabelFrame], transforms: Sequence[Transform]) -> Alignment:
    """Chain the rigid part of each transform. Across a pair that failed, nothing is moved."""
    maps = [Transform()]
    first = frames[0]
    voxel, low, high = np.array(first.voxel), np.zeros(3), np.array(first.labels.shape) - 1.0
    for index, frame in enumerate(frames):
        cells = moments(frame.labels, frame.voxel)
        if len(cells.label):
            centre = maps[-1].inverse(cells.centre) / voxel
            box = (cells.stop - cells.start) * frame.voxel / 2
            reach = box @ np.abs(maps[-1].matrix) / voxel - 0.5
            low = np.minimum(low, (centre - reach).min(axis=0).round())
            high = np.maximum(high, (centre + reach).max(axis=0).round())
        if index < len(transforms):
            step = Transform()
            if len(cells.label) and not transforms[index].failed:
                # A little volume around each centre pins the turn even of a lone cell or a slice.
                points = (cells.centre[:, None] + np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
                step = similarity(points, transforms[index](points), np.ones(len(points)), scaled=False)
            maps.append(Transform(step.matrix @ maps[-1].matrix, step(maps[-1].shift[None])[0]))
    maps = [Transform(into.matrix, into((low * voxel)[None])[0]) for into in maps]
    return Alignment(tuple(int(size) for size in high - low + 1), first.voxel, maps)
