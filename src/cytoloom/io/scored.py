"""Labels and lineages to score: an image, a folder of images, a sample's results or a results folder."""

import csv
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cytoloom.errors import InputError
from cytoloom.frames import Voxel
from cytoloom.io.filenames import frame_number, image_files, visible_files
from cytoloom.io.images import format_of
from cytoloom.io.plan import plan_samples
from cytoloom.io.recordings import describe
from cytoloom.io.row import SampleRow
from cytoloom.io.samples import Frame, Sample

_LINEAGE = ["frame", "label", "previous"]


@dataclass(frozen=True)
class Location:
    labels: Path
    cells: Path | None = None

    @property
    def has_voxel(self) -> bool:
        return None not in describe(self.labels, quickly=True)[0].stacks[0].voxel

    @property
    def numbered(self) -> bool:
        """Our own files are named by their frame in the whole series, of which they may be a part."""
        files = (
            image_files(self.labels) if self.labels.is_dir() and not format_of(self.labels) else [self.labels]
        )
        return all(file.match("t[0-9][0-9][0-9][0-9]*.ome.tif") for file in files)

    def open(self, voxel: Voxel | None) -> tuple[Sample, dict[int, Frame]]:
        """The checked sample, and its frames by number."""
        # Tissue has the wider limits on voxel size.
        sample = plan_samples(
            [SampleRow(path=self.labels, voxel=voxel)], kind="tissue", start="labels"
        ).samples[0]
        if self.numbered and all(frame.time == 0 for frame in sample.frames):
            return sample, {frame_number(frame.files[0]) or 0: frame for frame in sample.frames}
        return sample, {frame.number: frame for frame in sample.frames}


def locate(path: Path, sample: str | None = None) -> Location:
    if (path / "samples").is_dir():
        names = [folder.name for folder in visible_files(path / "samples")]
        if not names or (len(names) > 1 and sample is None) or sample not in (None, *names):
            raise InputError(
                f"{path}: choose one of its samples with --sample: {', '.join(names) or 'it has none'}."
            )
        path = path / "samples" / (sample or names[0])
    if (path / "labels").is_dir():
        return Location(path / "labels", path / "cells.csv" if (path / "cells.csv").is_file() else None)
    return Location(path)


def read_lineage(path: Path) -> pd.DataFrame:
    """The frame, label and previous columns of a table, with 0 for no previous cell."""
    try:
        table = pd.read_csv(
            path, sep=None, engine="python", dtype=str, encoding="utf-8-sig", encoding_errors="replace"
        )
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{path}: it cannot be read as a table ({error}). Save it as CSV in UTF-8."
        ) from error
    table = table.rename(columns=lambda name: name.strip().lower())
    if any(list(table.columns).count(name) != 1 for name in _LINEAGE):
        raise InputError(
            f"{path}: it needs a first row that names frame, label and previous once each, in UTF-8."
        )
    text = table[_LINEAGE].fillna("").map(str.strip)
    text = text[(text != "").any(axis=1)].replace({"previous": {"": "0"}})
    for name in _LINEAGE:
        if len(wrong := text[name][~text[name].str.fullmatch(r"[0-9]{1,18}([.,]0{1,2})?")]):
            raise InputError(
                f"{path}: the {name} {wrong.iloc[0][:40]!r} is not a whole number. Correct that row."
            )
    return text.replace(r"[.,].*", "", regex=True).astype("int64")
