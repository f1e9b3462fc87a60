"""The table of every step and method: each experiment runs as library calls, by the CLI and by Snakemake."""

import math
from functools import partial

from benchmarks.speed import runs
from benchmarks.speed.inputs import made
from benchmarks.speed.timing import apart, figure

# For each kind, a small and a large input: its name, how many frames are used, and their size.
INPUTS = {
    "biofilm": (("small_colony", 2, "48x128x128"), ("colony", 2, "64x256x256")),
    "tissue": (("small_dome", 2, "20x160x160"), ("dome", 2, "45x360x360")),
    "mosquito": (("small_video", 300, "720x480"), ("video", 10_000, "720x480")),
}
# The rules of a step, where they are not just the one of its name.
RULES = {
    "measure": ("measure", "tabulate", "export", "combine"),
    "mosquito": ("watch", "count", "compare"),
    "report": ("preview", "report", "assay_preview", "assay_report"),
}


def experiment(kind, until="report", most_frames=math.inf, **methods):
    """Rows for the steps whose method is named, or else for all steps and the whole."""
    settings = {"kind": kind, "until": until} | {step: {"method": method} for step, method in methods.items()}
    inputs = [(name, min(count, most_frames), size) for name, count, size in INPUTS[kind]]
    # The library goes first, so that Numba has compiled before the commands are timed.
    library = apart(_library, settings, [(name, count) for name, count, _ in inputs])
    for (name, count, size), calls in zip(inputs, library, strict=True):
        where = {"Kind": kind, "Input": f"{count:,} frames of {size}"}
        source = made(name) / ("raw.mp4" if kind == "mosquito" else "raw")
        config = settings | {"inputs": [source], "frames": f"0:{count}"}
        ways = {"CLI": runs.cli(config), "Snakemake": runs.snakemake(config)}
        for step, (method, usage) in calls.items():
            if step in methods or not methods:
                row = where | {"Step": step, "Method": method}
                row |= {"Library, s": figure(usage.seconds), "GiB": f"{usage.gib:.2f}"}
                yield row | _jobs(ways, step)
        if not methods:
            yield where | {"Step": "report"} | _jobs(ways, "report")
            yield (
                where
                | {"Step": "**The whole command**"}
                | {
                    f"{way}, s": f"**{figure(run.usage.seconds)}** in {run.usage.gib:.2f} GiB"
                    for way, run in ways.items()
                }
            )


def _jobs(ways, step):
    rules = RULES.get(step, (step,))
    return {f"{way}, s": figure(sum(run.rules[rule] for rule in rules)) for way, run in ways.items()}


def _library(*arguments):
    from benchmarks.speed.library import timed_steps

    return timed_steps(*arguments)


PARTS = {
    "biofilm": partial(experiment, "biofilm"),
    "bact3d": partial(
        experiment,
        "biofilm",
        "reconstruct",
        segment="bact3d",
        refine="refined_lcuts",
        reconstruct="active_surface",
    ),
    "lcuts": partial(experiment, "biofilm", "reconstruct", segment="lcuts", reconstruct="rod"),
    "meristem": partial(experiment, "tissue"),
    "mutual_information": partial(experiment, "tissue", "register", register="mutual_information"),
    "mosquito": partial(experiment, "mosquito"),
    "hog": partial(experiment, "mosquito", "track", most_frames=1000, mosquito="hog"),
}
