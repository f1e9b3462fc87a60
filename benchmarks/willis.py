"""Track the plants of Willis et al. (2016) through `--start labels`, and compare with their links.

Usage: python benchmarks/willis.py [PLANT [STYLE]]. Plants 1 and 2 were used for tuning, and 4 was not.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from colonies import PUBLIC_DATA

from cytoloom.io.stacks import write_stack
from cytoloom.locations import bundled

sys.path.append(str(bundled("workflow")))
from figures.studies.willis import paint, true_parents

DATA = PUBLIC_DATA / "tissue"


def tally(truth: pd.Series, found: pd.Series) -> pd.Series:
    """Counts of links and divisions. Both map a label to its parent; unknown parents are not judged."""

    def families(parents: pd.Series) -> set:
        return {
            (mother, frozenset(rows))
            for mother, rows in parents.groupby(parents).groups.items()
            if len(rows) > 1
        }

    judged = found[found.index.isin(truth.index)]
    true, seen = families(truth), families(judged)
    right = int((judged == truth[judged.index]).sum())
    return pd.Series(
        {
            "links": len(truth),
            "found": len(judged),
            "right": right,
            "divisions": len(true),
            "called": len(seen),
            "same": len(true & seen),
        }
    )


def main(plant="4", style="power"):
    cells = pd.read_csv(DATA / "willis" / f"plant{plant}_cells.csv.gz")
    series = {f"every{gap}from{first}": range(first, 20, gap) for gap in (1, 3) for first in range(gap)}
    with tempfile.TemporaryDirectory() as folder:
        for number, table in cells.groupby("frame"):
            frame = paint(table, style)
            for name in (name for name, numbers in series.items() if number in numbers):
                write_stack(Path(folder, name, f"t{number:02d}.ome.tif"), frame.labels, frame.voxel)
        options = ["--kind", "tissue", "--start", "labels", "--until", "measure", "--out", "out"]
        subprocess.run([sys.executable, "-m", "cytoloom", "run", *series, *options], cwd=folder, check=True)
        found = pd.read_csv(Path(folder, "out", "cells.csv")).dropna(subset="previous")
    totals = {1: 0, 3: 0}
    for name, numbers in series.items():
        for index in range(1, len(numbers)):
            links = found[(found["sample"] == name) & (found.frame == index)].set_index("label").previous
            totals[numbers.step] += tally(true_parents(cells, numbers[index - 1], numbers[index]), links)
    print(
        "| Hours apart | True links | Recall | Precision | True divisions | Division F1 |\n"
        + "|---" * 6
        + "|"
    )
    for gap, n in totals.items():
        links = f"{n.links} | {n.right / n.links:.3f} | {n.right / n.found:.3f}"
        print(f"| {4 * gap} | {links} | {n.divisions} | {2 * n.same / (n.divisions + n.called):.3f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
