"""TIFF in its dialects: ImageJ, OME, Zeiss LSM, BigTIFF and plain pages."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from tifffile import TiffFile, TiffPageSeries

from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.io.formats.scene import Scene, Sizes, plane_numbers, positions, truncated
from cytoloom.io.formats.tiff_metadata import series_facts

_UNNAMED = "IQ"


@contextmanager
def open_scenes(path: Path, axes: str | None = None) -> Iterator[list[Scene]]:
    """`axes` names the stored axes that are longer than 1, in place of the file's own names."""
    with TiffFile(path) as file:
        kept = _without_thumbnails(file)
        scenes = []
        for series, facts in zip(kept, series_facts(file, kept), strict=True):
            sizes = _sizes(series, axes)
            fetch = partial(_fetch, series, sizes)
            others = _other_files(series, path)
            scenes += [
                Scene(sizes, series.dtype, fetch, position, other_files=others, **facts)
                for position in positions(sizes)
            ]
            _check_complete(file, series)
        yield scenes


def _without_thumbnails(file: TiffFile) -> list[TiffPageSeries]:
    if not file.pages or not file.series:
        raise truncated("it holds no complete image")
    first, *rest = sorted(file.series, key=lambda series: bool(series.keyframe.is_reduced))
    if first.kind == "lsm":
        return [first]
    is_plane = first.size == math.prod(first.shape[-2:])
    if first.kind == "shaped" and is_plane and all(series.shape == first.shape for series in rest):
        # A stack written one plane at a time.
        return list(file.series(kind="generic"))
    every = [first, *rest]
    largest = max(series.keyframe.size for series in every)
    has_stacks = any(series.size > series.keyframe.size for series in every)

    def is_thumbnail(series: TiffPageSeries) -> bool:
        small_picture = has_stacks and series.size == series.keyframe.size < largest
        named = (series.name or "").casefold().removesuffix(" image") in ("thumbnail", "label", "macro")
        return bool(series.keyframe.is_reduced) or small_picture or (named and series.size < first.size)

    return [series for series in every if not is_thumbnail(series)] or [first]


def _sizes(series: TiffPageSeries, axes: str | None) -> Sizes:
    stored = [pair for pair in zip(series.axes, series.shape, strict=True) if pair[1] != 1 or pair[0] in "YX"]
    names, shape = "".join(axis for axis, _ in stored), [size for _, size in stored]
    if axes is None:
        axes = names if "Z" in names else names.translate(str.maketrans(_UNNAMED, "ZZ"))
        axes = axes if "C" in axes else axes.replace("E", "C")
        if len(set(axes)) < len(axes) or set(axes) & set(_UNNAMED):
            raise InputError(
                f"it does not say which of its axes ({' x '.join(map(str, shape))}) are time, channel and z. "
                f"Name them in that order, as in --set prepare.axes={'TCZYX' if len(shape) > 4 else 'TZYX'}."
            )
    elif len(axes) != len(shape):
        raise InputError(
            f"it has {len(shape)} axes ({' x '.join(map(str, shape))}), but prepare.axes names {len(axes)}. "
            "Give one letter for each axis that is longer than 1."
        )
    return dict(zip(axes, shape, strict=True))


def _other_files(series: TiffPageSeries, path: Path) -> tuple[Path, ...]:
    files = (
        {page.parent for page in series if page is not None}
        if series.is_multifile
        else {series.keyframe.parent}
    )
    return tuple(sorted({Path(file.filehandle.path) for file in files} - {path.resolve()}))


def _check_complete(file: TiffFile, series: TiffPageSeries) -> None:
    """tifffile fills in or leaves out what is missing, which would pass for a smaller experiment."""
    handle = series.keyframe.parent.filehandle
    if series.dataoffset is not None:
        if series.dataoffset + series.nbytes > handle.size:
            raise truncated(f"its header promises {series.nbytes:,} bytes, and it has {handle.size:,}")
    elif any(page is None for page in series):
        raise truncated("some of its planes, or of the files that hold them, are missing")
    else:
        first = series.keyframe
        if len(first.dataoffsets) < math.prod(first.chunked):
            raise truncated("its header promises larger planes than it holds")
        for page in filter(None, series):
            # LSM states the size that a compressed strip would have uncompressed.
            counts = [1] if series.kind == "lsm" and first.compression != 1 else page.databytecounts
            if not page.dataoffsets or page.dataoffsets[-1] + counts[-1] > page.parent.filehandle.size:
                raise truncated("it ends in the middle of a plane")
            if first.compression == 1 and 8 * sum(counts) < first.size * first.bitspersample:
                raise truncated("its header promises larger planes than it holds")
    if series.kind not in ("generic", "uniform"):
        return
    handle.seek(file.pages.next_page_offset or 0)
    if handle.read(file.tiff.offsetsize) != bytes(file.tiff.offsetsize):
        raise truncated("its last planes are missing")
    promised = (file.imagej_metadata or {}).get("images", 0)
    if promised > len(file.pages):
        raise truncated(f"its header promises {promised:,} planes, and it has {len(file.pages):,}")
    if file.is_ome:
        raise InputError(
            "its OME header does not describe the planes that it holds, or is kept in another file. "
            "Give the first file of the set, or save it again from Fiji as one OME-TIFF."
        )


def _fetch(series: TiffPageSeries, sizes: Sizes, where: Sizes) -> Array:
    page_size = series.keyframe.size
    outer = dict(sizes)
    while outer and series.size < page_size * math.prod(outer.values()):
        outer.popitem()
    numbers = plane_numbers(outer, where)
    if series.dataoffset is None:
        pages = series.asarray(key=numbers)
    else:
        pages = _read_contiguous(series, series.dataoffset, numbers)
    inner = {axis: size for axis, size in sizes.items() if axis not in outer}
    return pages.reshape(-1, *inner.values())[:, *(where.get(axis, slice(None)) for axis in inner)]


def _read_contiguous(series: TiffPageSeries, offset: int, numbers: list[int]) -> Array:
    """ImageJ files over 4 GB list only their first page, so pages are found by arithmetic."""
    first = series.keyframe
    pages = np.empty((len(numbers), first.size), series.dtype)
    starts = [0, *(np.flatnonzero(np.diff(numbers) != 1) + 1), len(numbers)]
    was_closed = first.parent.filehandle.closed
    first.parent.filehandle.open()
    for start, stop in pairwise(starts):
        run = pages[start:stop].reshape(-1)
        at = offset + numbers[start] * first.nbytes
        first.parent.filehandle.read_array(first.parent.byteorder + series.dtype.char, run.size, at, out=run)
    if was_closed:
        first.parent.filehandle.close()
    return pages
