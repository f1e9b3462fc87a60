"""Rigid registration by mutual information, the method that Mkrtchyan (2017) compares hers with."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, optimize
from scipy.spatial.transform import Rotation

from cytoloom.frames import Array, LabelFrame
from cytoloom.registration.settings import RegisterSettings
from cytoloom.registration.transform import Transform

_MOST_VOXELS = 2_000_000
_SAMPLES = 8000
# In cell widths: first the outline of the tissue, then its walls.
_BLURS = (0.6, 0.15)


@dataclass(frozen=True)
class Walls:
    """A frame redrawn on a grid of `step` um: 0 outside, 1 in cells, 2 on walls. So labels alone will do."""

    image: Array
    step: Array
    cell_um: float

    def blurred(self, cell_widths: float) -> Array:
        return ndimage.gaussian_filter(self.image, cell_widths * self.cell_um / self.step, output=np.float32)

    @property
    def centre(self) -> Array:
        return np.array(ndimage.center_of_mass(self.image > 0)) * self.step


def describe(frame: LabelFrame) -> Walls:
    stride = int(np.ceil(np.sqrt(frame.labels.size / _MOST_VOXELS)))
    labels, step = frame.labels[:, ::stride, ::stride], np.multiply(frame.voxel, [1, stride, stride])
    inside = labels > 0
    wall = ndimage.grey_dilation(labels, (1, 3, 3)) != ndimage.grey_erosion(labels, (1, 3, 3))
    axes = step if len(labels) > 1 else step[1:]
    cell = (inside.sum() * axes.prod() / max(len(np.unique(labels[inside])), 1)) ** (1 / len(axes))
    return Walls(inside * (1 + wall.astype(np.float32)), step, float(cell))


def align(earlier: Walls, later: Walls, settings: RegisterSettings, known: Array | None) -> Transform:
    """Start with the tissues' centres together, and climb to the nearest peak. Large turns are missed."""
    from skimage.metrics import normalized_mutual_information

    if not (earlier.image.any() and later.image.any()):
        return Transform(failure="a frame has no cells")
    index = np.argwhere(ndimage.maximum_filter(earlier.image, 5))
    index = index[np.linspace(0, len(index) - 1, _SAMPLES).astype(int)]
    origin, goal = earlier.centre, later.centre
    radius = np.linalg.norm(index * earlier.step - origin, axis=1).mean()
    free = [0, 4, 5] if len(earlier.image) == 1 else [0, 1, 2, 3, 4, 5]

    def rigid(values: Array) -> Transform:
        """Turns are in um at the tissue's radius, so that all six values are alike in effect."""
        pose = np.zeros(6)
        pose[free] = values
        matrix = Rotation.from_rotvec(pose[:3] / radius).as_matrix()
        return Transform(matrix, goal + pose[3:] - matrix @ origin)

    def cost(values: Array, fixed: Array, moving: Array) -> float:
        points = rigid(values)(index * earlier.step) / later.step
        seen = ndimage.map_coordinates(moving, points.T, order=1, mode="nearest")
        return -normalized_mutual_information(fixed, seen, bins=24)

    values = np.zeros(len(free))
    for blur in _BLURS:
        images = earlier.blurred(blur)[*index.T], later.blurred(blur)
        simplex = values + np.vstack([0 * values, np.eye(len(free))]) * 2 * blur * earlier.cell_um
        options = {"initial_simplex": simplex, "xatol": 0.02 * earlier.cell_um, "fatol": 1e-3}
        values = optimize.minimize(cost, values, images, "Nelder-Mead", options=options).x
    return rigid(values)
