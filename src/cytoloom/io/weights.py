"""Trained models as safetensors files, which hold numbers and text but no code, and training checkpoints."""

from pathlib import Path
from pickle import UnpicklingError
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from cytoloom.errors import InputError
from cytoloom.locations import bundled

if TYPE_CHECKING:
    from cytoloom.segmentation.unet.model import Model

FORMAT_VERSION = 1
_REMEDY = "Give a file written by `cytoloom train`, or leave segment.weights empty."


def shipped_weights() -> Path:
    return bundled("resources") / "weights" / "biofilm.safetensors"


def check_weights(path: Path) -> dict[str, str]:
    """The file's description of itself, if this release can use it. Quick: it reads only the header."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: cannot be read as weights ({error}). {_REMEDY}") from error
    if "cytoloom_format" not in metadata:
        raise InputError(f"{path}: is not a cytoloom model. {_REMEDY}")
    if int(metadata["cytoloom_format"]) > FORMAT_VERSION:
        raise InputError(f"{path}: was trained with a newer cytoloom. Upgrade cytoloom to use it.")
    return metadata


def read_model(path: Path | None = None) -> Model:
    """The model in a file, or the shipped one."""
    from safetensors.torch import load_file

    from cytoloom.segmentation.unet.model import Model

    path = path or shipped_weights()
    check_weights(path)
    model = Model()
    model.load_state_dict(load_file(path))
    return model


def write_model(path: Path, model: Model, recipe: str) -> None:
    from safetensors.torch import save

    # Half precision halves the file, and is finer than the bfloat16 that the network runs in.
    tensors = {
        name: (tensor.half() if name.startswith("network") else tensor).cpu().contiguous()
        for name, tensor in model.state_dict().items()
    }
    partial = _partial(path)
    partial.write_bytes(save(tensors, {"cytoloom_format": str(FORMAT_VERSION), "recipe": recipe}))
    partial.replace(path)


def read_checkpoint(path: Path, identity: str) -> dict[str, Any]:
    """A trainer's state, if it was saved by the training that `identity` describes."""
    import torch

    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, UnpicklingError) as error:
        raise InputError(f"{path}: is not a whole checkpoint. Delete it to start again.") from error
    if saved["identity"] != identity:
        raise InputError(f"{path}: is from a training with other options. Delete it, or give another --out.")
    return saved["state"]


def write_checkpoint(path: Path, identity: str, state: dict[str, Any]) -> None:
    import torch

    torch.save({"identity": identity, "state": state}, partial := _partial(path))
    partial.replace(path)


def _partial(path: Path) -> Path:
    """Where to write first, so that an interrupted write leaves the old file whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.partial")
