"""Accuracy of biofilm segmentation, through the command line. Arguments are passed on to `cytoloom run`."""

import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from colonies import PUBLIC_DATA
from segmentation_cases import VOXEL, axes_score, cellmodeller_layout, dense_colony, image, tilted_psf

from cytoloom.io.confidence import read_confidence
from cytoloom.io.stacks import read_stack, write_stack
from cytoloom.pipeline.layout import file_name
from cytoloom.scoring.labels import f1, match_cells

STAINS = {"cytosol": False, "membrane": True}
# Fluorophores a cell: an even stain, and the sparse one of Wang (2021).
EMITTERS = {"even": (8000, 16000), "sparse": (500, 1000)}


def cases():
    """Seeds and layouts that had no part in training or in choosing settings."""
    psf, rng = tilted_psf(PUBLIC_DATA), np.random.default_rng(2027)
    for seed, (density, emitters) in enumerate(product((0.59, 0.66), EMITTERS), 600):
        rods, shape = dense_colony(density, seed)
        for stain, sbr in product(STAINS, (1.2, 1.35, 2.2)):
            row = f"Density {density}, {stain}, {emitters}"
            yield row, sbr, *image(rods, shape, psf, STAINS[stain], sbr, rng, EMITTERS[emitters])
    for number, stain in product((2, 5, 7), STAINS):
        rods, shape = cellmodeller_layout(PUBLIC_DATA, number)
        yield (
            f"CellModeller, {stain}, sparse",
            1.5,
            *image(rods, shape, psf, STAINS[stain], 1.5, rng, EMITTERS["sparse"]),
        )


def run(stack, out, *options):
    """The folder of the sample's results."""
    command = [Path(sys.executable).with_name("cytoloom"), "run", stack, "--kind", "biofilm", "--out", out]
    subprocess.run([*command, "--until", "refine", *options, *sys.argv[1:]], check=True, capture_output=True)
    return out / "samples" / stack.stem


def labels_of(sample, frame):
    return read_stack(sample / file_name("labels", frame))[0]


def main(folder):
    # As frames of one sample, the stacks share the cost of starting each job.
    truths = []
    for frame, (row, sbr, stack, labels) in enumerate(cases()):
        write_stack(folder / f"cases/t{frame}.ome.tif", stack, VOXEL)
        truths.append((row, sbr, labels))
    noise = np.random.default_rng(0).poisson(200, (64, 256, 256))
    write_stack(folder / f"cases/t{len(truths)}.ome.tif", noise, VOXEL)
    sample = run(folder / "cases", folder / "simulated")

    scores, objects = [], []
    for frame, (row, sbr, truth) in enumerate(truths):
        labels = labels_of(sample, frame)
        scores.append({"row": row, "SBR": sbr, "F1": f1(truth, labels)})
        names = np.unique(labels)[1:]
        confidence = read_confidence(sample / file_name("refined_confidence", frame))[names]
        objects += zip(confidence, np.isin(names, match_cells(truth, labels)[0][:, 1]), strict=True)
    print(pd.DataFrame(scores).pivot_table("F1", "row", "SBR").to_markdown(floatfmt=".2f"))
    cells = pd.DataFrame(objects, columns=["confidence", "right"])
    bands = cells.groupby(pd.cut(cells["confidence"], [0, 0.5, 0.8, 0.95, 1]))["right"]
    print(bands.agg(["size", "mean"]).to_markdown(floatfmt=".2f"))
    print("Cells in pure noise:", labels_of(sample, len(truths)).max())

    myxo = run(PUBLIC_DATA / "biofilm/myxo.tif", folder / "real", "--start", "deconvolved")
    true, false, missed = axes_score(labels_of(myxo, 0), PUBLIC_DATA)
    print(f"myxo.tif: TP {true}, FP {false}, FN {missed}: {true / (true + false + missed):.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
