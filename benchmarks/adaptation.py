"""Whether adapting to myxo.tif helps to segment it, and how far rendering moves cells.

Arguments are adapt settings, as in `gan_steps=0 seed=1`. One cell is worth 0.02 of the score, so the stack is
also segmented in mirror images, which the network finds as hard but gets wrong in other places.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile
from colonies import PUBLIC_DATA
from segmentation_cases import VOXEL, axes_score, cellmodeller_layout, image, tilted_psf

from cytoloom.adaptation.settings import AdaptSettings
from cytoloom.adaptation.step import learn_look, render_scenes, tune_model
from cytoloom.scoring.labels import f1
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment
from cytoloom.segmentation.unet.model import read_model, write_model

MYXO = tifffile.imread(PUBLIC_DATA / "biofilm/myxo.tif")
# Mirrors that keep the PSF's tilt.
MIRRORS = ((), (1,), (0, 2), (0, 1, 2))


def report_displacement(look):
    rng = np.random.default_rng(2027)
    drafts = (look.physics.draft(rng, (48, 144, 144)) for _ in range(8))
    moved = np.concatenate([look.displacements(draft, rng) for draft in drafts])
    print(
        f"{len(moved)} cells: median, 99% and most voxels moved", np.quantile(moved, [0.5, 0.99, 1]).round(2)
    )


def report_accuracy(weights):
    settings = SegmentSettings(weights=weights)
    found = (np.flip(segment(np.flip(MYXO, axes), VOXEL, settings), axes) for axes in MIRRORS)
    counts = np.array([axes_score(labels, PUBLIC_DATA) for labels in found])
    print("myxo.tif: TP, FP, FN", counts.tolist(), "score", (counts[:, 0] / counts.sum(axis=1)).round(2))
    rods, shape = cellmodeller_layout(PUBLIC_DATA, 2)
    stack, truth = image(
        rods, shape, tilted_psf(PUBLIC_DATA), False, 1.5, np.random.default_rng(0), (500, 1000)
    )
    print(f"F1 on a simulated biofilm of another look: {f1(truth, segment(stack, VOXEL, settings)):.2f}")


def main(weights):
    settings = AdaptSettings(**dict(argument.split("=") for argument in sys.argv[1:]))
    start = time.process_time()
    look = learn_look([(MYXO, VOXEL)], settings)
    write_model(weights, tune_model(render_scenes(look, settings), settings, read_model()), "")
    print(f"{(time.process_time() - start) / 60:.1f} CPU-minutes", look.physics, *look.flags)
    report_displacement(look)
    for name, file in (("Shipped", None), ("Adapted", weights)):
        print(name)
        report_accuracy(file)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch, "model.safetensors"))
