"""Errors of length, width and volume from raw images at signal-to-background 2.2, through `cytoloom run`.

    python benchmarks/cell_sizes.py [--all]

With --all, the active surfaces are tried on the same labels too. The measured PSF comes from CYTOLOOM_DATA.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from colonies import BIOFILM_DATA
from segmentation_cases import VOXEL, dense_colony, image, tilted_psf

from cytoloom import reconstruct
from cytoloom.geometry.rods import straight_rods
from cytoloom.io.stacks import read_stack, write_stack
from cytoloom.io.tables import read_table
from cytoloom.reconstruction.settings import ReconstructSettings
from cytoloom.scoring.labels import match_cells
from cytoloom.simulation.colony import Strain, grow_colony
from cytoloom.simulation.imaging import Imaging, image_rods
from cytoloom.simulation.optics import PsfShape

OTHERS = {
    "rod": ReconstructSettings(method="rod"),
    "active_surface": ReconstructSettings(method="active_surface"),
    "active_surface, as Wang's": ReconstructSettings(
        method="active_surface", shape_prior=0, keep_apart=False
    ),
}
SIZES = ["length_um", "width_um", "volume_um3"]


def scattered(rng):
    """Rods 0.6 to 1.1 um wide that point in every direction."""
    centre = 2.2 + 3.3 * np.indices((3, 4, 4)).reshape(3, -1).T + rng.uniform(0, 0.1, (48, 3))
    direction = rng.normal(size=(48, 3))
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    rods = straight_rods(
        np.arange(1, 49), centre, direction, rng.uniform(1, 2.2, 48), rng.uniform(0.3, 0.55, 48)
    )
    return rods, (112, 144, 144)


def cases(rng):
    """Each case's name, true rods, voxel size, raw image and true labels."""
    psf = tilted_psf(BIOFILM_DATA.parent)
    for layout, (rods, shape) in {"scattered": scattered(rng), "dense": dense_colony(0.59, seed=31)}.items():
        for stain in ("cytosol", "membrane"):
            yield (
                f"{layout}_{stain}",
                rods,
                VOXEL,
                *image(rods, shape, psf, stain == "membrane", 2.2, rng, (2000, 4000)),
            )
    rods = next(grow_colony(Strain(curvature=0.5), 120, 32, chamber=10)).rods.moved([0.7, 6, 6]).thinned(0.85)
    voxel, confocal = (0.3, 0.08, 0.08), Imaging(optics=PsfShape(0.25, 0.9, lobes=0))
    yield "curved_confocal", rods, voxel, *image_rods(rods, (22, 150, 150), voxel, confocal, rng)


def errors(rods, truth, labels, cells):
    """Relative errors of the matched cells that the edge does not cut, and their true tilts."""
    volume = np.pi * rods.radius**2 * (rods.length - 2 * rods.radius / 3)
    true = pd.DataFrame(np.c_[rods.length, 2 * rods.radius, volume], rods.label, SIZES)
    chord = rods.axis[:, -1] - rods.axis[:, 0]
    tilt = pd.Series(np.degrees(np.arcsin(abs(chord[:, 0]) / np.linalg.norm(chord, axis=1))), rods.label)
    theirs, ours = match_cells(truth, labels)[0].T
    table = cells.loc[ours, SIZES] / true.loc[theirs].to_numpy() - 1
    return table.assign(tilt=tilt[theirs].to_numpy())[~cells.at_edge[ours]]


def show(name, method, table):
    figures = (
        f"{100 * table[size].abs().median():.1f}% ({100 * table[size].median():+.1f})" for size in SIZES
    )
    print(f"| {name.replace('_', ', ')} | {method} | {len(table)} | {' | '.join(figures)} |", flush=True)


def main(folder):
    made = list(cases(np.random.default_rng(30)))
    for name, _, voxel, raw, _ in made:
        write_stack(folder / f"{name}.ome.tif", raw, voxel)
    command = [Path(sys.executable).with_name("cytoloom"), "run", *folder.glob("*.tif"), "--kind", "biofilm"]
    subprocess.run([*command, "--out", folder / "out", "--until", "measure"], check=True, stdout=sys.stderr)

    print("| Case | Method | Cells | Length | Width | Volume |\n" + "|---" * 6 + "|")
    others = OTHERS if "--all" in sys.argv else {"rod": OTHERS["rod"]}
    tables = {method: [] for method in ["image_fit", *others]}
    for name, rods, voxel, _, truth in made:
        sample = folder / "out" / "samples" / name
        cells = read_table(sample / "cells.csv").set_index("label")
        labels, restored = (
            read_stack(sample / part / "t0000.ome.tif")[0] for part in ("labels", "deconvolved")
        )
        tables["image_fit"].append(errors(rods, truth, labels, cells))
        for method, settings in others.items():
            models = reconstruct(labels, voxel, settings, image=restored).models
            cells[SIZES] = np.c_[models.length, models.width, models.volume]
            tables[method].append(errors(rods, truth, labels, cells))
        for method in ("image_fit", "rod"):
            show(name, method, tables[method][-1])
    pooled = pd.concat(tables["image_fit"])
    for low in (0, 30, 60):
        show(
            f"all, tilted {low} to {low + 30} degrees",
            "image_fit",
            pooled[pooled.tilt.between(low, low + 30)],
        )
    for method, parts in tables.items():
        show("all", method, pd.concat(parts))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
