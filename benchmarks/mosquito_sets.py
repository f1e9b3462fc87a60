"""The held-out videos and their truth, rendered into a folder when first asked for."""

import sys
from pathlib import Path

import pandas as pd

sys.path.append(str(Path(__file__).parent.parent / "workflow"))
from figures.armcage.footage import Footage
from figures.armcage.styles import SETS

TRUTH = ("counts", "landings", "places", "outline")


def rendered(name, folder, only=None):
    """Yield the path of each video of a set, and its tables of truth by name."""
    (folder / name).mkdir(parents=True, exist_ok=True)
    for style in SETS[name]:
        if only and style.seed not in only:
            continue
        video = folder / name / f"{style.seed}.mp4"
        if not video.exists():
            render(Footage(style), video)
        yield video, {kind: pd.read_csv(video.with_suffix(f".{kind}.csv")) for kind in TRUTH}


def render(footage, video):
    frames = range(footage.frames)
    corners = [(frame, *corner) for frame in frames for corner in footage.outline(frame)]
    outline = pd.DataFrame(corners, columns=["frame", "x", "y"])
    tables = footage.counts, footage.landings, pd.concat(map(footage.places, frames)), outline
    for kind, table in zip(TRUTH, tables, strict=True):
        table.round(4).to_csv(video.with_suffix(f".{kind}.csv"), index=False)
    footage.save(partial := video.with_name("partial.mp4"))
    partial.replace(video)
