"""A user's choices, checked against a recording: its channels, frames, crop, voxel size and times."""

import re
from typing import NoReturn

from cytoloom.errors import InputError
from cytoloom.frames import Voxel
from cytoloom.io.recordings import Recording, Stack
from cytoloom.io.row import SampleRow, ranges
from cytoloom.io.samples import Crop

SMALLEST_VOXEL = 0.01
# The z step and the pixel size from which a kind's cells can no longer be told apart.
LARGEST_VOXEL = {"biofilm": (5.0, 1.0), "tissue": (25.0, 10.0)}
_LISTED_CHANNELS = 8
_GIVE_VOXEL = "Give it in micrometres with --voxel Z Y X, or in the sample sheet's voxel column."


def chosen_channels(row: SampleRow, names: list[str], planes: int) -> tuple[int, ...]:
    def refuse(cause: str) -> NoReturn:
        listed = ", ".join(f"{number} ({name})" for number, name in enumerate(names[:_LISTED_CHANNELS]))
        more = f" and {len(names) - _LISTED_CHANNELS} more" if len(names) > _LISTED_CHANNELS else ""
        hint = " If these are z planes, add --set prepare.axes=ZYX." if planes == 1 and len(names) > 2 else ""
        raise InputError(
            f"{row.path}: {cause}. Choose with --channel, by name or by number, from: {listed}{more}. "
            f"Numbers count from 0, where Fiji counts from 1.{hint}"
        )

    def resolve(choice: str) -> list[int]:
        choice = choice.strip()
        if re.fullmatch(r"\d+(\.0)?", choice) and float(choice) < len(names):
            return [int(float(choice))]
        if choice.casefold() in folded:
            return [folded.index(choice.casefold())]
        parts = re.split(r"[+;,|]" if re.search(r"[+;,|]", choice) else r"\s+", choice)
        if len(parts) == 1 or not all(part.strip() for part in parts):
            refuse(f"it has no channel {choice}")
        return [number for part in parts for number in resolve(part)]

    folded = [name.casefold() for name in names]
    if not row.channels and len(names) > 1:
        refuse(f"it has {len(names)} channels, and none is chosen")
    return tuple(dict.fromkeys(number for choice in row.channels or [0] for number in resolve(str(choice))))


def chosen_frames(row: SampleRow, count: int) -> range:
    numbers = range(count)[ranges(row.frames or ":")[0]]
    if not numbers:
        raise InputError(
            f"{row.path}: the frames {row.frames} pick none of its {count}. They count from 0, and the "
            f"second number is left out: all of them are 0:{count}."
        )
    return numbers


def chosen_crop(row: SampleRow, shape: tuple[int, ...]) -> Crop | None:
    if row.crop is None:
        return None
    kept = [range(size)[part] for size, part in zip(shape, ranges(row.crop), strict=True)]
    if not all(kept):
        raise InputError(
            f"{row.path}: the crop {row.crop} leaves nothing of the stack. "
            f"The whole of it is {','.join(f'0:{size}' for size in shape)}, as z, y, x."
        )
    return tuple((part.start, part.stop) for part in kept)


def voxel_size(row: SampleRow, stack: Stack, kind: str, flags: list[str]) -> Voxel:
    z, y, x = row.voxel or stack.voxel
    file = stack.files[0]
    if z is None and stack.shape[0] == 1:
        # A bacterium's volume comes from its outline, whatever the plane's thickness.
        z = 1.0
        if kind == "tissue":
            flags.append(
                "A single plane has no z step. It is taken as 1 um thick, so that volumes equal areas."
            )
    if z is None or y is None or x is None:
        known = (
            f"its pixels are {y:g} x {x:g} um, but it records no z step"
            if y and x
            else "it records no voxel size"
        )
        single = " It is a single plane, so any Z will do." if stack.shape[0] == 1 else ""
        raise InputError(f"{file}: {known}, so the voxel size is unknown.{single} {_GIVE_VOXEL}")
    deepest, widest = LARGEST_VOXEL[kind]
    if min(z, y, x) < SMALLEST_VOXEL or z >= deepest or max(y, x) >= widest:
        raise InputError(
            f"{file}: {'the given' if row.voxel else 'its'} voxel size, {z:g} x {y:g} x {x:g} um, is not "
            f"plausible for {kind}: it must be at least {SMALLEST_VOXEL} um, and under {deepest:g} um in z "
            f"and {widest:g} um in y and x. It may be in another unit, or a placeholder. {_GIVE_VOXEL}"
        )
    if (z, y, x) == (1, 1, 1) and not row.voxel:
        flags.append(
            "The file's voxel size is 1 um on every axis, which programs also write when they know none."
        )
    if stack.shape[0] == 1 and kind == "biofilm" and stack.time and not (row.interval or row.times):
        flags.append(
            "The file is read as a time-lapse of single planes. If it is a z stack, set prepare.axes=ZYX."
        )
    if row.voxel and x > 1.5 * y and stack.shape[0] > 1:
        flags.append("The given voxel is much longer in x than in y. Its order is z, y, x.")
    return z, y, x


def frame_times(row: SampleRow, recording: Recording) -> list[float | None]:
    count = len(recording.stacks)
    if row.times:
        _check_count(row, "times", len(row.times), count)
        return list(row.times)
    if row.interval:
        return [stack.tick * row.interval for stack in recording.stacks]
    return list(recording.minutes) if recording.minutes else [None] * count


def z_corrections(row: SampleRow, count: int) -> tuple[float, ...]:
    factors = row.z_correction or (1.0,)
    if len(factors) > 1:
        _check_count(row, "z_correction", len(factors), count)
    if not all(0.2 <= factor <= 5 for factor in factors):
        raise InputError(f"{row.path}: a z_correction is a factor near 1. Give values from 0.2 to 5.")
    return factors * (count // len(factors))


def _check_count(row: SampleRow, column: str, given: int, count: int) -> None:
    if given != count:
        raise InputError(
            f"{row.path}: it has {count} frames, but {column} lists {given} values. Give one for every "
            "frame, with spaces between them."
        )
