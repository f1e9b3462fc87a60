"""The experiment through time: each sample, and the conditions compared."""

from itertools import cycle

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from cytoloom.reporting.figures.plot import ACCENT, COLOURS, Plot, legend, panels, short
from cytoloom.reporting.measures import CURVES, clock, filled
from cytoloom.reporting.wording import title

_MARKED_POINTS = 400
_COUNTED = "Counts and biovolume include the cells at the field's edge, and medians leave them out."


def growth_curves(frames: pd.DataFrame, kind: str) -> Plot | None:
    columns = filled(frames, CURVES[kind])
    if not frames["sample"].duplicated().any() or not columns:
        return None
    time, time_title = clock(frames)
    by = (
        "condition"
        if frames["sample"].nunique() > len(COLOURS) and filled(frames, ["condition"])
        else "sample"
    )
    groups = frames[by].fillna("none")
    named = 1 < groups.nunique() <= len(COLOURS)
    colours = dict(zip(groups.unique(), COLOURS if named else cycle([ACCENT]), strict=False))
    figure, axes = panels(len(columns), max(len(columns), 3), 3.0 if named else 2.6)
    for axis, column in zip(axes, columns, strict=True):
        points = pd.DataFrame({"time": time, "value": frames[column]}).astype("float64")
        lines = [line.to_numpy() for _, line in points.groupby(frames["sample"], sort=False)]
        line_colours = groups.groupby(frames["sample"], sort=False).first().map(colours).tolist()
        crowded = len(points) > _MARKED_POINTS
        axis.add_collection(LineCollection(lines, colors=line_colours, linewidths=0.8 if crowded else 1.5))
        if not crowded:
            axis.scatter(points["time"], points["value"], 12, groups.map(colours).tolist())
        axis.autoscale_view()
        axis.set(xlabel=time_title, ylabel=title(column), ylim=(0, 1.08 * points["value"].max() or 1))
        axis.xaxis.set_major_locator(MaxNLocator(5, integer=time_title == "Frame", steps=[1, 2, 5, 10]))
    if named:
        legend(figure, [Line2D([], [], color=colour, label=short(name)) for name, colour in colours.items()])
    return Plot(figure, ("One line a sample. " if len(lines) > 1 else "") + _COUNTED)


def condition_curves(comparison: pd.DataFrame, kind: str) -> Plot | None:
    """From the table of conditions at matched times."""
    table = comparison.dropna(subset=["frame", "mean"])
    columns = [name for name in CURVES[kind] if (table["measure"] == name).any()]
    names = table["condition"].dropna().unique()
    if not columns or not (len(names) > 1 or table["n"].max() > 1):
        return None
    time, time_title = clock(table)
    table = table.assign(time=time)
    lapse = table["frame"].nunique() > 1
    figure, axes = panels(len(columns), max(len(columns), 3), 3.0)
    handles: dict[str, Artist] = {}
    for axis, column in zip(axes, columns, strict=True):
        for place, (name, colour) in enumerate(zip(names, COLOURS, strict=False)):
            rows = table[(table["measure"] == column) & (table["condition"] == name)].sort_values("time")
            x = rows["time"].to_numpy(float) if lapse else [place] * len(rows)
            fewest, most = table.loc[table["condition"] == name, "n"].agg(["min", "max"])
            label = f"{short(name)} (n = {fewest if fewest == most else f'{fewest} to {most}'})"
            (handles[name],) = axis.plot(x, rows["mean"], "o-", color=colour, markersize=3.5, label=label)
            if len(rows) > 1:
                axis.fill_between(x, rows["ci_low"], rows["ci_high"], color=colour, alpha=0.15, linewidth=0)
            else:
                axis.vlines(x, rows["ci_low"], rows["ci_high"], colour)
        axis.set(ylabel=title(column), xlabel=time_title if lapse else "Condition")
        # Two replicates give so wide an interval that it would flatten the means.
        highest = table.loc[table["measure"] == column, "mean"].max() or 1
        axis.set_ylim(0, min(max(axis.get_ylim()[1], 1.08 * highest), 2 * highest))
        if not lapse:
            axis.set(xticks=[], xlim=(-0.6, len(handles) - 0.4))
    legend(figure, handles.values())
    caption = "Mean of the replicates, with its 95% confidence interval. n counts replicates, never cells."
    if len(names) > len(COLOURS):
        caption += f" The first {len(COLOURS)} of {len(names)} conditions are drawn."
    return Plot(figure, caption)
