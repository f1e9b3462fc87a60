"""Time each step of a biofilm run on a small and a large simulated stack, and on the real ones."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from cytoloom.io.stacks import write_stack
from cytoloom.simulation.timelapse import Experiment, film

DATA = Path(os.environ.get("CYTOLOOM_DATA", Path(__file__).parents[2] / "shared/data"))


def timed_run(stack, out, *options):
    """Seconds of each rule's jobs and of the whole command, with its peak memory over all its processes."""
    command = [Path(sys.executable).with_name("cytoloom"), "run", stack, "--kind", "biofilm", "--out", out]
    start, peak = time.perf_counter(), 0
    run = psutil.Popen([*command, *options], stdout=subprocess.DEVNULL)
    while run.poll() is None:
        try:
            peak = max(peak, sum(part.memory_info().rss for part in (run, *run.children(recursive=True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    assert run.returncode == 0
    row = {"Whole command, s": time.perf_counter() - start, "Peak memory, GiB": peak / 2**30}
    row["Cells"] = len(pd.read_csv(out / "cells.csv"))
    for file in sorted((out / "benchmarks").rglob("*.tsv"), key=lambda file: file.stat().st_mtime):
        rule = f"{file.stem.split('-')[0]}, s"
        row[rule] = row.get(rule, 0) + pd.read_csv(file, sep="\t")["s"].sum()
    return row


def main(folder):
    experiment = Experiment(frames=1, cells=200, shape=(64, 128, 128), seed=77)
    small = next(film(experiment))[0]
    rows = {}
    for stack in (small, np.tile(small, (1, 4, 4))):
        name = "x".join(map(str, stack.shape))
        write_stack(folder / f"{name}.ome.tif", stack, experiment.voxel)
        rows[name] = timed_run(folder / f"{name}.ome.tif", folder / name)
    if DATA.is_dir():
        real = {"myxo": ["--start", "deconvolved"], "confocal_raw": ["--voxel", "0.1", "0.1", "0.1"]}
        for name, options in real.items():
            rows[name] = timed_run(DATA / f"biofilm/{name}.tif", folder / name, *options)
    print(pd.DataFrame(rows).to_markdown(floatfmt=".1f"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
