"""From a stack of a bead to a PSF: without background, noise or other beads, and with a known centre."""

import numpy as np
from scipy import ndimage

from cytoloom.errors import InputError
from cytoloom.frames import Array

_FARTHEST = (96, 64, 64)
_BEAD_NOISES = 10
_TAIL_NOISES = 3


def has_background(psf: Array) -> bool:
    """Whether it lies on a flat, noisy floor, as a camera's picture does and a finished PSF does not."""
    low, typical, high = np.percentile(psf, [5, 50, 75])
    peak = psf.max()
    return bool(
        low < -1e-3 * peak
        or (typical > 1e-4 * peak and low > 0.3 * typical and high - low < 0.1 * (peak - low))
    )


def clean(bead: Array) -> Array:
    """The brightest bead, cut out and set to 0 wherever it sinks into the noise."""
    bead = bead.astype(np.float32)
    # A hot pixel can outshine a bead, but not beside its neighbours.
    flanks = np.maximum(np.roll(bead, 1, axis=2), np.roll(bead, -1, axis=2))
    peak = np.unravel_index(ndimage.uniform_filter(np.minimum(bead, flanks), 3).argmax(), bead.shape)
    # A PSF that was cut close to its peak has no background in view.
    background = np.median(bead) if has_background(bead) else 0
    box = tuple(slice(max(at - far, 0), at + far + 1) for at, far in zip(peak, _FARTHEST, strict=True))
    peak = tuple(at - side.start for at, side in zip(peak, box, strict=True))
    bead = bead[box] - background
    smooth = ndimage.uniform_filter(bead, 3)
    rim = np.concatenate([smooth[:, [0, -1]].ravel(), smooth[..., [0, -1]].ravel()])
    floor = float(np.median(rim))
    noise = 1.4826 * float(np.median(np.abs(rim - floor)))
    if not smooth[peak] > floor + _BEAD_NOISES * noise:
        raise InputError(
            "no bead stands out from the noise in this PSF. Give a z stack of one small, bright bead."
        )
    regions, _ = ndimage.label(smooth > max(floor + _TAIL_NOISES * noise, 1e-4 * smooth[peak]))
    own = regions == regions[peak]
    return np.maximum(bead * own, 0)[ndimage.find_objects(own.astype(np.uint8))[0]]


def centre(psf: Array) -> Array:
    """The centroid of the bright core, in voxels. Faint, uneven tails would pull that of the whole aside."""
    core = np.maximum(psf - 0.3 * psf.max(), 0)
    regions, _ = ndimage.label(core, np.ones((3, 3, 3)))
    return np.array(ndimage.center_of_mass(core * (regions == regions.flat[psf.argmax()])))


def resample(psf: Array, psf_voxel: Array, voxel: Array, turn: Array | None = None) -> Array:
    """The PSF on the stack's grid, with odd sizes, its centre in the middle and a sum of 1.

    `turn` takes the PSF's z, y, x to the stack's. Each coarser voxel averages the PSF over its extent.
    """
    turn = np.eye(3) if turn is None else turn
    middle = centre(psf)
    extent = np.maximum(middle, np.array(psf.shape) - 1 - middle) * psf_voxel
    radius = np.minimum(np.ceil(np.abs(turn) @ extent / voxel - 0.25), _FARTHEST).astype(int)
    parts = np.clip(np.round(voxel / psf_voxel), 1, 15).astype(int)
    fine = (2 * radius + 1) * parts
    matrix = turn.T * (voxel / parts) / psf_voxel[:, None]
    sampled = ndimage.affine_transform(
        psf, matrix, middle - matrix @ (fine - 1) / 2, tuple(fine), mode="grid-constant"
    )
    result = np.maximum(
        sampled.reshape(np.column_stack([2 * radius + 1, parts]).ravel()).sum(axis=(1, 3, 5)), 0
    )
    return (result / result.sum()).astype(np.float32)


def centred(psf: Array) -> Array:
    """A PSF that is already on the stack's grid. If its peak is in the middle it is trusted as it is."""
    psf = np.maximum(clean(psf) if has_background(psf) else psf, 0).astype(np.float32)
    middle = (np.array(psf.shape) - 1) / 2
    if (middle % 1 == 0).all() and (np.abs(centre(psf) - middle) < 0.75).all():
        return psf / psf.sum()
    return resample(psf, np.ones(3), np.ones(3))


def half_widths(psf: Array, voxel: Array) -> Array:
    """The full width at half the maximum along each axis, to a fraction of a voxel."""
    widths = []
    for axis in range(3):
        profile = np.pad(psf.max(axis=tuple(other for other in range(3) if other != axis)), 1)
        fine = np.interp(np.arange(0, len(profile) - 1, 0.02), np.arange(len(profile)), profile)
        widths.append(0.02 * np.count_nonzero(fine >= profile.max() / 2))
    return np.array(widths) * voxel
