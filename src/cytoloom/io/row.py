"""What a user says of one input, in the sample sheet, the config or on the command line."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, PositiveFloat, ValidationError

from cytoloom.errors import InputError
from cytoloom.section import Section, setting

VIDEO_COLUMNS = ("path", "sample", "condition", "replicate", "frames", "window")
_FILES = ("path", "psf", "labels", "parents")
_RANGE = r"\s*\d*\s*:\s*\d*\s*"


def _numbers(value: Any) -> Any:
    """Numbers apart by spaces, semicolons, commas or an x. One comma between digits is a decimal comma."""
    if not isinstance(value, str):
        return value if isinstance(value, list | tuple | None) else [value]
    numbers: list[str] = []
    for word in re.split(r",?[\s;|x\u00d7]+", value.strip("[]() ")):
        is_decimal = word.count(",") == 1 and "." not in word
        numbers += [word.replace(",", ".")] if is_decimal else filter(None, word.split(","))
    return numbers


def _minutes(value: Any) -> Any:
    if isinstance(value, str) and (unclear := re.search(r"(?<![\d,.])[1-9]\d{0,2},\d{3}(?![\d,])", value)):
        raise ValueError(
            f"the comma in {unclear[0]} may mark decimals or thousands; write the number without it"
        )
    return _numbers(value)


def _interval(value: Any) -> Any:
    numbers = _minutes(value)
    if numbers is not None and len(numbers) != 1:
        raise ValueError("it should be one number, in minutes")
    return numbers and numbers[0]


def _voxel(value: Any) -> Any:
    numbers = _numbers(value)
    if numbers is not None and len(numbers) != 3:
        raise ValueError("it should be three numbers, z y x in micrometres, such as 0.3 0.1 0.1")
    return numbers


def _rising(times: tuple[float, ...] | None) -> tuple[float, ...] | None:
    if times and any(later <= earlier for earlier, later in pairwise(times)):
        raise ValueError("each time should be later than the one before")
    return times


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value or None


def _frames(value: Any) -> Any:
    if value is not None and not re.fullmatch(_RANGE, str(value)):
        # YAML reads an unquoted 1:5 as a number in base 60.
        raise ValueError(
            "it should be FIRST:STOP, such as '0:3' for frames 0, 1 and 2, in quotes in a config"
        )
    return value


def _crop(value: Any) -> Any:
    if value is not None and not re.fullmatch(f"{_RANGE}([,;]{_RANGE}){{2}}", str(value)):
        raise ValueError("it should be Z0:Z1,Y0:Y1,X0:X1 in voxels, such as :,0:256,100:356")
    return value


class SampleRow(Section):
    """One input. What is left empty comes from the file."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    path: Path = setting(..., "An image or video file, or a folder with one file a time point.")
    sample: str | None = setting(None, "The sample's name. The file's stem if empty.")
    scene: int | None = setting(None, "The scene to use, from 0. Every scene if empty.", ge=0)
    channels: Annotated[tuple[int | str, ...] | None, BeforeValidator(_listed)] = setting(
        None, "The channels to segment, by name or by number from 0."
    )
    voxel: Annotated[tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None, BeforeValidator(_voxel)] = (
        setting(None, "The voxel size along z, y and x. For a stage scan, z is the stage's step.", "um")
    )
    interval: Annotated[PositiveFloat | None, BeforeValidator(_interval)] = setting(
        None, "The time between frames.", "min"
    )
    times: Annotated[tuple[float, ...] | None, BeforeValidator(_minutes), AfterValidator(_rising)] = setting(
        None, "The time of every frame, where they are uneven.", "min"
    )
    psf: Path | None = setting(None, "A measured PSF: a stack of one bead.")
    condition: str | None = setting(None, "The group that the sample is compared in.")
    replicate: str | None = setting(None, "Samples that share one count as one. The input if empty.")
    z_correction: Annotated[tuple[PositiveFloat, ...] | None, BeforeValidator(_numbers)] = setting(
        None, "A factor on the z step: one for all frames, or one for each."
    )
    labels: Path | None = setting(None, "Corrected labels: a file or a folder, with the frame in each name.")
    parents: Path | None = setting(
        None, "Parents tables: a file or a folder, with the later frame in each name."
    )
    frames: Annotated[str | None, BeforeValidator(_frames)] = setting(
        None, "The frames to use, as FIRST:STOP."
    )
    crop: Annotated[str | None, BeforeValidator(_crop)] = setting(
        None, "The part of each stack to use, as Z0:Z1,Y0:Y1,X0:X1."
    )
    window: str | None = setting(
        None, "Video: the window's corners, as x,y x,y x,y. Found if empty.", "pixels"
    )

    @classmethod
    def parse(cls, values: dict[str, Any], where: str) -> Self:
        """Like the constructor, with an InputError that starts with `where`."""
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            key, cause = str(problem["loc"][0]), problem["msg"].removeprefix("Value error, ")
            state = f"is {values[key]!r}" if key in values else "is empty"
            raise InputError(f"{where}: {key} {state}: {cause[0].lower()}{cause[1:]}.") from None

    def with_defaults(self, defaults: SampleRow | dict[str, Any]) -> Self:
        """This row, with its blanks filled."""
        values = {
            key: value
            for source in (defaults, self)
            for key, value in dict(source).items()
            if value is not None
        }
        return self.parse(values, str(self.path))

    def anchored(self, folder: Path) -> Self:
        """This row with absolute paths: relative ones start at `folder`."""
        paths = {key: getattr(self, key) for key in _FILES}
        return self.model_copy(
            update={key: (folder / path.expanduser()).absolute() for key, path in paths.items() if path}
        )


def ranges(text: str) -> list[slice]:
    """The parts of a `frames` or `crop` value."""
    parts = (part.split(":") for part in re.split("[,;]", text))
    return [slice(*(int(end) if end.strip() else None for end in part)) for part in parts]
