"""The table of every step and method: each experiment runs as library calls, by the CLI and by Snakemake."""

from functools import partial

from benchmarks.speed import runs
from benchmarks.speed.inputs import made
from benchmarks.speed.timing import apart, figure

# For each kind, a small and a large input: its name, its frames and how to describe it.
INPUTS = {
    "biofilm": (("small_colony", 2, "2 x 48x128x128"), ("colony", 2, "2 x 64x256x256")),
    "tissue": (("small_dome", 2, "2 x 20x160x160"), ("dome", 2, "2 x 45x360x360")),
    "mosquito": (("small_video", 300, "300 x 720x480"), ("video", 10_000, "10,000 x 720x480")),
}
# The rules of a step, where they are not just the one of its name.
RULES = {
    "measure": ("measure", "tabulate", "export", "combine"),
    "mosquito": ("watch", "count", "compare"),
    "report": ("preview", "report", "assay_preview", "assay_report"),
}


def experiment(kind, until="report", **methods):
    """Rows for the steps whose method is named, or else for all steps and the whole."""
    for name, count, size in INPUTS[kind]:
        source = apart(made, name) / ("raw.mp4" if kind == "mosquito" else "raw")
        config = {"kind": kind, "inputs": [source], "frames": f"0:{count}", "until": until}
        config |= {step: {"method": method} for step, method in methods.items()}
        # The library goes first, so that Numba has compiled before the commands are timed.
        calls = apart(_library, config, name, count)
        ways = {"CLI": runs.cli(config), "Snakemake": runs.snakemake(config)}
        for step, (method, usage) in calls.items():
            if step in methods or not methods:
                row = {"Kind": kind, "Input": size, "Step": step, "Method": method}
                row |= {"Library, s": figure(usage.seconds), "GiB": f"{usage.gib:.2f}"}
                yield row | _jobs(ways, step)
        if not methods:
            yield {"Kind": kind, "Input": size, "Step": "report"} | _jobs(ways, "report")
            yield {"Kind": kind, "Input": size, "Step": "**The whole command**"} | {
                f"{way}, s": f"**{figure(run.usage.seconds)}** in {run.usage.gib:.2f} GiB"
                for way, run in ways.items()
            }


def _jobs(ways, step):
    rules = RULES.get(step, (step,))
    return {f"{way}, s": figure(sum(run.rules[rule] for rule in rules)) for way, run in ways.items()}


def _library(*arguments):
    from benchmarks.speed.library import timed_steps

    return timed_steps(*arguments)


PARTS = {
    "biofilm": partial(experiment, "biofilm"),
    "bact3d": partial(experiment, "biofilm", "refine", segment="bact3d", refine="refined_lcuts"),
    "lcuts": partial(experiment, "biofilm", "reconstruct", segment="lcuts", reconstruct="rod"),
    "active_surface": partial(experiment, "biofilm", "reconstruct", reconstruct="active_surface"),
    "meristem": partial(experiment, "tissue"),
    "mutual_information": partial(experiment, "tissue", "register", register="mutual_information"),
    "mosquito": partial(experiment, "mosquito"),
    "hog": partial(experiment, "mosquito", "track", mosquito="hog"),
}
