"""The state of an unfinished training."""

from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from cytoloom.errors import InputError
from cytoloom.weights import replacing


def read_checkpoint(path: Path, identity: str) -> dict[str, Any]:
    """A trainer's state, if it was saved by the training that `identity` describes."""
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, UnpicklingError) as error:
        raise InputError(f"{path}: is not a whole checkpoint. Delete it to start again.") from error
    if saved["identity"] != identity:
        raise InputError(f"{path}: is from a training with other options. Delete it, or give another --out.")
    return saved["state"]


def write_checkpoint(path: Path, identity: str, state: dict[str, Any]) -> None:
    with replacing(path) as partial:
        torch.save({"identity": identity, "state": state}, partial)
