"""Compare with a truth: labels, and lineages where both sides have a cells.csv; or mosquito counts."""

import json
import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from cytoloom.cli.terminal import say, warn
from cytoloom.errors import InputError

_LINES = {
    "Frames": "{frames}",
    "Cells": "{true_cells} true, {found_cells} found, {matched} matched at IoU {iou:g}",
    "F1 (CA)": "{f1:.3f}  (precision {precision:.3f}, recall {recall:.3f})",
    "Jaccard": "{jaccard:.3f} of cells, {voxel_jaccard:.3f} of voxels",
    "SGA": "{sga:.3f}",
    "SBF1": "{sbf1:.3f}",
    "Centres": "F1 {centre_f1:.3f}, {centre_error_um:.3f} um apart",
}
_LINEAGE_LINES = {
    "Links": "F1 {link_f1:.3f}  ({true_links} true, {found_links} found)",
    "Divisions": "F1 {division_f1:.3f}  ({true_divisions} true, {found_divisions} found)",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "found", type=Path, help="a folder of results, a label image or a folder of them, or counts.csv"
    )
    parser.add_argument(
        "truth", type=Path, help="the true labels in any of the same forms, or your own counts"
    )
    parser.add_argument("--lineage", type=Path, metavar="CSV", help="the true links: frame, label, previous")
    parser.add_argument("--sample", metavar="NAME", help="the sample to score, in results that have several")
    parser.add_argument(
        "--iou", type=float, default=0.5, help="the overlap at which cells match (default 0.5)"
    )
    parser.add_argument(
        "--voxel", type=float, nargs=3, metavar=("Z", "Y", "X"), help="in um, if neither records it"
    )
    parser.add_argument("--json", action="store_true", help="print JSON; an undefined score is null")


def run(arguments: Namespace) -> None:
    if (arguments.found / "counts.csv").is_file() or arguments.found.suffix.lower() == ".csv":
        from cytoloom.cli import score_counts

        scores, lines = score_counts.score(arguments), score_counts.LINES
    else:
        scores = _score_labels(arguments)
        lines = _LINES | (_LINEAGE_LINES if "link_f1" in scores else {})
    if arguments.json:
        print(json.dumps({name: None if math.isnan(value) else value for name, value in scores.items()}))
        return
    for title, line in lines.items():
        say(f"{title:<11}{line.format_map(scores)}")


def _score_labels(arguments: Namespace) -> dict[str, float]:
    from cytoloom.frames import Array, Voxel
    from cytoloom.io.samples import read_labels
    from cytoloom.io.scored import locate, read_lineage
    from cytoloom.scoring.series import score_series

    if not 0 < arguments.iou <= 1:
        raise InputError(f"--iou {arguments.iou:g} is not an overlap. Give a number above 0 and up to 1.")
    if arguments.voxel and not all(0 < size < math.inf for size in arguments.voxel):
        raise InputError("--voxel takes three sizes above 0, in um.")
    found, truth = (locate(path, arguments.sample) for path in (arguments.found, arguments.truth))
    true_table = arguments.lineage or truth.cells
    if arguments.lineage and not found.cells:
        raise InputError(
            f"{arguments.found}: it has no cells.csv, so no links. Give a folder of finished results."
        )
    lineages = (read_lineage(true_table), read_lineage(found.cells)) if true_table and found.cells else None

    sized = found if arguments.voxel or found.has_voxel else truth
    opened = {sized: sized.open(arguments.voxel)}
    voxel = opened[sized][0].frames[0].voxel
    (true_sample, true_frames), (sample, frames) = (
        opened.get(side) or side.open(voxel) for side in (truth, found)
    )
    if len(frames) == len(true_frames) == 1:
        true_frames = dict(zip(frames, true_frames.values(), strict=True))
    shared = sorted(frames.keys() & true_frames.keys())
    shorter = found if len(frames) < len(true_frames) else truth
    if not shared or (frames.keys() != true_frames.keys() and not shorter.numbered):
        raise InputError(
            f"{arguments.found} has {len(frames)} frames and {arguments.truth} has {len(true_frames)}, and "
            "they cannot be paired. Give the same frames of both."
        )
    if len(shared) < max(len(frames), len(true_frames)):
        warn(f"Only the frames that both have are scored: {len(shared)}, from frame {shared[0]}.")

    def images() -> Iterator[tuple[int, Array, Array, Voxel]]:
        for number in shared:
            true_frame, frame = true_frames[number], frames[number]
            if frame.shape != true_frame.shape:
                raise InputError(
                    f"{frame.files[0]} has shape {frame.shape}, but {true_frame.files[0]} has "
                    f"{true_frame.shape}. Score labels on the same grid, with the same crop."
                )
            size = (frame if sized is found else true_frame).voxel
            yield number, read_labels(true_frame, true_sample), read_labels(frame, sample), size

    return score_series(images(), lineages, arguments.iou) | {"iou": arguments.iou}
