"""The OME-TIFF stacks that cytoloom writes, and reading them back."""

import math
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile

from cytoloom.frames import Array, Voxel

# Offsets in a classic TIFF are 32 bits wide; this leaves room for its tags.
_CLASSIC_TIFF_BYTES = 2**32 - 2**25


def write_stack(path: str | Path, array: Array, voxel: Voxel, channels: Sequence[str] | None = None) -> None:
    """Write a z, y, x array, or a c, z, y, x one with the names of its `channels`.

    Labels and masks take the smallest unsigned type that fits, and deflate, which every viewer reads.
    Floats are float32 and stay uncompressed: their noise would cost seconds to shrink by a tenth.
    """
    floating = array.dtype.kind == "f"
    if floating:
        array = array.astype(np.float32, copy=False)
    elif array.dtype.kind != "i" or array.min() >= 0:
        array = array.astype(np.min_scalar_type(int(array.max())), copy=False)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(
        path,
        array,
        ome=False,
        description=_ome_xml(array, voxel, channels),
        bigtiff=array.nbytes > _CLASSIC_TIFF_BYTES,
        photometric="minisblack",
        resolution=(1 / voxel[2], 1 / voxel[1]),
        resolutionunit="NONE",
        compression=None if floating else "zlib",
        compressionargs=None if floating else {"level": 1},
        maxworkers=1,
    )
    # ImageJ's own opener ignores OME-XML, and takes the scale from a second description, as in
    # Micro-Manager's files. It replaces the one that tifffile wrote for itself.
    with tifffile.TiffFile(path, mode="r+") as file:
        second = [tag for tag in file.pages.first.tags if tag.name == "ImageDescription"][1]
        second.overwrite(f"ImageJ=1.11a\nunit=micron\nspacing={float(voxel[0])}\n")


def ome_voxel(voxel: Voxel) -> dict[str, Any]:
    """The OME-XML attributes that state a voxel size."""
    fields: dict[str, Any] = {}
    for axis, size in zip("ZYX", voxel, strict=True):
        fields |= {f"PhysicalSize{axis}": float(size), f"PhysicalSize{axis}Unit": "µm"}
    return fields


def _ome_xml(array: Array, voxel: Voxel, channels: Sequence[str] | None) -> bytes:
    fields: dict[str, Any] = {} if channels is None else {"Channel": {"Name": list(channels)}}
    fields |= ome_voxel(voxel)
    # With a fixed identifier, equal results are equal files.
    ome = tifffile.OmeXml(UUID=str(uuid.NIL))
    planes = (math.prod(array.shape[:-2]), 1, 1, *array.shape[-2:], 1)
    ome.addimage(array.dtype, array.shape, planes, axes="CZYX"[-array.ndim :], **fields)  # type: ignore[arg-type]
    return ome.tostring(declaration=True).encode()


def read_stack(path: str | Path) -> tuple[Array, Voxel]:
    """A file from `write_stack`, with the axes it was given. Labels come back in their stored type."""
    with tifffile.TiffFile(path) as file:
        pixels = _pixels(file)
        array = file.asarray(maxworkers=1)
    shape = tuple(int(pixels.attrib[f"Size{axis}"]) for axis in "CZYX")
    z, y, x = (float(pixels.attrib[f"PhysicalSize{axis}"]) for axis in "ZYX")
    has_channels = shape[0] > 1 or pixels.find("{*}Channel[@Name]") is not None
    return array.reshape(shape if has_channels else shape[1:]), (z, y, x)


def read_channels(path: str | Path) -> tuple[dict[str, Array], Voxel]:
    """A file that `write_stack` was given channel names for, as a z, y, x array a name."""
    with tifffile.TiffFile(path) as file:
        names = [channel.attrib["Name"] for channel in _pixels(file).iterfind("{*}Channel")]
    array, voxel = read_stack(path)
    return dict(zip(names, array, strict=True)), voxel


def _pixels(file: tifffile.TiffFile) -> ElementTree.Element:
    return ElementTree.fromstring(file.ome_metadata or "").findall("{*}Image/{*}Pixels")[0]
