"""The refine step: mend a segmentation."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np
from scipy import ndimage

from cytoloom.checks import check_same_grid, check_stack
from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.geometry.overlaps import overlaps
from cytoloom.geometry.relabel import consecutive
from cytoloom.refinement.settings import RefineSettings
from cytoloom.section import method_names

METHODS = {name: f"cytoloom.refinement.methods.{name}" for name in method_names(RefineSettings)}
# Leaves room for the new labels of split cells within 32 bits.
_LARGEST_KEPT_LABEL = 1 << 30


@dataclass(frozen=True)
class Refinement:
    """`confidence` is indexed by the new labels. A changed cell has the least of what it was made from."""

    labels: Array
    confidence: Array | None
    estimates: dict[str, float]
    flags: list[str]


def refine(
    labels: Array,
    voxel: Voxel,
    settings: RefineSettings | None = None,
    *,
    image: Array | None = None,
    confidence: Array | None = None,
) -> Array:
    """Split merged cells, join broken ones and drop clutter, in a z, y, x label image or binary mask.

    `image`, with its background subtracted, lets patches of noise be recognised. `confidence` is indexed
    by label, for `trusted_confidence`. Cells that need no mending keep their labels.

    >>> z, y, x = np.indices((12, 12, 22))
    >>> pair = (z - 6) ** 2 + (y - 6) ** 2 + (abs(x - 10.5) - 4.5) ** 2 < 23
    >>> int(refine(pair, (0.1, 0.1, 0.1)).max())
    2
    """
    return refine_in_detail(labels, voxel, settings, image=image, confidence=confidence).labels


def refine_in_detail(
    labels: Array,
    voxel: Voxel,
    settings: RefineSettings | None = None,
    *,
    image: Array | None = None,
    confidence: Array | None = None,
) -> Refinement:
    """`refine`, with the confidences carried over, the automatic estimates and anything to distrust."""
    settings = settings or RefineSettings()
    check_stack(labels, voxel, "mask")
    check_same_grid(image, labels.shape)
    if confidence is None:
        labels = _as_labels(labels)
    elif len(confidence) <= labels.max(initial=0):
        raise InputError("confidence is indexed by label: it needs a value for each, from 0 to the largest")
    labels = np.ascontiguousarray(labels, np.int32)
    if settings.method == "none":
        return Refinement(labels, confidence, {}, [])
    mended, estimates, flags = import_module(METHODS[settings.method]).mend(
        labels, voxel, settings, image, confidence
    )
    return Refinement(
        mended, None if confidence is None else _carried(confidence, labels, mended), estimates, flags
    )


def _as_labels(mask: Array) -> Array:
    """A mask with one value besides 0 is binary, and each connected part becomes an object."""
    largest = mask.max(initial=0)
    if not (mask.min(initial=0) >= 0 and np.isfinite(largest)):
        raise InputError(
            "the mask has negative or undefined values: use 0 for the background and positive labels"
        )
    if all(((plane == 0) | (plane == largest)).all() for plane in mask):
        return ndimage.label(mask)[0]
    if mask.dtype.kind == "f" and (mask % 1).any():
        raise InputError("the mask has fractional values: give labels, or threshold it to a binary mask")
    return consecutive(mask.astype(np.int64))[0] if largest > _LARGEST_KEPT_LABEL else mask


def _carried(confidence: Array, before: Array, after: Array) -> Array:
    carried = np.zeros(after.max(initial=0) + 1, confidence.dtype)
    kept = min(len(carried), len(confidence))
    carried[:kept] = confidence[:kept]
    changed = (before != after) & (before > 0) & (after > 0)
    for old, new in overlaps(before[changed], after[changed])[0].tolist():
        carried[new] = min(confidence[old], carried[new] or np.inf)
    return carried
