"""What a pass over a video saw, as it is handed between jobs: a NumPy archive with no pickles."""

import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd

from cytoloom.counting.records import Watch


def write_watch(path: str | Path, watch: Watch) -> None:
    values = {field.name: getattr(watch, field.name) for field in fields(watch)}
    tables = {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}
    notes = json.dumps({name: value for name, value in values.items() if name not in tables})
    arrays = {name: table.to_records(index=False) for name, table in tables.items()}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("wb") as file:
        np.savez(file, allow_pickle=False, notes=np.array(notes), **arrays)


def read_watch(path: str | Path) -> Watch:
    with np.load(path) as archive:
        tables = {name: pd.DataFrame(archive[name]) for name in archive if name != "notes"}
        return Watch(**json.loads(archive["notes"].item()) | tables)
