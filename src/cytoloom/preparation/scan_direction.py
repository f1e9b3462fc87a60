"""Which way a stage scan slides, read from the image: each plane resembles the last, moved by one step.

Instruments differ, and so do the two cameras of one. The wrong way gives cells that look real but lean.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.microscope import Skew
from cytoloom.preparation.deskew import sheared_axis, shift_per_plane
from cytoloom.preparation.padding import imaged

_BAND_ROWS, _MOST_BANDS, _MOST_PLANES = 4, 128, 200
# In standard errors, over the pairs of planes.
_CLEAR = 3.5


@dataclass(frozen=True)
class Verdict:
    """`skew` has a direction, or is None for a stack that was deskewed before."""

    skew: Skew | None
    is_clear: bool
    flags: list[str]


def settle_direction(image: Array, voxel: Voxel, skew: Skew, *, insist: bool = False) -> Verdict:
    """Find the direction, or check the given one. `insist` deskews even what looks deskewed."""
    scan = image.swapaxes(sheared_axis(skew), 2)
    covered = imaged(image).swapaxes(sheared_axis(skew), 2).any(axis=1)
    shift = shift_per_plane(voxel, skew)
    edges = _edges(scan, covered, shift)
    forward, still, backward = (_likeness(edges, round(max(shift, 1)) * way) for way in (1, 0, -1))
    if not insist and _is_done(covered, shift, forward, still, backward):
        return Verdict(
            None, True, ["The stack is already deskewed, to judge by its empty wedges, and was left so."]
        )
    lead = _standard_errors(forward - backward)
    seen: Literal[-1, 1] = -1 if lead < 0 else 1
    is_clear = abs(lead) >= _CLEAR
    flags = []
    if skew.direction is None and not is_clear:
        flags.append(
            f"The image does not clearly show the stage scan's direction, and {seen} was used. If round "
            f"objects lean, set prepare.skew_direction={-seen}."
        )
    elif skew.direction == -seen and is_clear:
        flags.append(
            f"prepare.skew_direction is {skew.direction}, but the image looks scanned the other way. If it "
            "was, every cell is sheared and its length is wrong: leave the setting empty."
        )
    return Verdict(replace(skew, direction=skew.direction or seen), is_clear, flags)


def _edges(scan: Array, covered: Array, shift: float) -> Array:
    """The slope along x, in the busiest bands of rows. Slopes ignore haze, and bands average noise."""
    rows = min(_BAND_ROWS, scan.shape[1])
    planes = slice(max(len(scan) - _MOST_PLANES, 0) // 2, (len(scan) + _MOST_PLANES) // 2)
    scan, covered = scan[planes, : scan.shape[1] // rows * rows], covered[planes]
    bands = scan.reshape(len(scan), -1, rows, scan.shape[2]).sum(axis=2, dtype=np.float32)
    bands = bands[:, np.sort(np.argsort(bands.std(axis=(0, 2)))[-_MOST_BANDS:])]
    span = max(round(shift), 3)
    slopes = (bands[..., span:] - bands[..., :-span]) * (covered[:, span:] & covered[:, :-span])[:, None]
    # The camera's own pattern, and stripes in the sheet, stand still.
    return slopes - np.median(slopes, axis=0)


def _likeness(edges: Array, shift: int) -> Array:
    """Of each plane to the next, once that is moved by `shift` pixels."""
    width = max(edges.shape[2] - abs(shift), 0)
    earlier, later = edges[:-1, :, max(shift, 0) :][..., :width], edges[1:, :, max(-shift, 0) :][..., :width]
    scale = np.sqrt(
        np.einsum("zyx,zyx->z", earlier, earlier) * np.einsum("zyx,zyx->z", later, later).astype(float)
    )
    return np.einsum("zyx,zyx->z", earlier, later) / np.where(scale > 0, scale, 1)


def _is_done(covered: Array, shift: float, forward: Array, still: Array, backward: Array) -> bool:
    """Deskewing leaves wedges, and cells that do not slide along with them."""
    planes = np.flatnonzero(covered.any(axis=1))
    if len(planes) < 3:
        return False
    starts = covered[planes].argmax(axis=1)
    widths = covered[planes].sum(axis=1)
    slope = np.polyfit(planes, starts, 1)[0]
    has_wedges = (
        abs(abs(slope) - shift) < 0.2 * shift and np.ptp(widths) <= 3 and widths.max() < covered.shape[1]
    )
    # Cells that slide with the wedges are a simulated scan, or lie flat on the coverslip.
    with_wedges = backward if slope > 0 else forward
    return bool(has_wedges and still.mean() > with_wedges.mean())


def _standard_errors(differences: Array) -> float:
    if len(differences) < 3 or not differences.any():
        return 0.0
    return float(differences.mean() / (differences.std(ddof=1) + 1e-9) * np.sqrt(len(differences)))
