"""Columns, numbers and frames as people write them."""

import math
from collections.abc import Iterable
from itertools import groupby

# Longest first, since a name may end in several of them.
_UNITS = {
    "_um_per_h": "µm/h",
    "_per_um": "1/µm",
    "_per_h": "1/h",
    "_um3": "µm³",
    "_um2": "µm²",
    "_deg": "°",
    "_min": "min",
    "_um": "µm",
}
_TITLES = {
    "cell_count": "Cells",
    "landings_per_min": "Landings a minute",
    "local_density": "Local density (share filled)",
    "area_um2": "Surface area (µm²)",
    "volume_growth": "Volume growth (fold)",
    "area_growth": "Area growth (fold)",
    "substrate_distance_um": "Height above substrate (µm)",
    "surface_distance_um": "Depth below surface (µm)",
    "centre_distance_um": "Distance to centre (µm)",
}
_SETTINGS = {"h": "Watershed threshold h", "psf": "PSF", "psf_voxel": "PSF voxel", "growth": "Growth a frame"}
_MOST_RANGES = 8


def title(column: str) -> str:
    """A column's name and unit: `volume_um3` is "Volume (µm³)"."""
    if column in _TITLES:
        return _TITLES[column]
    for statistic in ("mean", "total"):
        if column.startswith(prefix := f"intensity_{statistic}_"):
            return f"{statistic.capitalize()} intensity, {column.removeprefix(prefix)}"
    suffix = next((suffix for suffix in _UNITS if column.endswith(suffix)), "")
    words = column.removesuffix(suffix).replace("_", " ").capitalize()
    return f"{words} ({_UNITS[suffix]})" if suffix else words


def number(value: float | None) -> str:
    """Three significant digits, or a dash for a gap."""
    if value is None or not math.isfinite(value):
        return "\N{EN DASH}"
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def duration(minutes: float) -> str:
    return f"{number(minutes)} min" if minutes < 180 else f"{number(minutes / 60)} h"


def estimated(key: str) -> str:
    """A setting's `--set` key in words."""
    step, _, name = key.partition(".")
    return f"{_SETTINGS.get(name, title(name).partition(' (')[0])} ({step})"


def unit(plain: str) -> str:
    """A unit as declared in the settings, such as "um3"."""
    return _UNITS.get(f"_{plain}", plain)


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def frame_ranges(frames: Iterable[int]) -> str:
    """For example "frames 0-3, 7", or nothing if there are none."""
    ordered = sorted(set(frames))
    if not ordered:
        return ""
    runs = [[frame for _, frame in run] for _, run in groupby(enumerate(ordered), lambda i: i[1] - i[0])]
    parts = [f"{run[0]}\N{EN DASH}{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    if rest := sum(map(len, runs[_MOST_RANGES:])):
        parts[_MOST_RANGES:] = [f"and {rest} more"]
    return f"frame{'s' if len(ordered) > 1 else ''} {', '.join(parts)}"
