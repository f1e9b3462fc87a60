"""Zeiss CZI. The library stitches a mosaic's tiles into one scene."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from czifile import CziFile, CziImage, CziSubBlockSegmentData

from cytoloom.frames import Array
from cytoloom.io.formats import units
from cytoloom.io.formats.scene import Scene, Sizes, positions, truncated
from cytoloom.microscope import Optics, Skew

_LATTICE_LIGHTSHEET_7 = Skew(30, "y")
# No date in days since 1899 is smaller, and no recording in seconds takes its frames as closely as days do.
_FIRST_DAY, _LONGEST_GAP_DAYS = 36_000, 0.05


@contextmanager
def open_scenes(path: Path) -> Iterator[list[Scene]]:
    with CziFile(path) as file:
        header = file.header
        last = max(header.directory_position, header.metadata_position, header.attachment_directory_position)
        if last >= file.filesize or not file.subblock_directory:
            raise truncated("it ends before its table of contents")
        block = max(file.subblock_directory, key=lambda entry: entry.file_position).read_segment_data(file)
        if isinstance(block, CziSubBlockSegmentData) and block.data_offset + block.data_size > file.filesize:
            raise truncated("it ends in the middle of a plane")
        # The document also describes other experiments and earlier states of this one, elsewhere.
        metadata = None if file.xml_element is None else file.xml_element.find("Metadata")
        yield [
            _scene(file, Element("Metadata") if metadata is None else metadata, image, position)
            for image in file.scenes.values()
            for position in positions(image.sizes)
        ]


def _scene(file: CziFile, metadata: Element, image: CziImage, position: Sizes) -> Scene:
    start = dict(zip(image.dims, image.start, strict=True))
    about = "Information/Image/Dimensions"
    channels = metadata.findall(f"{about}/Channels/Channel")[start.get("C", 0) :][: image.sizes.get("C", 1)]
    z, y, x = (
        units.micrometres(metadata.findtext(f"Scaling/Items/Distance[@Id='{axis}']/Value"), "m")
        for axis in "ZYX"
    )
    first = channels[0] if channels else Element("Channel")
    # A light sheet's first objective is the one that illuminates.
    aperture = units.number(first.findtext(".//NADetection")) or image.objective.get("LensNA")
    stamps = file.timestamps
    seconds = None if stamps is None else stamps[start.get("T", 0) :][: image.sizes.get("T", 1)]
    return Scene(
        dict(image.sizes),
        image.dtype,
        partial(_fetch, image, start),
        position,
        name=image.name,
        voxel=(z, y, x),
        channels=[channel.get("Name") for channel in channels],
        wavelengths=[units.micrometres(channel.findtext("EmissionWavelength"), "nm") for channel in channels],
        seconds=None if seconds is None else _elapsed(seconds),
        interval=units.number(metadata.findtext(f"{about}/T/Positions/Interval/Increment")),
        started=units.posix_time(
            metadata.findtext(f"{about}/T/StartTime")
            or metadata.findtext("Information/Image/AcquisitionDateAndTime")
        ),
        optics=Optics(
            units.microscope(first.findtext("AcquisitionMode")),
            aperture,
            image.objective.get("ImmersionRefractiveIndex"),
        ),
        # Deskewed files say None or Shift60.
        skew=_LATTICE_LIGHTSHEET_7 if metadata.findtext(f"{about}/Z/ZAxisShear") == "Skew60" else None,
    )


def _elapsed(stamps: Array) -> list[float]:
    """Some versions of ZEN count seconds, and others days."""
    elapsed = stamps - stamps[:1]
    in_days = len(stamps) > 1 and stamps[0] > _FIRST_DAY and elapsed[1] < _LONGEST_GAP_DAYS
    return (elapsed * (86_400 if in_days else 1)).tolist()


def _fetch(image: CziImage, start: Sizes, where: Sizes) -> Array:
    # A mosaic's tiles can differ between time points; the whole scene's box keeps them in register.
    selection: dict[str, Any] = {axis: start[axis] + index for axis, index in where.items()}
    return image(roi=image.bbox, **selection).asarray()
