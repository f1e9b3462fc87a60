"""Counts, windows and landings on rendered video that shares no code or style with the training pictures.

A landing is found if one is reported within half a body length of it, for over half of their joint time.
Its start and end are scored unless the video's ends cut them off. Frames without a window have no count.
"""

import argparse
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import yaml
from mosquito_sets import SETS, rendered
from scipy.optimize import linear_sum_assignment

from cytoloom.counting.landings import find_landings
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.counting.watching import watch
from cytoloom.errors import InputError
from cytoloom.io.video import read_video
from cytoloom.scoring.counts import score_counts

METHODS = {"network": {}, "hog": {"method": "hog", "window_method": "sobel"}}


def overlap(true, found):
    """Intersection over union of two convex outlines."""
    if found is None:
        return 0.0
    true, found = np.float32(true), np.float32(found)
    shared = cv2.intersectConvexConvex(true, found)[0]
    return shared / (cv2.contourArea(true) + cv2.contourArea(found) - shared)


def matched(truth, found):
    """The rows of the true and of the found landings that are the same."""
    true, ours = truth["landings"], found.landings
    places = truth["places"].set_index(["landing", "frame"]).sort_index()
    shares = np.zeros((len(true), len(ours)))
    for column, (_, path) in enumerate(found.paths.groupby("landing")):
        start, end = ours.start_frame.iloc[column], ours.end_frame.iloc[column]
        first, last = np.maximum(true.start_frame, start), np.minimum(true.end_frame, end)
        share = (last - first + 1) / (
            np.maximum(true.end_frame, end) - np.minimum(true.start_frame, start) + 1
        )
        for row in np.flatnonzero(share > 0.5):
            there = path[path.frame.between(first[row], last[row])].set_index("frame")[["x_px", "y_px"]]
            place = places.loc[true.landing[row]].loc[there.index]
            apart = np.hypot(there.x_px - place.x_px, there.y_px - place.y_px) / place.length_px
            shares[row, column] = share[row] * (apart.median() < 0.5)
    rows, columns = linear_sum_assignment(shares, maximize=True)
    is_pair = shares[rows, columns] > 0
    return true.iloc[rows[is_pair]], ours.iloc[columns[is_pair]]


def measure(video, truth, settings):
    """Lists, which can be pooled over videos."""
    counts, began = truth["counts"], time.process_time()
    result = {"true": counts["count"].tolist(), "true landings": [len(truth["landings"])]}
    try:
        seen = watch(read_video(video), settings)
    except InputError as error:
        print(f"{video.name}: {error}")
        empty = {key: [] for key in ("found landings", "matched", "start", "end", "cpu")}
        return result | empty | {"found": [np.nan] * len(counts), "overlap": [0.0] * len(counts)}
    found = find_landings(seen, settings)
    result["cpu"] = [time.process_time() - began]
    true, ours = matched(truth, found)
    for side, cut in (("start", 0), ("end", len(counts) - 1)):
        frames, our_frames = true[f"{side}_frame"].to_numpy(), ours[f"{side}_frame"].to_numpy()
        result[side] = list(np.abs(frames - our_frames)[frames != cut] * counts.time_s[1])
    outlines = truth["outline"].groupby("frame")
    return result | {
        "found": found.counts["count"].to_numpy(float, na_value=np.nan).tolist(),
        "overlap": [overlap(corners[["x", "y"]], seen.outline(frame)) for frame, corners in outlines],
        "found landings": [len(found.landings)],
        "matched": [len(true)],
    }


def show(method, name, results):
    pooled = {key: pd.Series([v for each in results for v in each[key]], dtype=float) for key in results[0]}
    counts, hits = score_counts(pooled["true"], pooled["found"]), pooled["matched"].sum()
    figures = (
        pooled["true"].mean(),
        pooled["found"].notna().mean(),
        *(counts[key] for key in ("rms", "bias", "exact")),
        pooled["overlap"].mean(),
        *(hits / max(1, pooled[key].sum()) for key in ("found landings", "true landings")),
        *(pooled[side].mean() for side in ("start", "end")),
        pooled["cpu"].sum(),
    )
    print("|", " | ".join([method, name, *(f"{value:.2f}" for value in figures)]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", choices=SETS, nargs="?", default="report")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "cytoloom-mosquito")
    parser.add_argument("--method", choices=METHODS, nargs="+", default=list(METHODS))
    parser.add_argument("--only", type=int, nargs="+", metavar="VIDEO")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a mosquito setting")
    options = parser.parse_args()
    changes = {key: yaml.safe_load(value) for key, value in (each.split("=", 1) for each in options.set)}
    print(
        "| Method | Video | Mean count | Frames counted | RMS error | Bias | Exact | Window IoU "
        "| Landing precision | Recall | Start error (s) | End error (s) | CPU (s) |\n" + "|---" * 13 + "|"
    )
    for method in options.method:
        settings, results = MosquitoSettings(**METHODS[method] | changes), []
        for video, truth in rendered(options.videos, options.cache, options.only):
            results.append(measure(video, truth, settings))
            show(method, video.stem, results[-1:])
        show(method, "all", results)


if __name__ == "__main__":
    main()
