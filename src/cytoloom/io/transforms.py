"""transforms.json: the map between each pair of consecutive frames."""

import json
from collections.abc import Sequence
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.registration.transform import Transform

FORMAT = 1


def write_transforms(path: str | Path, transforms: Sequence[Transform]) -> None:
    """Entry i of "transforms" maps z, y, x in micrometres from frame i to frame i + 1."""
    stored = {"format": FORMAT, "axes": "zyx", "unit": "um", "transforms": [t.to_dict() for t in transforms]}
    Path(path).write_text(json.dumps(stored) + "\n", encoding="utf-8")


def read_transforms(path: str | Path) -> list[Transform]:
    stored = json.loads(Path(path).read_bytes())
    if stored["format"] > FORMAT:
        raise InputError(f"{path} was written by a newer cytoloom. Upgrade cytoloom to read it.")
    return [Transform.from_dict(entry) for entry in stored["transforms"]]
