"""Opening an image file of any supported format, with one clear message when that fails."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.formats.scene import Scene, truncated

FORMATS = {
    **dict.fromkeys((".tif", ".tiff", ".btf", ".tf2", ".tf8", ".lsm", ".stk"), "tiff"),
    ".nd2": "nikon",
    ".czi": "zeiss",
    ".lif": "leica",
    ".zarr": "ome_zarr",
}

# These libraries log their complaints about a file; the user gets our one message instead.
for _library in ("tifffile", "czifile", "liffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class FileError(InputError):
    """An InputError whose message already names its file."""


def format_of(path: Path) -> str | None:
    if path.is_dir():
        is_store = any((path / name).exists() for name in ("zarr.json", ".zgroup", ".zarray"))
        return "ome_zarr" if is_store or path.suffix.casefold() == ".zarr" else None
    return FORMATS.get(path.suffix.casefold())


def stem(path: Path) -> str:
    """The name without its format's ending: `.ome.tif` and `.ome.zarr` drop whole."""
    if not format_of(path):
        return path.name
    return re.sub(rf"(\.ome)?({'|'.join(map(re.escape, FORMATS))})$", "", path.name, flags=re.IGNORECASE)


@contextmanager
def open_scenes(path: Path, axes: str | None = None) -> Iterator[list[Scene]]:
    """The file's scenes, which can be read until the block ends. `axes` renames a TIFF's stored axes."""
    check_present(path)
    name = format_of(path)
    if name is None:
        raise FileError(
            f"{path}: cytoloom does not read this kind of file. It reads TIFF, LSM, ND2, CZI, LIF and "
            "OME-Zarr; Fiji converts most others to OME-TIFF."
        )
    reader = import_module(f"cytoloom.io.formats.{name}")
    with (
        blamed_on(path),
        reader.open_scenes(path, axes) if name == "tiff" else reader.open_scenes(path) as scenes,
    ):
        if not scenes:
            raise truncated("it holds no image")
        yield scenes


def check_present(path: Path) -> None:
    if not path.exists():
        raise FileError(f"{path}: there is no such file or folder. Check the path.")
    if not path.is_dir() and not path.stat().st_size:
        raise FileError(f"{path}: the file is empty. Copy or export it again.")


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Name the file in any failure: each library has its own many ways to fail on a damaged one."""
    try:
        yield
    except FileError, ImportError:
        raise
    except InputError as error:
        raise FileError(f"{path}: {error}") from error
    except PermissionError as error:
        raise FileError(f"{path}: you may not read this file. Change its permissions.") from error
    except MemoryError as error:
        raise FileError(f"{path}: one time point does not fit in memory. Use a larger machine.") from error
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:150]
        raise FileError(f"{path}: {truncated(f'it cannot be read as {path.suffix} ({cause})')}") from error
