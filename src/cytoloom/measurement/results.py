"""What the measure step returns."""

from dataclasses import dataclass

import pandas as pd

from cytoloom.reconstruction.models import Models


@dataclass(frozen=True)
class Measurements:
    """One frame: a row a label, the frame's own row, and for tissue a row a wall."""

    cells: pd.DataFrame
    frame: dict[str, float]
    walls: pd.DataFrame | None
    models: Models
    estimates: dict[str, object]
    flags: list[str]


@dataclass(frozen=True)
class Tables:
    """One sample's tables. `gaps` estimates the cells that a track skips; only tissue has `walls`."""

    cells: pd.DataFrame
    frames: pd.DataFrame
    tracks: pd.DataFrame
    gaps: pd.DataFrame
    walls: pd.DataFrame | None
    flags: list[str]
