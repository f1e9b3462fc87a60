"""The geometry of a Janelia-style lattice light-sheet folder, from its `*Settings.txt` and file names."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.filenames import visible_files
from cytoloom.io.formats import units
from cytoloom.io.formats.scene import FileVoxel
from cytoloom.microscope import Optics, Skew

_STACK = re.compile(r"_stack\d+", re.IGNORECASE)
_PROCESSED = re.compile(r"_stack\d+.*(deskew|decon|rotat|_dsr|mip)", re.IGNORECASE)
# A model's name starts with its family's, and the family fixes the size of a pixel in micrometres.
_CAMERA_PIXELS = {
    "C11440-10": 3.63,
    "C11440": 6.5,
    "C13440": 6.5,
    "C14440": 6.5,
    "C15440": 6.5,
    "C15550": 4.6,
}
_DETECTION = Optics("light_sheet", 1.1, 1.333)
_STOKES_SHIFT = 0.035


@dataclass(frozen=True)
class Instrument:
    voxel: FileVoxel
    skew: Skew | None
    optics: Optics = _DETECTION

    def voxel_over(self, own: FileVoxel) -> FileVoxel:
        """The file's own size counts only where the settings give none."""
        z, y, x = (stated or size for stated, size in zip(self.voxel, own, strict=True))
        return z, y, x


def raw_stacks(files: list[Path]) -> list[Path]:
    """The files that the microscope wrote, if there are any, and not what was made from them."""
    return [path for path in files if _STACK.search(path.name) and not _PROCESSED.search(path.name)] or files


def finished(files: list[Path]) -> list[Path]:
    """Without the last time point, if the recording was stopped before it had all its channels."""
    numbers = [found[0] if (found := _STACK.search(path.name)) else "" for path in files]
    counts = Counter(numbers)
    last = max(counts)
    is_cut = all(numbers) and len(counts) > 1 and counts[last] < min(counts[n] for n in counts if n != last)
    return [path for path, number in zip(files, numbers, strict=True) if not is_cut or number != last]


def read_instrument(stack: Path, *, whole_folder: bool) -> Instrument | None:
    """The settings that a raw stack was taken with, if they lie beside it."""
    if not (whole_folder or _STACK.search(stack.name)) or _PROCESSED.search(stack.name):
        return None
    found = [path for path in visible_files(stack.parent) if path.name.casefold().endswith("settings.txt")]
    own = [path for path in found if stack.name.startswith(path.name[: -len("Settings.txt")])]
    for path in sorted(own, key=lambda path: -len(path.name)) or (found if whole_folder else ()):
        text = path.read_text("latin-1")
        if "PZT Offset" in text:
            return _parse(path, text)
    return None


def laser(stack: Path) -> tuple[str, float] | None:
    """The channel's name, and about the wavelength that it emits."""
    found = re.search(r"_((\d{3})nm)", stack.name)
    return (found[1], int(found[2]) / 1000 + _STOKES_SHIFT) if found else None


def seconds(stack: Path) -> float | None:
    """By the computer's clock, which unlike the other time in the name runs on through a script's loops."""
    found = re.search(r"_(\d+)msecAbs", stack.name)
    return int(found[1]) / 1000 if found else None


def elapsed(stack: Path) -> float | None:
    found = re.search(r"_(\d+)msec(?!Abs)", stack.name)
    return int(found[1]) / 1000 if found else None


def _parse(path: Path, text: str) -> Instrument:
    def field(pattern: str) -> str:
        found = re.search(rf"^{pattern}", text, re.MULTILINE)
        return found[1].strip() if found else ""

    def number(pattern: str) -> float | None:
        return units.number(field(pattern).replace(",", "."))

    stage, objective = (
        number(rf"{mover} Offset, Interval[^:]*:\s*\S+\s+(?!0\s)(\S+)")
        for mover in ("(?:S PZT|X Stage)", "Z PZT")
    )
    moved = re.search("sample|stage", field(r"Z motion\s*:(.*)"), re.IGNORECASE)
    sample_scan = moved and (stage or not objective)
    step = stage if sample_scan else objective
    magnification = number(r"Magnification\s*=\s*(\S+)")
    model = field(r"Model\s*:(.*)")
    camera = next((size for family, size in _CAMERA_PIXELS.items() if model.startswith(family)), None)
    y, x = (
        units.micrometres(camera * (number(rf"Binning\s*:.*{axis}=(\d+)") or 1) / magnification, "um")
        if camera and magnification
        else None
        for axis in "YX"
    )
    voxel = (units.micrometres(step, "um"), y, x)
    if not sample_scan:
        return Instrument(voxel, None)
    angle = abs(number(r"Angle between stage and bessel beam[^=]*=\s*(\S+)") or 0)
    # Some instruments state the obtuse angle.
    angle = min(angle, 180 - angle)
    if not 0 < angle < 90:
        raise InputError(
            f"{path}: this sample scan states no usable angle of the light sheet. Restore the line "
            "'Angle between stage and bessel beam (deg) = 31.5', with your instrument's angle."
        )
    return Instrument(voxel, Skew(angle, "x"))
