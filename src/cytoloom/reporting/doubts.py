"""What to distrust in a sample: the steps' own flags, and what its tables and images betray."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import ndimage

from cytoloom.frames import Array
from cytoloom.reporting.measures import whole_cells
from cytoloom.reporting.results import Remark, SampleResults
from cytoloom.reporting.wording import frame_ranges

_LOW_SIGNAL = 1.5  # contrast over a pixel's noise
_LOW_CONFIDENCE = 0.5
_NOTABLE_SHARE = 0.1
_MOSTLY = 0.5
_COUNT_FALL = 0.25
_FEW_CELLS = 3
_MOST_REMARKS = 30
_NUMBERS = re.compile(r"\d+(?:[.,]\d+)*")
_MICROMETRES = re.compile(r"(?<=\d) um\b")

type Flag = tuple[int | None, str]


def remarks(results: SampleResults, positions: list[int]) -> list[Remark]:
    """One remark for sentences that differ only in their numbers. Images are judged at `positions`."""
    flags = [(frame, text) for frame, texts in results.flags.items() for text in texts]
    flags += [*_counts(results), *_signal(results, positions), *_cells(results), *_tracks(results)]
    groups: dict[str, list[Flag]] = defaultdict(list)
    for frame, text in flags:
        groups[_NUMBERS.sub("", text)].append((frame, text))
    merged = [_merge(group, len(results.labels)) for group in groups.values()]
    if len(merged) > _MOST_REMARKS:
        merged[_MOST_REMARKS:] = [
            Remark(text=f"{len(merged) - _MOST_REMARKS} more kinds of flag: see logs/.")
        ]
    return merged


def signal_to_noise(image: Array, labels: Array, walls: bool) -> float:
    """In the fullest plane: how far cells, or their walls, stand out from the rest, in units of noise."""
    z = np.count_nonzero(labels[:, ::4, ::4], axis=(1, 2)).argmax()
    plane, cells = image[z].astype(np.float32), labels[z]
    stained = ndimage.maximum_filter(cells, 2) != ndimage.minimum_filter(cells, 2) if walls else cells > 0
    rest = ~stained & (plane != 0) & ((cells > 0) == walls)
    steps = np.diff(plane, axis=1)[rest[:, 1:] & rest[:, :-1]]
    # For Gaussian noise, the median difference between neighbours is 0.954 standard deviations.
    noise = np.median(np.abs(steps)) / 0.954 if steps.size and stained.any() else 0
    return float((plane[stained].mean() - np.median(plane[rest])) / noise) if noise else np.inf


def _merge(group: list[Flag], frame_count: int) -> Remark:
    frames = {frame for frame, _ in group if frame is not None}
    first, text = group[0]
    where = "every frame" if len(frames) == frame_count else frame_ranges(frames)
    if others := {other for _, other in group} - {text}:
        if first is None or len(frames) < len(group):
            shown = [other for _, other in group if other in others][:4]
            more = f" ({len(others) - len(shown)} more like these.)" if len(others) > len(shown) else ""
            text = " ".join([text, *dict.fromkeys(shown)]) + more
        else:
            where += f"; figures for frame {first}"
    return Remark(text=_MICROMETRES.sub(" µm", text), where=where if frame_count > 1 else "")


def _counts(results: SampleResults) -> Iterator[Flag]:
    if results.cells.empty:
        yield None, "No cells were found. Check the channel, the voxel size and the kind against the images."
        return
    counts = (
        results.cells["frame"].value_counts().reindex(results.frames["frame"], fill_value=0).astype("int64")
    )
    for frame, found, before in zip(counts.index, counts, counts.shift(), strict=True):
        if not found:
            yield frame, "No cells were found."
        elif before - found > max(_COUNT_FALL * before, _FEW_CELLS):
            yield (
                frame,
                f"The count falls from {before:.0f} to {found} cells: look for bleaching or lost focus.",
            )
    if len(counts) > 1 and results.frames["time_min"].isna().all():
        yield (
            None,
            "The frames have no times, so rates are empty. Give the minutes between them with --interval.",
        )


def _signal(results: SampleResults, positions: list[int]) -> Iterator[Flag]:
    for position in positions:
        if (raw := results.stage("raw", position)) is None:
            return
        ratio = signal_to_noise(raw, results.labels[position].labels, results.kind == "tissue")
        if ratio < _LOW_SIGNAL:
            text = f"Low signal: the contrast is only {ratio:.1f} times the noise, so outlines are uncertain."
            yield results.number(position), text


def _cells(results: SampleResults) -> Iterator[Flag]:
    cells = results.cells
    if "confidence" in cells:
        for frame, share in _shares(cells["confidence"] < _LOW_CONFIDENCE, cells["frame"], _NOTABLE_SHARE):
            yield frame, f"Doubtful cells: {share:.0%} have a confidence under {_LOW_CONFIDENCE}."
    if "at_edge" in cells:
        for frame, share in _shares(cells["at_edge"], cells["frame"], _MOSTLY):
            yield frame, f"The field's edge cuts {share:.0%} of the cells. Sizes describe only the others."


def _tracks(results: SampleResults) -> Iterator[Flag]:
    """Cells that come from nowhere, or vanish, away from the edges where they could enter or leave."""
    if len(results.labels) < 2:
        return
    cells, inside = results.cells, whole_cells(results.cells)
    frames = cells.groupby("track")["frame"]
    later = inside[inside["frame"] > results.number(0)]
    appears = (later["frame"] == later["track"].map(frames.min())) & later["parent_track"].isna()
    for frame, share in _shares(appears, later["frame"], _NOTABLE_SHARE):
        yield frame, f"Broken tracks: {share:.0%} of the cells have no link to an earlier frame."
    earlier = inside[inside["frame"] < results.number(-1)]
    divides = earlier["track"].isin(cells["parent_track"].dropna())
    vanishes = (earlier["frame"] == earlier["track"].map(frames.max())) & ~divides
    for frame, share in _shares(vanishes, earlier["frame"], _NOTABLE_SHARE):
        yield frame, f"Broken tracks: {share:.0%} of the cells have no link to a later frame."


def _shares(marked: pd.Series, frame: pd.Series, least: float) -> list[tuple[int, float]]:
    """The frames where at least that share of the cells is marked, the worst first."""
    by_frame = marked.astype("float64").fillna(0).groupby(frame)
    shares = by_frame.mean()[by_frame.sum() >= _FEW_CELLS]
    shares = shares[shares >= least].sort_values(ascending=False, kind="stable")
    return list(zip(shares.index.tolist(), shares.tolist(), strict=True))
