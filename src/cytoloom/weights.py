"""Trained models as safetensors files, which hold numbers and text but no code.

This lies below the steps, and not in `io`, so that a step can load its own model.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError, safe_open

from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.locations import bundled

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 1


@dataclass(frozen=True)
class WeightsFormat:
    """One kind of model. Its files state their version under `key`, which also tells the kinds apart."""

    name: str
    key: str
    noun: str
    remedy: str

    @property
    def shipped(self) -> Path:
        return _shipped(self.name)

    def check(self, path: Path) -> dict[str, str]:
        """The file's description of itself, if this release can use it. Quick: it reads only the header."""
        try:
            with safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
        except (OSError, SafetensorError) as error:
            raise InputError(f"{path}: cannot be read as weights ({error}). {self.remedy}") from error
        if self.key not in metadata:
            raise InputError(f"{path}: is not a {self.noun}. {self.remedy}")
        if int(metadata[self.key]) > FORMAT_VERSION:
            raise InputError(f"{path}: was trained with a newer cytoloom. Upgrade cytoloom to use it.")
        return metadata

    def read(self, path: Path | None = None) -> dict[str, Tensor]:
        """The tensors in a file, or the shipped ones."""
        from safetensors.torch import load_file

        path = path or self.shipped
        self.check(path)
        return load_file(path)

    def write(self, path: Path, tensors: Mapping[str, Tensor], recipe: str) -> None:
        from safetensors.torch import save

        stored = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        with replacing(path) as partial:
            partial.write_bytes(save(stored, {self.key: str(FORMAT_VERSION), "recipe": recipe}))


BIOFILM = WeightsFormat(
    "biofilm",
    "cytoloom_format",
    "cytoloom model",
    "Give a file written by `cytoloom train`, or leave segment.weights empty.",
)
MOSQUITO = WeightsFormat(
    "mosquito",
    "cytoloom_mosquito_format",
    "mosquito model",
    "Give a file written by `cytoloom train --kind mosquito`, or leave mosquito.weights empty.",
)


def shipped_arrays(name: str) -> dict[str, Array]:
    """A shipped model that needs no torch."""
    from safetensors.numpy import load_file

    return load_file(_shipped(name))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write first, so that an interrupted write leaves the old file whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    yield (partial := path.with_name(f".{path.name}.partial"))
    partial.replace(path)


def _shipped(name: str) -> Path:
    return bundled("resources") / "weights" / f"{name}.safetensors"
