"""The track step: links, divisions, gaps and repair, over a window of three frames."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from cytoloom.checks import check_labels
from cytoloom.errors import InputError
from cytoloom.frames import Array, LabelFrame
from cytoloom.registration.transform import Transform
from cytoloom.section import method_names
from cytoloom.tracking.gaps import bridge_gaps
from cytoloom.tracking.lineage import Tracks, lineage_graph
from cytoloom.tracking.links import Links
from cytoloom.tracking.passage import passage
from cytoloom.tracking.repair import repair
from cytoloom.tracking.settings import TrackSettings

METHODS = {name: f"cytoloom.tracking.methods.{name}" for name in method_names(TrackSettings)}
_NO_PAIRS = np.zeros((0, 2), np.int64)


@dataclass(frozen=True)
class Tracked:
    """One finished frame: its labels, `mended` or as given, and its rows of the lineage table."""

    index: int
    frame: LabelFrame
    mended: bool
    table: pd.DataFrame
    estimates: dict[str, float]
    flags: list[str]


def track(
    frames: Sequence[LabelFrame],
    transforms: Sequence[Transform] | None = None,
    settings: TrackSettings | None = None,
    *,
    parents: Mapping[int, Array] | None = None,
) -> nx.DiGraph:
    """The lineage of the cells as they are labelled: a graph of (frame, label) nodes.

    `transforms` come from `register`; the rod method finds the drift itself without them. `parents[t]` holds
    rows of (label in frame t, its parent in frame t - 1) that are known. To mend labels too, use `follow`.

    >>> cells = LabelFrame(np.ones((4, 4, 12), int), (0.2, 0.2, 0.2))
    >>> list(track([cells, cells]).edges)
    [((0, 1), (1, 1))]
    """
    steps = follow(frames, transforms, settings, parents=parents, final=range(len(frames)))
    tables = [step.table for step in steps]
    return lineage_graph(pd.concat(tables)) if tables else nx.DiGraph()


def follow(
    frames: Sequence[LabelFrame],
    transforms: Sequence[Transform] | None = None,
    settings: TrackSettings | None = None,
    *,
    parents: Mapping[int, Array] | None = None,
    final: Collection[int] = (),
    first_number: int = 0,
) -> Iterator[Tracked]:
    """Track and mend a series of any length, reading each frame once.

    Frames listed in `final` are never mended. Messages count frames from `first_number`.
    """
    settings = settings or TrackSettings()
    if not frames:
        return
    if transforms is not None and len(transforms) != len(frames) - 1:
        raise InputError(f"{len(frames)} frames need {len(frames) - 1} transforms, not {len(transforms)}")
    linker = _Linker(transforms, settings, parents or {}, first_number)
    tracks = Tracks()
    frame = frames[0]
    two_before, before, cells = None, None, linker.describe(frame)
    links, arrival, last_arrival = Links(_NO_PAIRS), None, None
    for index in range(len(frames)):
        mended = None
        if more := index + 1 < len(frames):
            next_frame = frames[index + 1]
            after = linker.describe(next_frame)
            onward = linker.link(index + 1, cells, after)
            if arrival and settings.repair and index not in final:
                departure = passage(cells.moments, after.moments, onward.pairs)
                mended = repair(frame, arrival, departure, linker.fixed_labels(index))
            if mended:
                frame, cells = mended, linker.describe(mended)
                links, onward = linker.link(index, before, cells), linker.link(index + 1, cells, after)
                arrival = arrival and passage(arrival.source, cells.moments, links.pairs)
        bridges = _NO_PAIRS
        if last_arrival and arrival and settings.close_gaps:
            blank = len(arrival.source.label) == 0
            bridges = linker.leap(two_before, cells) if blank else bridge_gaps(last_arrival, arrival)
        table = tracks.extend(cells.moments.label, links.pairs, bridges)
        flags = [
            f"Frames {first_number + index - 1} and {first_number + index}: {flag}" for flag in links.flags
        ]
        yield Tracked(index, frame, mended is not None, table, links.estimates, flags)
        if more:
            last_arrival, arrival = arrival, passage(cells.moments, after.moments, onward.pairs)
            frame, two_before, before, cells, links = next_frame, before, cells, after, onward


class _Linker:
    """The chosen method, held to the links that the user has fixed."""

    def __init__(
        self,
        transforms: Sequence[Transform] | None,
        settings: TrackSettings,
        parents: Mapping[int, Array],
        first_number: int,
    ) -> None:
        self._method = import_module(METHODS[settings.method])
        self._transforms, self._settings, self._first_number = transforms, settings, first_number
        self._fixed = {
            index: np.unique(np.reshape(rows, (-1, 2))[:, ::-1], axis=0).astype(np.int64)
            for index, rows in parents.items()
        }

    def describe(self, frame: LabelFrame) -> Any:
        check_labels(frame.labels, frame.voxel)
        return self._method.describe(frame)

    def fixed_labels(self, index: int) -> Array:
        return np.r_[self._fixed.get(index, _NO_PAIRS)[:, 1], self._fixed.get(index + 1, _NO_PAIRS)[:, 0]]

    def leap(self, before: Any, after: Any) -> Array:
        """The links over a blank frame, which gives no motion to follow. Doubtful ones are not made."""
        if not (len(before.moments.label) and len(after.moments.label)):
            return _NO_PAIRS
        links = self._method.link(
            before, after, None, _NO_PAIRS, self._settings.model_copy(update={"growth": None})
        )
        return _NO_PAIRS if links.flags else links.pairs

    def link(self, index: int, before: Any, after: Any) -> Links:
        """The links into frame `index`."""
        fixed = self._fixed.get(index, _NO_PAIRS)
        _check_fixed(self._first_number + index, fixed, before.moments.label, after.moments.label)
        transform = None if self._transforms is None else self._transforms[index - 1]
        if (transform and transform.failed) or not (len(before.moments.label) and len(after.moments.label)):
            return Links(fixed)
        links = self._method.link(before, after, transform, fixed, self._settings)
        return replace(links, pairs=np.r_[fixed, links.pairs[~np.isin(links.pairs[:, 1], fixed[:, 1])]])


def _check_fixed(index: int, fixed: Array, before: Array, after: Array) -> None:
    for frame, named, present in ((index - 1, fixed[:, 0], before), (index, fixed[:, 1], after)):
        if len(absent := np.setdiff1d(named, present)):
            raise InputError(
                f"The parents table for frame {index} names label {absent[0]}, which frame {frame} lacks. "
                "Give the labels that the table was made from, with --start labels."
            )
    labels, count = np.unique(fixed[:, 1], return_counts=True)
    if (count > 1).any():
        raise InputError(
            f"The parents table for frame {index} gives label {labels[count > 1][0]} two parents. Keep one."
        )
