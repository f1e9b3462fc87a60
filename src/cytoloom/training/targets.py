"""What the network should predict for known cells, and the loss that compares the two."""

import numba
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cytoloom.frames import Array
from cytoloom.segmentation.unet import network
from cytoloom.segmentation.unet.network import AXIS_UNIT, COARSE, FINE

# Voxels along the axis at which the vector to the centre is about three quarters saturated.
_CENTRE_REACH = 14.0


def targets(rows: Array, axes: Array, radii: Array, corners: Array) -> tuple[Array, Array]:
    """Fine and coarse targets from an image of rows counted from 1, and each row's axis and radius in voxels.

    Only the given corners of each block are filled, and the first must be corner 0.
    The fine targets end with one more channel: the voxel's weight in the loss.
    """
    blocks = tuple(n // 2 for n in rows.shape)
    fine = np.zeros((*blocks, len(corners), FINE + 1), np.float32)
    fine[..., FINE] = 1
    coarse = np.zeros((*blocks, COARSE), np.float32)
    _fill(np.ascontiguousarray(rows), np.ascontiguousarray(axes), radii, corners, fine, coarse)
    return fine, coarse


def loss(output: tuple[Tensor, Tensor], true_fine: Tensor, true_coarse: Tensor, corners: Tensor) -> Tensor:
    """The terms of the loss: mask, core, vector to the axis, vector to the centre, direction and radius."""
    fine, coarse = output[0].index_select(4, corners).float(), output[1].float()
    inside, weight = true_fine[..., network.MASK], true_fine[..., FINE]
    mask, core, to_axis = fine.split([1, 1, 3], dim=-1)
    entropy = functional.binary_cross_entropy_with_logits
    axis_error = functional.smooth_l1_loss(
        to_axis, true_fine[..., network.TO_AXIS], reduction="none", beta=0.2
    )
    error = functional.smooth_l1_loss(coarse, true_coarse, reduction="none", beta=0.2)
    error = (error * (inside * weight)[..., :1]).mean(dim=(0, 1, 2, 3))
    return torch.stack(
        [
            entropy(mask[..., 0], inside),
            4 * entropy(core[..., 0], true_fine[..., network.CORE], weight),
            3 * (axis_error * (inside * weight)[..., None]).mean(),
            error[network.TO_CENTRE].sum(),
            0.5 * error[network.DIRECTION].sum(),
            2 * error[network.LOG_RADIUS],
        ]
    )


@numba.njit(cache=True, fastmath=True)
def _fill(rows: Array, axes: Array, radii: Array, corners: Array, fine: Array, coarse: Array) -> None:
    segments = axes.shape[1] - 1
    to_axis, step = np.empty(3), np.empty(3)
    for bz, by, bx, slot in np.ndindex(fine.shape[:4]):
        z, y, x = 2 * bz + corners[slot] // 4, 2 * by + corners[slot] // 2 % 2, 2 * bx + corners[slot] % 2
        if rows[z, y, x] == 0:
            continue
        axis, radius = axes[rows[z, y, x] - 1], radii[rows[z, y, x] - 1]
        nearest, place = 1e18, 0.0
        for k in range(segments):
            sz, sy, sx = axis[k + 1, 0] - axis[k, 0], axis[k + 1, 1] - axis[k, 1], axis[k + 1, 2] - axis[k, 2]
            pz, py, px = z - axis[k, 0], y - axis[k, 1], x - axis[k, 2]
            t = min(max((pz * sz + py * sy + px * sx) / (sz * sz + sy * sy + sx * sx + 1e-9), 0.0), 1.0)
            vz, vy, vx = t * sz - pz, t * sy - py, t * sx - px
            if vz * vz + vy * vy + vx * vx < nearest:
                nearest, place = vz * vz + vy * vy + vx * vx, k + t
                to_axis[0], to_axis[1], to_axis[2] = vz, vy, vx
                step[0], step[1], step[2] = sz, sy, sx
        spacing = np.sqrt(step[0] ** 2 + step[1] ** 2 + step[2] ** 2) + 1e-9
        out = fine[bz, by, bx, slot]
        out[0], out[1] = 1, np.exp(-2.5 * nearest / radius**2)
        for i in range(3):
            out[2 + i] = to_axis[i] / AXIS_UNIT
        # Poles decide whether cells in a row are told apart.
        if place == 0 or place == segments:
            out[FINE] = 1.6
        if slot:
            continue
        out = coarse[bz, by, bx]
        pull = np.tanh((segments / 2 - place) * spacing / _CENTRE_REACH)
        strength = np.tanh(segments * spacing / radius) / spacing**2
        for i in range(3):
            out[i] = pull * step[i] / spacing
            out[3 + i] = strength * step[i] ** 2
        out[6] = 1.4 * strength * step[0] * step[1]
        out[7] = 1.4 * strength * step[0] * step[2]
        out[8] = 1.4 * strength * step[1] * step[2]
        out[9] = np.log(radius / AXIS_UNIT)
