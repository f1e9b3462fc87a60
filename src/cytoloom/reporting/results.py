"""What the report is made from, and what a sample's preview hands on to the page."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd
from pydantic import BaseModel

from cytoloom.frames import Array, LabelFrame

if TYPE_CHECKING:
    from cytoloom.registration.transform import Transform

type Stage = Literal["raw", "deconvolved", "evidence", "unrefined"]


@dataclass(frozen=True)
class SampleResults:
    """One sample's results. `labels` may load lazily, and `frames` has a row for each of them.

    `stage` gives an intermediate image by position in `labels`, or None if its step did not run.
    `estimates` and `flags` are keyed by frame number, or by None for the whole sample.
    """

    name: str
    kind: str
    cells: pd.DataFrame
    frames: pd.DataFrame
    tracks: pd.DataFrame
    labels: Sequence[LabelFrame]
    stage: Callable[[Stage, int], Array | None]
    transforms: Sequence[Transform] = ()
    estimates: Mapping[int | None, Mapping[str, Any]] = field(default_factory=dict)
    flags: Mapping[int | None, Sequence[str]] = field(default_factory=dict)
    corrected: Collection[int] = ()

    def number(self, position: int) -> int:
        return int(self.frames["frame"].iloc[position])

    def cells_at(self, position: int) -> pd.DataFrame:
        return self.cells[self.cells["frame"] == self.number(position)].sort_values("label")

    def top_is_first(self, position: int) -> bool:
        """Whether the specimen's free surface faces low z."""
        if "normal_z" in self.cells:
            return bool(self.cells_at(position)["normal_z"].sum() <= 0)
        return bool(self.frames["substrate_normal_z"].iloc[position] < 0)

    def image(self, position: int) -> Array | None:
        """The sharpest image of a frame."""
        deconvolved = self.stage("deconvolved", position)
        return self.stage("raw", position) if deconvolved is None else deconvolved


@dataclass(frozen=True)
class RunRecord:
    """The steps that ran, the whole config, the software, and why any samples were dropped.

    `units` gives the unit of a setting by its `--set` key.
    """

    kind: str
    steps: Sequence[str]
    settings: Mapping[str, Any]
    versions: Mapping[str, str]
    failed: Sequence[str] = ()
    units: Mapping[str, str] = field(default_factory=dict)


class Picture(BaseModel):
    uri: str
    width: int
    caption: str


class Remark(BaseModel):
    """Something to distrust. `where` names its frames, and is empty for the whole sample."""

    text: str
    where: str = ""


class Estimate(BaseModel):
    """An automatic choice: its value in a typical frame, as typed after `--set`, and its range."""

    key: str
    value: str
    span: str = ""


class Summary(BaseModel):
    """`cells` and `quantiles` (5, 25, 50, 75 and 95%) describe the last frame that has cells."""

    frames: int
    minutes: float | None
    cells: int
    divisions: int
    quantiles: dict[str, list[float]]
    corrected: str
    single_plane: bool = False


class Part(BaseModel):
    """One sample's part of the page. `left_out` names the pictures that did not fit."""

    format: Literal[1] = 1
    name: str
    remarks: list[Remark]
    pictures: dict[str, Picture] = {}
    left_out: list[str] = []


class Preview(Part):
    """The part of a sample of stacks. `viewer` is the data that the page's script draws."""

    summary: Summary
    estimates: list[Estimate]
    viewer: dict[str, Any] = {}
