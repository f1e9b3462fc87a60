"""Leica LIF. Each tile of an unstitched scan is a scene."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from liffile import LifFile, LifImage

from cytoloom.frames import Array
from cytoloom.io.formats import units
from cytoloom.io.formats.scene import Scene, Sizes, plane_numbers, positions, truncated
from cytoloom.microscope import Optics

_X, _Y, _Z, _T = "1234"


@contextmanager
def open_scenes(path: Path) -> Iterator[list[Scene]]:
    with LifFile(path) as file:
        images = [image for image in file.images if isinstance(image, LifImage) and not _is_preview(image)]
        for image in images:
            block = image.memory_block
            if block.size < image.nbytes or block.offset + block.size > file.filesize:
                raise truncated(f"it ends before the last plane of {image.name}")
        yield [_scene(image, position) for image in images for position in positions(_sizes(image))]


def _is_preview(image: LifImage) -> bool:
    marked = image.xml_element.find("Data/Image/Attachment[@IsPreviewImage='1']") is not None
    return marked or (image.parent_image is not None and image.parent_image.is_flim)


def _sizes(image: LifImage) -> Sizes:
    """A scan over emission wavelengths has them as its channels."""
    spectral = "C" not in image.sizes
    return {"C" if axis == "λ" and spectral else axis: size for axis, size in image.sizes.items()}


def _scene(image: LifImage, position: Sizes) -> Scene:
    sizes, element = _sizes(image), image.xml_element
    z, y, x = (units.micrometres(*_step(image, axis)) for axis in (_Z, _Y, _X))
    hardware = element.find("Data/Image/Attachment[@Name='HardwareSetting']")
    lens = element.find("Data/Image/Attachment/*[@NumericalAperture]")
    bands = [
        [units.number(edge.get("Value")) or 0 for edge in band.findall("Quantity")[:2]]
        for band in element.iterfind("Data/Image/Attachment[@Name='ChannelAttachment']/Band")
    ]
    return Scene(
        sizes,
        image.dtype,
        partial(_fetch, image),
        position,
        name=image.name,
        voxel=(z, y, x),
        channels=[str(name) for name in image.coords.get("C", image.coords.get("S", ()))],
        wavelengths=[units.micrometres(sum(band) / 2, "m") for band in bands],
        seconds=_seconds(image, sizes, position),
        interval=units.seconds(*_step(image, _T)),
        optics=Optics(
            None if hardware is None else units.microscope(hardware.get("DataSourceTypeName")),
            None if lens is None else units.number(lens.get("NumericalAperture")),
            None if lens is None else units.number(lens.get("RefractionIndex")),
        ),
    )


def _step(image: LifImage, axis: str) -> tuple[float | None, str | None]:
    """An axis's length runs from the centre of its first element to the centre of its last."""
    found = image.xml_element.find(f"Data/Image/ImageDescription/Dimensions/*[@DimID='{axis}']")
    if found is None or (count := int(found.attrib["NumberOfElements"])) < 2:
        return None, None
    return float(found.attrib["Length"]) / (count - 1), found.get("Unit")


def _seconds(image: LifImage, sizes: Sizes, position: Sizes) -> list[float] | None:
    """There is a stamp a plane, in the planes' order."""
    planes = {axis: size for axis, size in sizes.items() if axis not in "SYX"}
    stamps = image.timestamps
    if stamps is None or len(stamps) != np.prod(list(planes.values())):
        return None
    return (stamps[plane_numbers(planes, position | {"C": 0, "Z": 0})].astype(np.int64) / 1000).tolist()


def _fetch(image: LifImage, where: Sizes) -> Array:
    return image.frames(**where).asarray() if where else image.asarray()
