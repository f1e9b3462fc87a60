"""One frame's models and measurements, as they are passed between jobs: NumPy archives with no pickles."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cytoloom.frames import Array
from cytoloom.reconstruction.models import Models

if TYPE_CHECKING:
    from cytoloom.measurement.results import Measurements


def write_models(path: str | Path, models: Models) -> None:
    _save(path, vars(models))


def read_models(path: str | Path) -> Models:
    """The models in a file of models or of measurements."""
    with np.load(path) as archive:
        return Models(*(archive[field.name] for field in fields(Models)))


def write_measurements(path: str | Path, measured: Measurements) -> None:
    arrays: dict[str, Array] = dict(vars(measured.models))
    notes: dict[str, Any] = {
        "frame": measured.frame,
        "estimates": measured.estimates,
        "flags": measured.flags,
    }
    for name, table in (("cells", measured.cells), ("walls", measured.walls)):
        if table is not None:
            # Channel names may hold any character, so the columns are stored by number.
            notes[name] = list(table)
            for number, column in enumerate(table):
                values = table[column].to_numpy()
                arrays[f"{name}_{number}"] = values.astype(str) if values.dtype == object else values
    _save(path, arrays | {"notes": np.array(json.dumps(notes))})


def read_measurements(path: str | Path) -> Measurements:
    import pandas as pd

    from cytoloom.measurement.results import Measurements

    with np.load(path) as archive:
        notes = json.loads(archive["notes"].item())
        tables = {
            name: pd.DataFrame(
                {column: archive[f"{name}_{number}"] for number, column in enumerate(notes[name])}
            )
            for name in ("cells", "walls")
            if name in notes
        }
    return Measurements(
        tables["cells"],
        notes["frame"],
        tables.get("walls"),
        read_models(path),
        notes["estimates"],
        notes["flags"],
    )


@dataclass(frozen=True)
class StoredMeasurements(Mapping[int, "Measurements"]):
    """The measurements of each frame number, read only when they are asked for."""

    paths: Mapping[int, Path]

    def __getitem__(self, frame: int) -> Measurements:
        return read_measurements(self.paths[frame])

    def __iter__(self) -> Iterator[int]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


def _save(path: str | Path, arrays: dict[str, Array]) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
