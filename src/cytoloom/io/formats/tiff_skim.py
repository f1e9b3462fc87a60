"""Describing a TIFF of very many planes from its first page, since listing the others takes seconds."""

import math
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from tifffile import TiffFile

from cytoloom.io.formats.scene import Scene
from cytoloom.io.formats.tiff_metadata import imagej_facts, ome_facts

_MANY_PLANES = 20_000
_UNCHECKED = "Only the header of this long file was read. A run also checks that every plane is there."


def skim(path: Path) -> list[Scene] | None:
    """Scenes that cannot be read, or None for a file that is quick to open in full, or needs it."""
    with TiffFile(path) as file:
        if not file.pages or (first := file.pages.first).samplesperpixel > 1 or first.dtype is None:
            return None
        if file.is_ome and "Modulo" not in (xml := file.ome_metadata or "") and "FileName" not in xml:
            root = ElementTree.fromstring(xml)
            scenes = [
                Scene(
                    {axis: int(pixels.attrib[f"Size{axis}"]) for axis in "TCZYX"},
                    first.dtype,
                    None,
                    **ome_facts(root, image),
                )
                for image in root.iterfind("{*}Image")
                for pixels in image.iterfind("{*}Pixels")
            ]
        elif (header := file.imagej_metadata) and not file.is_ome and first.compression != 1:
            t, c, z = (header.get(key, 1) for key in ("frames", "channels", "slices"))
            sizes = {"T": t, "C": c, "Z": z, "Y": first.imagelength, "X": first.imagewidth}
            scenes = [Scene(sizes, first.dtype, None, **imagej_facts(header, first))]
        else:
            return None
    planes = [math.prod(scene.shape[:3]) for scene in scenes]
    # A scene of one plane may be a thumbnail.
    if sum(planes) < _MANY_PLANES or min(planes) == 1:
        return None
    return [replace(scene, flags=(_UNCHECKED,)) for scene in scenes]
