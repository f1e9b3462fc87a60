"""How much an image curves like a bright rod, by the eigenvalues of its Hessian."""

import numba
import numpy as np

from cytoloom.frames import Array


@numba.njit(cache=True, nogil=True, fastmath=True)
def rod_curvature(image: Array, stretch: Array) -> Array:
    """The downward curvature across the ridge, less any upward curvature along it, which marks a contact.

    `stretch` is the unit of length along each axis, in voxels.
    """
    depth, height, width = image.shape
    core = np.empty_like(image)
    sz, sy, sx = stretch
    for z in range(depth):
        a, b = max(z - 1, 0), min(z + 1, depth - 1)
        for y in range(height):
            c, d = max(y - 1, 0), min(y + 1, height - 1)
            for x in range(width):
                e, f = max(x - 1, 0), min(x + 1, width - 1)
                twice = 2.0 * image[z, y, x]
                yy = (image[z, c, x] + image[z, d, x] - twice) * sy * sy
                xx = (image[z, y, e] + image[z, y, f] - twice) * sx * sx
                yx = (image[z, c, e] + image[z, d, f] - image[z, c, f] - image[z, d, e]) * sy * sx / 4
                if depth == 1:
                    spread = np.sqrt((yy - xx) ** 2 / 4 + yx * yx)
                    across, along = (yy + xx) / 2 - spread, (yy + xx) / 2 + spread
                else:
                    zz = (image[a, y, x] + image[b, y, x] - twice) * sz * sz
                    zy = (image[a, c, x] + image[b, d, x] - image[a, d, x] - image[b, c, x]) * sz * sy / 4
                    zx = (image[a, y, e] + image[b, y, f] - image[a, y, f] - image[b, y, e]) * sz * sx / 4
                    # The largest eigenvalue of a symmetric 3x3 matrix, in closed form.
                    mean = (zz + yy + xx) / 3
                    zz, yy, xx = zz - mean, yy - mean, xx - mean
                    p = np.sqrt((zz * zz + yy * yy + xx * xx + 2 * (zy * zy + zx * zx + yx * yx)) / 6) + 1e-30
                    det = zz * (yy * xx - yx * yx) - zy * (zy * xx - yx * zx) + zx * (zy * yx - yy * zx)
                    angle = np.arccos(min(max(det / (2 * p**3), -1.0), 1.0)) / 3
                    along = mean + 2 * p * np.cos(angle)
                    across = (3 * mean - along) / 2
                core[z, y, x] = -across - max(along, 0.0)
    return core
