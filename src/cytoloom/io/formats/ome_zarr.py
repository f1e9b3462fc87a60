"""OME-Zarr 0.1 to 0.5: an image, a series of them, or a plate. Only the finest level is read."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.io.formats import units
from cytoloom.io.formats.scene import Scene, Sizes, positions

_AXIS_OF_TYPE = {"time": "T", "channel": "C"}


@contextmanager
def open_scenes(path: Path) -> Iterator[list[Scene]]:
    root = zarr.open(zarr.storage.LocalStore(path, read_only=True), mode="r")
    scenes = [scene for group in _images(root) for scene in _scenes(group)]
    if not scenes:
        raise InputError("it is a Zarr store with no OME `multiscales` image. Export it as OME-Zarr or TIFF.")
    yield scenes


def _attributes(group: Any) -> dict[str, Any]:
    attributes = dict(group.attrs)
    return attributes.get("ome", attributes)


def _images(group: Any) -> Iterator[zarr.Group]:
    if not isinstance(group, zarr.Group):
        return
    if "multiscales" in _attributes(group):
        yield group
        return
    for name in sorted(group.group_keys(), key=lambda name: (len(name), name)):
        if name not in ("labels", "OME"):
            yield from _images(group[name])


def _scenes(group: zarr.Group) -> list[Scene]:
    attributes = _attributes(group)
    pyramid = attributes["multiscales"][0]
    finest = pyramid["datasets"][0]
    array: Any = group[finest["path"]]
    # Before 0.4 the axes were bare names, and before 0.3 always these five.
    axes = [axis if isinstance(axis, dict) else {"name": axis} for axis in pyramid.get("axes", "tczyx")]
    names = [_AXIS_OF_TYPE.get(axis.get("type", ""), axis["name"].upper()) for axis in axes]
    scale = np.ones(len(axes))
    for transform in (
        *finest.get("coordinateTransformations", ()),
        *pyramid.get("coordinateTransformations", ()),
    ):
        scale *= transform.get("scale", 1)
    steps = {name: (step, axis.get("unit")) for name, step, axis in zip(names, scale, axes, strict=True)}
    z, y, x = (units.micrometres(*steps.get(axis, (None, None))) for axis in "ZYX")
    sizes = dict(zip(names, array.shape, strict=True))
    return [
        Scene(
            sizes,
            array.dtype,
            partial(_fetch, array, names),
            position,
            name=group.path,
            voxel=(z, y, x),
            channels=[channel.get("label") for channel in attributes.get("omero", {}).get("channels", ())],
            interval=units.seconds(*steps.get("T", (None, None))),
        )
        for position in positions(sizes)
    ]


def _fetch(array: Any, names: list[str], where: Sizes) -> Array:
    """Writers leave out chunks that hold only the fill value, so a missing one may be empty or lost.

    It counts as lost if no stored voxel has that value: so in a camera's picture, but not in labels.
    """
    pixels, fill = _pixels(array, names, where), array.fill_value or 0
    empty = np.count_nonzero(pixels == fill)
    missing = _missing_chunks(array, names, where) if empty else {}
    if not missing or empty > sum(missing.values()):
        return pixels
    # With nothing of this time point stored, the first one shows what the pictures are like.
    if empty < pixels.size or fill not in _pixels(array, names, where | {"T": 0}):
        raise InputError(
            f"its chunk {array.path}/{next(iter(missing))} is missing. Copy the whole folder again. "
            "If that part really is empty, write the store with its empty chunks."
        )
    return pixels


def _pixels(array: Any, names: list[str], where: Sizes) -> Array:
    return array[tuple(where.get(name, slice(None)) for name in names)]


def _missing_chunks(array: Any, names: list[str], where: Sizes) -> dict[str, int]:
    """The name of each absent file, with how many of the voxels at `where` it would hold."""
    axes = [
        [(where[name] // side, 1)]
        if name in where
        else [(start // side, min(side, size - start)) for start in range(0, size, side)]
        for name, size, side in zip(names, array.shape, array.shards or array.chunks, strict=True)
    ]
    chunks = (zip(*parts, strict=True) for parts in itertools.product(*axes))
    voxels = {array.metadata.encode_chunk_key(place): math.prod(sides) for place, sides in chunks}
    return {key: count for key, count in voxels.items() if not (array.store.root / array.path / key).exists()}
