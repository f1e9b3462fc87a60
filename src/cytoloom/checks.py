"""The checks that the steps make of the arrays and voxel sizes that a caller passes."""

import numpy as np

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel


def check_voxel(voxel: Voxel) -> None:
    if np.shape(voxel) != (3,) or not all(0 < side < np.inf for side in voxel):
        raise InputError(f"The voxel size must be three positive lengths z, y, x in um, not {voxel}.")


def check_stack(stack: Array, voxel: Voxel, name: str) -> None:
    if stack.ndim != 3 or not stack.size:
        raise InputError(
            f"The {name} must be z, y, x, not of shape {stack.shape}. Give a single plane as (1, y, x)."
        )
    check_voxel(voxel)


def check_finite(image: Array, name: str) -> None:
    if not np.isfinite([image.min(), image.max()]).all():
        raise InputError(f"The {name} has NaN or infinite values. Replace them with 0.")


def check_labels(labels: Array, voxel: Voxel) -> None:
    check_stack(labels, voxel, "labels")
    if labels.dtype.kind not in "iub" or (labels.dtype.kind == "i" and labels.min() < 0):
        raise InputError("Labels must have an integer type, with 0 for the background and nothing below it.")


def check_same_grid(image: Array | None, shape: tuple[int, ...], name: str = "image") -> None:
    """`shape` is that of the labels that the image goes with, if there is one."""
    if image is not None and image.shape != shape:
        raise InputError(
            f"The {name} has shape {image.shape}, but the labels have {shape}. Give both on one grid."
        )
