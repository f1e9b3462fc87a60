"""Mosquito counts against true ones."""

import numpy as np
import pandas as pd

from cytoloom.frames import Array


def score_counts(truth: Array, found: Array) -> dict[str, float]:
    """Scores of paired counts. Pairs where either is NaN are left out. `bias` is positive for too many."""
    pairs = pd.DataFrame({"truth": np.asarray(truth, float), "found": np.asarray(found, float)}).dropna()
    errors = pairs["found"] - pairs["truth"]
    return {
        "frames": len(pairs),
        "rms": float((errors**2).mean() ** 0.5),
        "bias": float(errors.mean()),
        "mean_absolute_error": float(errors.abs().mean()),
        "exact": float((errors == 0).mean()),
        "within_one": float((errors.abs() <= 1).mean()),
        "true_mean": float(pairs["truth"].mean()),
        "found_mean": float(pairs["found"].mean()),
    }


def paired(truth: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """The rows of `truth` that fall in the frames of `found`, with that `frame` and its count as `found`.

    `truth` has `frame`, or else `time_s`, which goes to the nearest frame.
    """
    if "frame" in truth:
        rows = pd.Index(found["frame"]).get_indexer(pd.Index(truth["frame"]))
    else:
        rows = nearest_frames(found["time_s"].to_numpy(float), truth["time_s"].to_numpy(float))
    matches = found.iloc[rows[rows >= 0]]
    return truth[rows >= 0].assign(frame=matches["frame"].to_numpy(), found=matches["count"].to_numpy(float))


def nearest_frames(frame_times: Array, times: Array) -> Array:
    """The position of the frame nearest to each time, or -1 outside the video."""
    # People give a video's end as its length, which is a frame past its last frame's time.
    slack = 1.5 * np.diff(frame_times).max(initial=0)
    nearest = np.searchsorted((frame_times[1:] + frame_times[:-1]) / 2, times)
    return np.where((times >= frame_times[0] - slack) & (times <= frame_times[-1] + slack), nearest, -1)
