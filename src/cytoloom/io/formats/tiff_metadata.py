"""Voxel size, channels, times and optics, from each TIFF dialect's own header."""

import re
from typing import Any
from xml.etree import ElementTree

from tifffile import TiffFile, TiffPage, TiffPageSeries

from cytoloom.io.formats import units
from cytoloom.microscope import Optics

type Facts = dict[str, Any]

_IMMERSION = {"oil": 1.515, "water": 1.333, "waterdipping": 1.333, "glycerol": 1.47, "air": 1.0}


def series_facts(file: TiffFile, every: list[TiffPageSeries]) -> list[Facts]:
    """For each series, the fields of a Scene that its header gives."""
    match every[0].kind:
        case "ome":
            return _ome_series(file, every)
        case "mmstack" | "ndtiff":
            return [_micromanager(file)] * len(every)
        case "lsm":
            return [_lsm(file.lsm_metadata or {})]
        case _ if file.is_imagej:
            return [
                imagej_facts(file.imagej_metadata or {}, each.keyframe) | _slice_labels(each)
                for each in every
            ]
        case _:
            return [_plain(series) for series in every]


def _pixel_size(page: TiffPage, y_unit: Any, x_unit: Any) -> tuple[float | None, float | None]:
    def size(tag: str, unit: Any) -> float | None:
        pixels, length = page.tags.valueof(tag, (0, 0))[:2]
        return units.micrometres(length / pixels, unit) if pixels else None

    return size("YResolution", y_unit), size("XResolution", x_unit)


def _plain(series: TiffPageSeries) -> Facts:
    unit = getattr(series.keyframe.resolutionunit, "name", None)
    stated = (
        units.micrometres(series.coord_scales.get(axis), series.coord_units.get(axis))
        if series.kind in ("stk", "fluoview", "sis")
        else None
        for axis in "ZYX"
    )
    tagged = (None, *_pixel_size(series.keyframe, unit, unit))
    return {"voxel": tuple(own or tag for own, tag in zip(stated, tagged, strict=True))}


def _slice_labels(series: TiffPageSeries) -> Facts:
    labels = series.coords.get("C", ()) if "C" in series.axes else ()
    return {"channels": [label if isinstance(label, str) else None for label in labels]}


def imagej_facts(header: dict[str, Any], page: TiffPage) -> Facts:
    unit = header.get("unit")
    # ImageJ leaves out a spacing of 1, both when that is true and when it knows none.
    z = units.micrometres(header.get("spacing"), header.get("zunit", unit))
    return {
        "voxel": (z, *_pixel_size(page, header.get("yunit", unit), unit)),
        # Not `fps`, which is the speed of playback.
        "interval": units.seconds(header.get("finterval"), header.get("tunit", "s")),
    }


def _lsm(header: dict[str, Any]) -> Facts:
    objective = header.get("ScanInformation", {}).get("Objective", "")
    aperture = re.search(r"x/(\d\.\d+)", objective)
    medium = re.search(r"\b(oil|w)\b", objective.casefold())
    index = _IMMERSION["oil" if medium[1] == "oil" else "water"] if medium else None
    return {
        "voxel": tuple(units.micrometres(header.get(f"VoxelSize{axis}"), "m") for axis in "ZYX"),
        "channels": header.get("ChannelColors", {}).get("ColorNames", ()),
        "wavelengths": [
            units.micrometres(sum(band) / 2, "m") for band in header.get("ChannelWavelength", ())
        ],
        "seconds": list(header.get("TimeStamps", ())) or None,
        "interval": units.number(header.get("TimeIntervall")),
        "optics": Optics("confocal", float(aperture[1]) if aperture else None, index),
    }


def _micromanager(file: TiffFile) -> Facts:
    summary = (file.micromanager_metadata or {}).get("Summary", {})
    plane = file.pages.first.tags.valueof("MicroManagerMetadata", {})
    pixel = units.micrometres(summary.get("PixelSize_um") or plane.get("PixelSizeUm"), "um")
    facts = {
        "voxel": (units.micrometres(summary.get("z-step_um"), "um"), pixel, pixel),
        "channels": summary.get("ChNames", ()),
        "interval": units.seconds(summary.get("Interval_ms"), "ms"),
    }
    if (
        file.is_ome
        and (image := ElementTree.fromstring(file.ome_metadata or "").find("{*}Image")) is not None
    ):
        facts["seconds"] = _plane_times(image)
    return facts


def _ome_series(file: TiffFile, every: list[TiffPageSeries]) -> list[Facts]:
    root = ElementTree.fromstring(file.ome_metadata or "")
    # tifffile makes a series of each image that has pixels, in order.
    images = [image for image in root.iterfind("{*}Image") if image.find("{*}Pixels/{*}TiffData") is not None]
    order = [id(series) for series in file.series]
    if len(images) != len(order):
        return [_plain(series) for series in every]
    return [ome_facts(root, images[order.index(id(series))]) for series in every]


def ome_facts(root: ElementTree.Element, image: ElementTree.Element) -> Facts:
    pixels = image.findall("{*}Pixels")[0].attrib
    channels = [channel.attrib for channel in image.iterfind("{*}Pixels/{*}Channel")]
    used = next((settings.attrib for settings in image.iterfind("{*}ObjectiveSettings")), {})
    lenses = [lens.attrib for lens in root.iterfind("{*}Instrument/{*}Objective")]
    lens = next((lens for lens in lenses if len(lenses) == 1 or lens.get("ID") == used.get("ID")), {})
    return {
        "name": image.get("Name", ""),
        "voxel": tuple(
            units.micrometres(pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "um"))
            for axis in "ZYX"
        ),
        "channels": [channel.get("Name") or channel.get("Fluor") for channel in channels],
        "wavelengths": [
            units.micrometres(channel.get("EmissionWavelength"), channel.get("EmissionWavelengthUnit", "nm"))
            for channel in channels
        ],
        "seconds": _plane_times(image),
        "interval": units.seconds(pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit", "s")),
        "started": units.posix_time(image.findtext("{*}AcquisitionDate")),
        "optics": Optics(
            units.microscope(channels[0].get("AcquisitionMode")) if channels else None,
            units.number(lens.get("LensNA")),
            units.number(used.get("RefractiveIndex")) or _IMMERSION.get(lens.get("Immersion", "").casefold()),
        ),
    }


def _plane_times(image: ElementTree.Element) -> list[float] | None:
    """When each time point's first plane was taken."""
    first: dict[str | None, ElementTree.Element] = {}
    for plane in image.iterfind("{*}Pixels/{*}Plane[@DeltaT]"):
        first.setdefault(plane.get("TheT"), plane)
    planes = sorted(first.values(), key=lambda plane: int(plane.get("TheT", 0)))
    times = [units.seconds(plane.get("DeltaT"), plane.get("DeltaTUnit", "s")) for plane in planes]
    return [time for time in times if time is not None] or None
