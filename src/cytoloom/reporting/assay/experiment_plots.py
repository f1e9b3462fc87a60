"""All videos together: their counts through time, and the conditions side by side."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from cytoloom.assay.experiment import MEASURES, replicate_means
from cytoloom.reporting.figures.plot import ACCENT, COLOURS, INK, Plot, legend, panels, short
from cytoloom.reporting.wording import title

_MOST_CONDITIONS = 24
_MARKED_POINTS = 400


def count_curves(means: pd.DataFrame) -> Plot | None:
    if means["sample"].nunique() < 2:
        return None
    groups = means["condition" if means["condition"].nunique() > 1 else "sample"].fillna("none")
    colours = _colours(groups)
    figure, (axis,) = panels(1, 1, 3.2)
    for _, rows in means.assign(colour=groups.map(colours)).groupby("sample", sort=False):
        middles, marker = (rows["start_s"] + rows["end_s"]) / 2, "o" if len(means) <= _MARKED_POINTS else ""
        axis.plot(
            middles,
            rows["mean_count"],
            color=rows["colour"].iloc[0],
            marker=marker,
            markersize=3,
            clip_on=False,
        )
    axis.set(
        xlabel="Time (s)", ylabel="Mosquitoes sitting", xlim=(means["start_s"].min(), means["end_s"].max())
    )
    axis.set_ylim(0, 1.08 * max(means["mean_count"].fillna(0).max(), 1))
    if len(colours) <= len(COLOURS):
        legend(figure, [Line2D([], [], color=colour, label=short(name)) for name, colour in colours.items()])
    return Plot(figure, "One line a video, through the means in means.csv.")


def conditions(summary: pd.DataFrame) -> Plot | None:
    replicates = replicate_means(summary)
    if replicates["condition"].nunique() < 2:
        return None
    colours = _colours(summary["condition"].fillna("none"))
    groups = list(replicates.groupby("condition", sort=False))[:_MOST_CONDITIONS]
    figure, axes = panels(len(MEASURES), len(MEASURES), 0.9 + 0.4 * len(groups))
    for axis, measure in zip(axes, MEASURES, strict=True):
        for place, (name, rows) in enumerate(groups):
            apart = np.linspace(-0.3, 0.3, len(rows) + 2)[1:-1]
            axis.barh(place, rows[measure].mean(), 0.7, color=colours[str(name)], alpha=0.35)
            axis.plot(rows[measure], place + apart, "o", color=INK, markersize=3.5, clip_on=False)
        axis.set(xlabel=title(measure), xlim=(0, 1.08 * replicates[measure].max() or 1), yticks=[])
        axis.invert_yaxis()
    axes[0].set_yticks(range(len(groups)), [short(str(name)) for name, _ in groups])
    return Plot(figure, "A dot is a replicate, and a bar is the mean of its condition.")


def _colours(groups: pd.Series) -> dict[str, str]:
    names = groups.unique()
    return dict(zip(names, COLOURS if len(names) <= len(COLOURS) else cycle([ACCENT]), strict=False))
