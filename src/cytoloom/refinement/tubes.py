"""An object's surface, and the tube that fits it best: a bendable axis, one radius and two round caps."""

from dataclasses import dataclass

import numba
import numpy as np

from cytoloom.frames import Array, Voxel

_MOST_STEPS = 16


@dataclass(frozen=True)
class Tube:
    """`residual` is each face's height over the tube, and `cost` the sum of its square times area."""

    origin: Array
    basis: Array
    shape: Array
    residual: Array
    cost: float
    area: float

    @property
    def radius(self) -> float:
        return float(self.shape[10])

    @property
    def roughness(self) -> float:
        """The root mean square residual."""
        return float(np.sqrt(self.cost / self.area))

    def axis(self, count: int) -> Array:
        """Points from the centre of one cap to the centre of the other."""
        along = self.shape[8] + (self.shape[9] - self.shape[8]) * np.arange(count)[:, None] / (count - 1)
        sideways = along ** np.arange(4) @ self.shape[:8].reshape(2, 4).T
        return self.origin + sideways @ self.basis[:, :2].T + along * self.basis[:, 2]


def surface(labels: Array, label: int, start: Array, stop: Array, voxel: Voxel) -> Array:
    """A row (z, y, x, area, pressed) for each outer voxel face of the object in a box.

    `pressed` is 1 where another object lies against it. The field's edge is no surface.
    A face across a coarse axis is placed less exactly, so its area is discounted by its variance.
    """
    size = np.asarray(voxel, float)
    return _faces(labels, label, start, stop, size, size.prod() / size * (size.min() / size) ** 2)


def fit_tube(faces: Array) -> Tube:
    """Least squares on at least one face. The surface may be open: a missing cap or side costs nothing."""
    area = faces[:, 3].astype(float)
    total = area.sum()
    origin = area @ faces[:, :3] / total
    points = faces[:, :3] - origin
    basis = np.linalg.eigh((points.T * area) @ points)[1]
    shape, residual = _fit(points @ basis, area, _MOST_STEPS)
    return Tube(origin, basis, shape, residual, float(area @ residual**2), float(total))


@numba.njit(cache=True, nogil=True)
def _faces(labels: Array, label: int, start: Array, stop: Array, voxel: Array, area: Array) -> Array:
    faces = np.empty((0, 5), np.float32)
    for fill in (False, True):
        found = 0
        for z in range(start[0], stop[0]):
            for y in range(start[1], stop[1]):
                for x in range(start[2], stop[2]):
                    if labels[z, y, x] != label:
                        continue
                    for axis in range(3):
                        for step in (-1, 1):
                            if not 0 <= (z, y, x)[axis] + step < labels.shape[axis]:
                                continue
                            dz, dy, dx = step * (axis == 0), step * (axis == 1), step * (axis == 2)
                            if labels[z + dz, y + dy, x + dx] != label:
                                if fill:
                                    faces[found, 0] = (z + dz / 2) * voxel[0]
                                    faces[found, 1] = (y + dy / 2) * voxel[1]
                                    faces[found, 2] = (x + dx / 2) * voxel[2]
                                    faces[found, 3] = area[axis]
                                    faces[found, 4] = labels[z + dz, y + dy, x + dx] > 0
                                found += 1
        if not fill:
            faces = np.empty((found, 5), np.float32)
    return faces


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fit(points: Array, area: Array, steps: int) -> tuple[Array, Array]:
    """Gauss-Newton. `shape` is two cubics that give x0 and x1 from x2, the range of x2, and the radius."""
    shape, residual, slope = np.zeros(11), np.zeros(len(points)), np.zeros(12)
    total = thin = wide = low = high = 0.0
    for i in range(len(points)):
        total += area[i]
        thin += area[i] * points[i, 0] ** 2
        wide += area[i] * points[i, 1] ** 2
        low, high = min(low, points[i, 2]), max(high, points[i, 2])
    # The outline of a single slice has no thickness.
    radius = max(np.sqrt((2.2 * thin if thin > 1e-6 * wide else wide) / total), np.sqrt(area[0]) / 2)
    shape[8], shape[9], shape[10] = min(low + radius, 0.0), max(high - radius, 0.0), radius
    # Bending costs a little, so that a short piece stays straight.
    stiffness = (0.0, 0.0, radius**6, 40 * radius**8)

    step = 0
    while True:
        system = np.zeros((11, 12))
        a0, a1, a2, a3, b0, b1, b2, b3 = (
            shape[0],
            shape[1],
            shape[2],
            shape[3],
            shape[4],
            shape[5],
            shape[6],
            shape[7],
        )
        # The first steps need only a sample. The stride is odd, as a voxel's faces often come in twos.
        stride = 1 if step >= steps - 1 else 2 * (len(points) // 300) + 1
        for i in range(0, len(points), stride):
            t = min(max(points[i, 2], shape[8]), shape[9])
            for again in (True, False):
                da = points[i, 0] - (a0 + t * (a1 + t * (a2 + t * a3)))
                db = points[i, 1] - (b0 + t * (b1 + t * (b2 + t * b3)))
                ta, tb = a1 + t * (2 * a2 + 3 * t * a3), b1 + t * (2 * b2 + 3 * t * b3)
                ahead = da * ta + db * tb + points[i, 2] - t
                if again:
                    t = min(max(t + ahead / (1 + ta * ta + tb * tb), shape[8]), shape[9])
            distance = np.sqrt(da * da + db * db + (points[i, 2] - t) ** 2) + 1e-9
            residual[i] = distance - shape[10]
            if step == steps:
                continue
            power = 1 / distance
            for k in range(4):
                slope[k], slope[4 + k] = da * power, db * power
                power *= t
            slope[8] = min(ahead, 0.0) / distance if t <= shape[8] else 0.0
            slope[9] = max(ahead, 0.0) / distance if t >= shape[9] else 0.0
            slope[10], slope[11] = 1.0, residual[i]
            for j in range(11):
                weighted = stride * area[i] * slope[j]
                for k in range(12):
                    system[j, k] += weighted * slope[k]
        if step == steps:
            break

        for j in range(11):
            system[j, j] += 0.1 * radius ** (2 + (2 * (j % 4) if j < 8 else 0))
            if j < 8:
                system[j, j] += stiffness[j % 4]
                system[j, 11] -= stiffness[j % 4] * shape[j]
        # Gauss-Jordan elimination compiles in a fraction of the time of np.linalg.solve.
        for j in range(11):
            for row in range(11):
                if row != j:
                    factor = system[row, j] / system[j, j]
                    for k in range(j, 12):
                        system[row, k] -= factor * system[j, k]
        gain = 0.0
        for j in range(11):
            shape[j] += system[j, 11] / system[j, j]
            gain += system[j, 11] ** 2 / system[j, j]
        step = max(step + 1, steps - 1 if gain < 0.02 * radius**4 else 0)
        if shape[8] > shape[9]:
            shape[8] = shape[9] = (shape[8] + shape[9]) / 2
        shape[10] = max(shape[10], radius / 10)
    return shape, residual
