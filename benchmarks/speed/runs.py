"""One experiment, given as a config, through the command line or through plain Snakemake."""

import csv
import json
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.speed.inputs import CACHE, made
from benchmarks.speed.timing import Usage, apart, command


class Run(NamedTuple):
    usage: Usage
    rules: Counter  # the seconds of each rule's jobs, start-up included
    cells: int


def cli(config):
    return _run(config, "cytoloom", "run", "--config", "config.yaml", "--cores", 2)


def snakemake(config):
    return _run(config, "snakemake", "--cores", 2)


@cache
def warm_up():
    """Numba compiles on first use, and keeps the result."""
    cli({"kind": "biofilm", "inputs": [apart(made, "small_colony") / "raw"], "frames": "0:3"})


def _run(config, *line):
    with TemporaryDirectory(dir=CACHE) as scratch:
        folder, out = Path(scratch), Path(scratch, "out")
        command("cytoloom", "init", folder, "--kind", config["kind"])
        (folder / "config.yaml").write_text(json.dumps(config | {"out": out}, default=str))
        usage, rules = command(*line, folder=folder), Counter()
        for file in (out / "benchmarks").rglob("*.tsv"):
            [job] = csv.DictReader(file.read_text().splitlines(), delimiter="\t")
            rules[file.stem.split("-")[0]] += float(job["s"])
        table = out / "cells.csv"
        return Run(usage, rules, len(table.read_text().splitlines()) - 1 if table.exists() else 0)
