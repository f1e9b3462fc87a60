"""What the adapt step keeps: a microscope's look, and the labelled stacks that were rendered in it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from cytoloom.adaptation.drafts import Physics
from cytoloom.adaptation.look import Look
from cytoloom.adaptation.networks import Generator
from cytoloom.adaptation.noise import Noise
from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.io.stacks import read_stack, write_stack
from cytoloom.simulation.optics import PsfShape
from cytoloom.training.scenes import Scene

_KEY = "cytoloom_look_1"
_CELLS = "cells.safetensors"


def write_look(path: str | Path, look: Look) -> None:
    facts = {field.name: getattr(look, field.name) for field in fields(look) if field.name != "generator"}
    tensors = {name: tensor.cpu().contiguous() for name, tensor in look.generator.state_dict().items()}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(save(tensors, {_KEY: json.dumps(facts, default=asdict)}))


def read_look(path: str | Path) -> Look:
    try:
        with safe_open(path, "pt") as file:
            facts = json.loads((file.metadata() or {})[_KEY])
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path}: is not a look. Give the look.safetensors that a run wrote.") from error
    generator = Generator()
    generator.load_state_dict(load_file(path))
    facts["physics"] = Physics(**facts["physics"] | {"psf": PsfShape(**facts["physics"]["psf"])})
    facts["noise"] = [Noise(*values) for values in facts["noise"]]
    return Look(generator=generator, **facts)


def write_scenes(folder: str | Path, scenes: Iterable[Scene], step: float) -> None:
    """images/ and labels/ hold a stack a scene. One more file has every cell's axis and radius, in voxels."""
    cells: dict[str, Array] = {}
    for index, scene in enumerate(scenes):
        image, labels = _stacks(folder, index)
        write_stack(image, scene.image.numpy().astype(np.uint16), (step, step, step))
        write_stack(labels, scene.rows, (step, step, step))
        cells |= {f"axes {index}": scene.axes, f"radii {index}": scene.radii}
    Path(folder, _CELLS).write_bytes(save({k: torch.tensor(v).contiguous() for k, v in cells.items()}))


def read_scenes(folder: str | Path) -> Iterator[Scene]:
    cells = load_file(Path(folder, _CELLS))
    for index in range(len(cells) // 2):
        image, rows = (read_stack(path)[0] for path in _stacks(folder, index))
        axes, radii = (cells[f"{name} {index}"].numpy() for name in ("axes", "radii"))
        yield Scene(torch.from_numpy(image.astype(np.float32)), rows.astype(np.int32), axes, radii)


def _stacks(folder: str | Path, index: int) -> list[Path]:
    return [Path(folder, kind, f"t{index:04}.ome.tif") for kind in ("images", "labels")]
