"""The prepare step: from a camera's counts to an upright stack with its background at 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cytoloom.checks import check_finite, check_voxel
from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.microscope import Skew
from cytoloom.preparation.alignment import channel_shift, shifted
from cytoloom.preparation.background import Levels, levels
from cytoloom.preparation.camera import flat_gain, is_saturated
from cytoloom.preparation.deskew import deskew, deskewed_voxel
from cytoloom.preparation.padding import imaged
from cytoloom.preparation.scan_direction import settle_direction
from cytoloom.preparation.settings import PrepareSettings
from cytoloom.preparation.strains import combine


@dataclass(frozen=True)
class Prepared:
    """`image` is the chosen channels combined; `channels` is all of them, as c, z, y, x, on the same grid."""

    image: Array
    channels: Array
    voxel: Voxel
    estimates: dict[str, Any]
    flags: list[str]


def prepare(
    image: Array,
    voxel: Voxel,
    settings: PrepareSettings | None = None,
    *,
    dark: Array | None = None,
    flat: Array | None = None,
) -> Array:
    """Subtract the background of a z, y, x stack, and deskew it if the settings give an angle.

    The result is float32. Its noise goes below 0, and padding and wedges are exactly 0. A c, z, y, x stack
    comes back as one image with every channel in it. `dark` and `flat` are y, x images.

    >>> prepared = prepare(stack, (0.3, 0.1, 0.1))
    """
    settings = settings or PrepareSettings()
    raw = np.asarray(image)
    if raw.ndim not in (3, 4) or not raw.size:
        raise InputError(f"The image must be z, y, x or c, z, y, x, not of shape {raw.shape}.")
    check_finite(raw, "image")
    check_voxel(voxel)
    if (settings.dark and dark is None) or (settings.flat and flat is None):
        raise InputError("prepare() opens no files. Pass the dark frame and the flat field as arrays.")
    raw = raw.reshape(-1, *raw.shape[-3:])
    skew = settings.skew()
    return prepare_in_detail(
        raw, voxel, settings, chosen=range(len(raw)), skew=skew, dark=dark, flat=flat
    ).image


def prepare_in_detail(
    raw: Array,
    voxel: Voxel,
    settings: PrepareSettings,
    *,
    chosen: Sequence[int] = (0,),
    skew: Skew | None = None,
    dark: Array | None = None,
    flat: Array | None = None,
) -> Prepared:
    """Prepare every channel of a c, z, y, x stack, and say what was estimated and what to distrust."""
    flags: list[str] = []
    if skew and skew.direction is None:
        verdict = settle_direction(raw[chosen[0]], voxel, skew, insist=True)
        skew, flags = verdict.skew, verdict.flags
    grid = deskewed_voxel(voxel, skew, rotate=settings.rotate)
    darks, gains = (_by_channel(plane, len(raw)) for plane in (dark, flat_gain(flat, dark)))
    given = settings.backgrounds(len(raw))
    channels, found = None, []
    for number, counts in enumerate(raw):
        image, level = _subtracted(counts, darks[number], gains[number], given[number])
        if skew:
            image = deskew(image, voxel, skew, rotate=settings.rotate)
        if channels is None:
            channels = image[None] if len(raw) == 1 else np.empty((len(raw), *image.shape), np.float32)
        if len(raw) > 1:
            channels[number] = image
        found.append(level)
        flags += _faults(counts, level, number if len(raw) > 1 else None, is_chosen=number in chosen)
    assert channels is not None
    is_blank = not any(found[number].bright for number in chosen)
    estimates = {} if is_blank else _align(channels, chosen, grid, settings, flags)
    if settings.background is None:
        backgrounds = [float(f"{level.background:.5g}") for level in found]
        estimates["prepare.background"] = backgrounds if len(raw) > 1 else backgrounds[0]
    if skew:
        geometry = {"skew_angle": skew.angle, "skew_axis": skew.axis, "skew_direction": skew.direction}
        estimates |= {
            f"prepare.{key}": value for key, value in geometry.items() if getattr(settings, key) is None
        }
    image = combine([channels[number] for number in chosen], [found[number] for number in chosen])
    return Prepared(image, channels, grid, estimates, flags)


def _by_channel(plane: Array | None, count: int) -> Sequence[Array | None]:
    return [None] * count if plane is None else list(np.broadcast_to(plane, (count, *plane.shape[-2:])))


def _subtracted(
    counts: Array, dark: Array | None, gain: Array | None, given: float | None
) -> tuple[Array, Levels]:
    has_data = imaged(counts)
    image = counts.astype(np.float32, order="C")
    if dark is not None:
        image -= dark
    if gain is not None:
        image *= gain
    level = levels(image, has_data)
    # In an image with no noise, what is flat at the lowest value may be the background itself.
    is_padded = not has_data.all() and (given is None or level.background > image.min())
    image -= level.background if given is None else given
    if is_padded:
        image[~has_data] = 0
    return image, level


def _faults(counts: Array, level: Levels, channel: int | None, *, is_chosen: bool) -> list[str]:
    subject = "The image" if channel is None else f"Channel {channel}"
    if is_saturated(counts):
        return [f"{subject} is saturated: its brightest cells are clipped, look too large and may merge."]
    if is_chosen and not level.bright:
        return [f"{subject} is blank: nothing stands out from the noise."]
    return []


def _align(
    channels: Array, chosen: Sequence[int], voxel: Voxel, settings: PrepareSettings, flags: list[str]
) -> dict[str, Any]:
    """Move the chosen channels onto the first, in place."""
    if len(chosen) == 1 or not settings.align_channels:
        return {}
    first = channels[chosen[0]]
    shifts = settings.channel_shifts or [
        channel_shift(first, channels[number], voxel) for number in chosen[1:]
    ]
    for number, shift in zip(chosen[1:], shifts, strict=True):
        if shift is None:
            flags.append(
                f"Channel {number} has too little in common with channel {chosen[0]} to be aligned, and was "
                "left in place. If beads show a shift, give it in prepare.channel_shifts."
            )
        else:
            channels[number] = np.where(channels[number] == 0, 0, shifted(channels[number], shift, voxel))
    rounded = [[round(part, 3) for part in shift or (0, 0, 0)] for shift in shifts]
    return {} if settings.channel_shifts else {"prepare.channel_shifts": rounded}
