"""Mkrtchyan (2017), figures 4.7 to 4.9: counts in each frame, their errors, and five-second means."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cytoloom.assay.tables import span_means
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.counting.step import count_mosquitoes
from cytoloom.errors import InputError
from cytoloom.io.video import read_video
from cytoloom.reporting.figures.plot import COLOURS
from cytoloom.scoring.counts import score_counts
from figures import plots
from figures.armcage.footage import Footage
from figures.armcage.scene import Style
from figures.armcage.styles import SETS
from figures.scores import Scores
from figures.study import Effort, Plate

MAKES = ("mkrtchyan-figure-4.7", "mkrtchyan-figure-4.8", "mkrtchyan-figure-4.9")

TRUE, HERS, DEFAULT = "true count", "HOG and softmax", "network"
METHODS = {HERS: MosquitoSettings(method="hog", window_method="sobel"), DEFAULT: MosquitoSettings()}
SHADES = {TRUE: "0.7", HERS: COLOURS[1], DEFAULT: COLOURS[0]}
RMS, BIAS, PERCENT, COUNTED = "RMS error", "bias", "mean percentage error", "share with a count"
RATE = 15
NOTES = (
    "Her five videos are real, and counted by eye in 2% of their frames. These are rendered by code that "
    "had no part in training, and every frame is scored. Her method finds its window by Sobel edges. Both "
    "methods' detections are joined into landings, which hers were not. Bias is found minus true; percentage "
    "error is true minus found, over true."
)


def run(effort: Effort) -> Iterator[Plate]:
    seconds = effort.pick(10, 65)
    data = f"Simulated: five 720 x 480 H.264 videos of {seconds} s, at {RATE} frames a second."
    videos = [_counts(style, seconds) for style in SETS["report"][:5]]
    means = [_five_second_means(video) for video in videos]
    frame_scores, mean_scores = _scores("frames", videos), _scores("five-second means", means)
    frame_scores.quote("frames", HERS, {RMS: 1.7, BIAS: -0.56, PERCENT: 1.85})
    mean_scores.quote("five-second means", HERS, {RMS: 1.76, PERCENT: -0.45})
    for name, title, figure, scores in (
        (MAKES[0], "Mosquitoes counted in each frame of five videos", _curves(videos), None),
        (MAKES[1], "Error of the count in each frame", _errors(pd.concat(videos)), frame_scores),
        (MAKES[2], "Mean count in each five seconds", _bars(means), mean_scores),
    ):
        yield Plate(name=name, title=title, data=data, figure=figure, scores=scores, notes=NOTES)


def _counts(style: Style, seconds: float) -> pd.DataFrame:
    """The true and each method's count by time. A count is NaN where no window was found."""
    footage = Footage(style, seconds, RATE)
    table = footage.counts.set_index("time_s")["count"].to_frame(TRUE)
    with TemporaryDirectory() as folder:
        footage.save(video := Path(folder) / "video.mp4")
        for method, settings in METHODS.items():
            try:
                counts = count_mosquitoes(read_video(video), settings).counts["count"]
                table[method] = counts.to_numpy(float, na_value=np.nan)
            except InputError:
                table[method] = np.nan
    return table


def _five_second_means(video: pd.DataFrame) -> pd.DataFrame:
    spans = {name: span_means(video[name].rename("count").reset_index()) for name in video.columns}
    return pd.DataFrame({name: table.set_index("end_s")["mean_count"] for name, table in spans.items()})


def _scores(case: str, videos: list[pd.DataFrame]) -> Scores:
    scores = Scores({RMS: "lower", BIAS: "neither", PERCENT: "neither", COUNTED: "higher"}, ours=[*METHODS])
    table = pd.concat(videos, ignore_index=True)
    for method in METHODS:
        true, found = table[TRUE], table[method]
        errors = score_counts(true.to_numpy(), found.to_numpy())
        percent, counted = 100 * (1 - found / true)[true > 0].mean(), found.notna().mean()
        scores.add(
            case, method, {RMS: errors["rms"], BIAS: errors["bias"], PERCENT: percent, COUNTED: counted}
        )
    return scores


def _curves(videos: list[pd.DataFrame]) -> Figure:
    figure, axes = plots.grid(len(videos), 1, 1.4)
    for number, (panel, video) in enumerate(zip(axes.flat, videos, strict=True), 1):
        for name, shade in SHADES.items():
            panel.step(video.index, video[name], where="post", color=shade, lw=3.5 if name == TRUE else 1)
        panel.set(ylabel=f"Video {number}\nmosquitoes", xlim=(0, video.index[-1]))
        panel.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes[-1, 0].set_xlabel("Time (s)")
    axes[0, 0].legend(SHADES, ncols=3, loc="lower right", bbox_to_anchor=(1, 1))
    return figure


def _errors(frames: pd.DataFrame) -> Figure:
    figure, axes = plots.grid(1, len(METHODS))
    for panel, method in zip(axes.flat, METHODS, strict=True):
        errors = (frames[method] - frames[TRUE]).dropna()
        shares = 100 * errors.value_counts(normalize=True)
        panel.bar(shares.index, shares, color=SHADES[method])
        title = f"{method}: RMS {(errors**2).mean() ** 0.5:.2f}, bias {errors.mean():+.2f}"
        panel.set(title=title, xlabel="Found minus true count", ylabel="Frames (%)", ylim=(0, 100))
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes[0, 1].sharex(axes[0, 0])
    axes[0, 1].autoscale(axis="x")
    axes[0, 0].text(0.03, 0.97, "Published: RMS 1.7, bias -0.56", va="top", transform=axes[0, 0].transAxes)
    return figure


def _bars(videos: list[pd.DataFrame]) -> Figure:
    figure, axes = plots.grid(len(videos), 1, 1.4)
    for number, (panel, means) in enumerate(zip(axes.flat, videos, strict=True), 1):
        for place, (name, shade) in enumerate(SHADES.items(), -1):
            panel.bar(means.index - 2.5 + 1.3 * place, means[name], 1.3, color=shade, label=name)
        panel.set(ylabel=f"Video {number}\nmosquitoes", xticks=[0, *means.index])
    axes[-1, 0].set_xlabel("Time (s)")
    axes[0, 0].legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1))
    return figure
