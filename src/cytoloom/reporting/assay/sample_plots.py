"""One video: its counts through time, and where and for how long the mosquitoes sat."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cytoloom.frames import Array
from cytoloom.reporting.figures.plot import ACCENT, COLOURS, GREY, INK, WIDTH, Plot, legend

_CUT_OFF = COLOURS[4]
_LARGEST_DOT = 160


def count_curve(tables: Mapping[str, pd.DataFrame], span: float) -> Plot:
    counts, means, landings = (tables[name] for name in ("counts.csv", "means.csv", "landings.csv"))
    edges = np.append(means["start_s"], means["end_s"].iloc[-1])
    values = counts["count"].to_numpy(float, na_value=-1)
    changes = np.flatnonzero(np.diff(values, prepend=-2))
    steps, values = np.append(counts["time_s"].to_numpy(float)[changes], edges[-1]), values[changes]
    figure = Figure((WIDTH, 4.6 if len(landings) else 2.8), layout="constrained")
    top, *rest = figure.subplots(2 if len(landings) else 1, sharex=True, squeeze=False)[:, 0]
    highest = 1.08 * max(values.max(), 1)
    handles = [
        top.stairs(
            values.clip(0), steps, fill=True, color=ACCENT, alpha=0.25, linewidth=0, label="Each frame"
        ),
        top.stairs(means["mean_count"], edges, baseline=None, color=INK, label=f"Mean of {span:g} s"),
    ]
    if (values < 0).any():
        handles.append(
            top.stairs(highest * (values < 0), steps, fill=True, color="#e1e6eb", label="No window")
        )
    top.set(ylabel="Mosquitoes sitting", ylim=(0, highest), xlim=(edges[0], edges[-1]))
    caption = "Mosquitoes that sit on the window."
    for axis in rest:
        colours = np.where(_is_whole(landings), ACCENT, _CUT_OFF).tolist()
        width = np.clip(90 / len(landings), 0.5, 4)
        axis.hlines(landings["landing"], landings["start_s"], landings["end_s"], colours, linewidth=width)
        axis.set(ylabel="Landing", ylim=(landings["landing"].min() - 1, landings["landing"].max() + 0.9))
        caption += " Below, each landing from its start to its end; orange if either is out of view."
    for axis in figure.axes:
        axis.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    figure.axes[-1].set_xlabel("Time (s)")
    legend(figure, handles)
    return Plot(figure, caption)


def landing_map(landings: pd.DataFrame, outline: Array, aspect: float) -> Plot | None:
    if landings.empty:
        return None
    figure = Figure((WIDTH, 3.8), layout="constrained")
    places, stays = figure.subplots(1, 2, width_ratios=(6, 5))
    places.fill(*outline.T, facecolor="#f5f7f9", edgecolor=GREY)
    largest = _LARGEST_DOT * min(1, (60 / len(landings)) ** 0.5)
    sizes = 6 + largest * landings["stay_s"] / (landings["stay_s"].max() or 1)
    dots = places.scatter(
        landings["window_x"], landings["window_y"], sizes, landings["start_s"], alpha=0.8, linewidths=0
    )
    places.set_aspect(1 / aspect)
    places.invert_yaxis()
    places.set_axis_off()
    figure.colorbar(
        dots, label="Landed at (s)", location="left", shrink=0.8, panchor=False
    ).outline.set_visible(False)
    whole = _is_whole(landings)
    bins = np.linspace(0, landings["stay_s"].max() or 1, np.clip(len(landings) // 3, 6, 30) + 1)
    seen, every = (np.histogram(part, bins)[0] for part in (landings["stay_s"][whole], landings["stay_s"]))
    stays.stairs(seen, bins, fill=True, color=ACCENT, label="Whole")
    stays.stairs(
        every, bins, baseline=seen, fill=True, color=_CUT_OFF, linewidth=0, label="Cut off: longer than shown"
    )
    stays.set(xlabel="Stay (s)", ylabel="Landings", ylim=(0, 1.25 * every.max()))
    stays.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    stays.legend(ncols=2, loc="upper right")
    return Plot(
        figure, "Landings on the steadied window, larger for longer stays; and the lengths of the stays."
    )


def _is_whole(landings: pd.DataFrame) -> pd.Series:
    return landings["start_seen"] & landings["end_seen"]
