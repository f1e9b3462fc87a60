"""The mosquito model as a safetensors file, which holds numbers and text but no code."""

from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError, safe_open

from cytoloom.errors import InputError
from cytoloom.locations import bundled

if TYPE_CHECKING:
    from cytoloom.counting.network import Model

FORMAT_VERSION = 1
_KEY = "cytoloom_mosquito_format"
_REMEDY = "Give a file written by `cytoloom train --kind mosquito`, or leave mosquito.weights empty."


def shipped_weights() -> Path:
    return bundled("resources") / "weights" / "mosquito.safetensors"


def check_weights(path: Path) -> dict[str, str]:
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: cannot be read as weights ({error}). {_REMEDY}") from error
    if _KEY not in metadata:
        raise InputError(f"{path}: is not a mosquito model. {_REMEDY}")
    if int(metadata[_KEY]) > FORMAT_VERSION:
        raise InputError(f"{path}: was trained with a newer cytoloom. Upgrade cytoloom to use it.")
    return metadata


def read_model(path: Path | None = None) -> Model:
    """The model in a file, or the shipped one."""
    from safetensors.torch import load_file

    from cytoloom.counting.network import Model

    path = path or shipped_weights()
    check_weights(path)
    model = Model()
    model.load_state_dict(load_file(path))
    return model


def write_model(path: Path, model: Model, recipe: str = "") -> None:
    from safetensors.torch import save

    tensors = {name: tensor.half().cpu().contiguous() for name, tensor in model.state_dict().items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(save(tensors, {_KEY: str(FORMAT_VERSION), "recipe": recipe}))
    partial.replace(path)
