"""The files that go with a sample's images: corrections, the PSF, and the camera's calibration."""

import math
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.filenames import frame_number, visible_files
from cytoloom.io.images import check_present, format_of, open_scenes, stem
from cytoloom.io.recordings import Stack
from cytoloom.io.samples import Frame

_TABLES = (".csv", ".tsv", ".txt", ".gz")


def by_frame(path: Path | None, stacks: list[Stack], *, tables: bool = False) -> dict[int, Path]:
    """The corrected labels, or the parents tables, in a file or folder, by the frame that each is for."""
    if path is None:
        return {}
    check_present(path)
    files = [path]
    if path.is_dir() and not format_of(path):
        files = [
            file
            for file in visible_files(path)
            if (file.suffix.casefold() in _TABLES if tables else format_of(file))
        ]
    # The first frame has no parents.
    possible = range(1 if tables else 0, len(stacks))
    found: dict[int, Path] = {}
    for file in files:
        number = possible[0] if len(possible) == len(files) == 1 else _frame_of(file, stacks)
        if number is None or number not in possible:
            raise InputError(
                f"{file}: its name does not say which of the frames {possible.start} to {possible.stop - 1} "
                "it is for. Put the frame's number in it, counting from 0, as in t0001."
            )
        if found.setdefault(number, file) != file:
            raise InputError(f"{file}: it and {found[number].name} are both for frame {number}. Keep one.")
    return found


def _frame_of(file: Path, stacks: list[Stack]) -> int | None:
    """A file named after one of a folder's images is for that image, whatever the number in its name."""
    name = file.name.casefold()
    for number, stack in enumerate(stacks if stacks[0].files != stacks[-1].files else ()):
        source = stem(stack.files[0]).casefold()
        if stack.time == 0 and name.startswith(source) and not name[len(source) :][:1].isdigit():
            return number
    return frame_number(file)


def check_corrected(frame: Frame, shapes: list[tuple[int, ...]]) -> None:
    if frame.corrected is None:
        return
    with open_scenes(frame.corrected) as (scene, *_):
        if math.prod(scene.shape[:2]) > 1 or scene.shape[2:] not in shapes:
            raise InputError(
                f"these labels have the shape {scene.shape} as T, C, Z, Y, X, but frame {frame.number} has "
                f"{(1, 1, *shapes[0])}. Correct a copy of that frame's labels, and save it as one z stack."
            )


def check_calibration(path: Path | None, stacks: list[Stack], channels: int) -> None:
    if path is None:
        return
    with open_scenes(path) as (scene, *_):
        for stack in stacks:
            if scene.shape[3:] != stack.shape[1:] or scene.shape[1] not in (1, channels):
                raise InputError(
                    f"it has {scene.shape[1]} channels of {scene.shape[3:]} pixels, but "
                    f"{stack.files[0].name} has {channels} of {stack.shape[1:]}. Take it with the same "
                    "camera region and binning."
                )
