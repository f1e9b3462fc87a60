"""Tracks in the format of the Cell Tracking Challenge."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile

from cytoloom.frames import LabelFrame
from cytoloom.geometry.relabel import consecutive


def write_ctc(
    folder: str | Path, cells: pd.DataFrame, labels: Sequence[LabelFrame], numbers: Sequence[int]
) -> None:
    """Write `res_track.txt` and one `maskNNN.tif` a frame. `numbers` gives the `frame` of each of `labels`.

    The format counts frames from 0, whatever their numbers, and paints each cell with its track.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    cells = cells[["frame", "label", "track", "parent_track"]].fillna(0).astype("int64")
    cells, tracks = _unbroken_tracks(
        cells.assign(frame=pd.Index(numbers).get_indexer(pd.Index(cells["frame"])))
    )
    np.savetxt(folder / "res_track.txt", tracks, fmt="%d")
    # The format asks for 16 bits, which cannot name more than 65,535 tracks.
    sixteen_bits = cells["track"].to_numpy().max(initial=0) < 2**16
    digits = max(3, len(str(len(labels) - 1)))
    for position, frame in enumerate(labels):
        compact, names = consecutive(frame.labels)
        track_of = cells[cells["frame"] == position].set_index("label")["track"].reindex(names, fill_value=0)
        tifffile.imwrite(
            folder / f"mask{position:0{digits}d}.tif",
            track_of.to_numpy(np.uint16 if sixteen_bits else np.uint32)[compact],
            imagej=sixteen_bits,
            photometric="minisblack",
            resolution=(1 / frame.voxel[2], 1 / frame.voxel[1]),
            metadata={"axes": "ZYX", "spacing": frame.voxel[0], "unit": "um"},
            compression="zlib",
            compressionargs={"level": 1},
            maxworkers=1,
        )


def _unbroken_tracks(cells: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells, and rows of (track, first frame, last frame, parent).

    The format has no gaps, so a track that resumes after one gets a new number, as its own only child.
    """
    cells = cells.sort_values(["track", "frame"])
    original = cells["track"]
    resumes = (original.diff() == 0) & (cells["frame"].diff() > 1)
    resumed = resumes.groupby(original).cumsum() > 0
    cells = cells.assign(track=original.mask(resumed, original.to_numpy().max(initial=0) + resumes.cumsum()))
    last_piece = cells["track"].groupby(original).last()
    parent = cells["parent_track"].map(last_piece).mask(resumes, cells["track"].shift()).fillna(0)
    tracks = (
        cells.assign(parent=parent.astype("int64"))
        .groupby("track", as_index=False)
        .agg(first=("frame", "min"), last=("frame", "max"), parent=("parent", "first"))
    )
    return cells, tracks
