"""Lengths and times as files state them, in micrometres and seconds. What is unusable becomes None."""

import math
import unicodedata
from datetime import UTC, datetime
from typing import Any

from cytoloom.microscope import Microscope

_MICROMETRES = {
    **dict.fromkeys(("um", "μm", "micron", "micrometer", "micrometre"), 1.0),
    **dict.fromkeys(("nm", "nanometer", "nanometre"), 1e-3),
    **dict.fromkeys(("mm", "millimeter", "millimetre"), 1e3),
    **dict.fromkeys(("cm", "centimeter", "centimetre"), 1e4),
    **dict.fromkeys(("m", "meter", "metre"), 1e6),
    **dict.fromkeys(("å", "angstrom"), 1e-4),
    **dict.fromkeys(("in", "inch", "inches"), 25_400.0),
    **dict.fromkeys(("pm", "picometer"), 1e-6),
}
_SECONDS = {
    **dict.fromkeys(("s", "sec", "second"), 1.0),
    **dict.fromkeys(("ms", "msec", "millisecond"), 1e-3),
    **dict.fromkeys(("us", "μs", "microsecond"), 1e-6),
    **dict.fromkeys(("ns", "nanosecond"), 1e-9),
    **dict.fromkeys(("m", "min", "minute"), 60.0),
    **dict.fromkeys(("h", "hr", "hour"), 3600.0),
    **dict.fromkeys(("d", "day"), 86_400.0),
}
# Programs that know no size write 0, 1e-19 m, 1 m, or a printer's dots per inch or centimetre.
_SMALLEST_REAL, _PLACEHOLDER_METRE, _FINEST_PRINT = 1e-5, 1e6, 20


def number(value: Any) -> float | None:
    """A finite number from a field that may be absent or hold something else."""
    try:
        result = float(value)
    except TypeError, ValueError:
        return None
    return result if math.isfinite(result) else None


def micrometres(value: Any, unit: Any) -> float | None:
    """A voxel size or wavelength, without its sign and without the noise of single precision."""
    size, scale = number(value), _scale(_MICROMETRES, unit)
    if size is None or scale is None:
        return None
    size = abs(size) * scale
    for_print = scale in (_MICROMETRES["cm"], _MICROMETRES["inch"]) and size > _FINEST_PRINT
    if size < _SMALLEST_REAL or size == _PLACEHOLDER_METRE or for_print:
        return None
    return float(f"{size:.6g}")


def seconds(value: Any, unit: Any) -> float | None:
    time, scale = number(value), _scale(_SECONDS, unit)
    return None if time is None or scale is None else time * scale


def posix_time(text: str | None) -> float | None:
    """An ISO date. One with no zone is taken as UTC, since only differences matter."""
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def microscope(mode: str | None) -> Microscope | None:
    """The kind of microscope that a maker's name for an acquisition mode stands for."""
    mode = (mode or "").casefold()
    if "confocal" in mode or "multiphoton" in mode:
        return "confocal"
    if "sheet" in mode or "spim" in mode:
        return "light_sheet"
    # Makers also write "widefield" for any camera, even one behind a spinning disk, so that says nothing.
    return None


def _scale(table: dict[str, float], unit: Any) -> float | None:
    name = unicodedata.normalize("NFKC", str(unit)).strip().casefold()
    return table.get(name) or (table.get(name.removesuffix("s")) if len(name) > 2 else None)
