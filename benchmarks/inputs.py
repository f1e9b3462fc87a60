"""Run simulated colonies through `cytoloom run`, saved as people save them and as stage scans.

Usage: python benchmarks/inputs.py FOLDER
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
import zarr
from scipy import ndimage

from cytoloom.io.stacks import read_stack, write_stack
from cytoloom.scoring.labels import f1
from cytoloom.simulation.imaging import Imaging, expected_photons
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.timelapse import Experiment, film

VOXEL = (0.1, 0.1, 0.1)
SHAPE = (56, 128, 128)
ANGLE, STEP = 31.5, 0.3
SETTINGS = f"""S PZT Offset, Interval (um), # of Pixels for Excitation (0) :\t52\t{STEP}\t80
Z PZT Offset, Interval (um), # of Pixels for Excitation (0) :\t50\t0\t80
Z motion :\tSample piezo
Model :\tC11440-22C
Magnification = 65
Angle between stage and bessel beam (deg) = {ANGLE}
"""


def save_variants(folder, image):
    """Each sample's path, by name."""
    paths = {
        "clean": "clean.ome.tif",
        "floats from 0 to 1": "floats.tif",
        "camera offset": "offset.tif",
        "units in nm": "nm.tif",
        "folder": "my {run} é",
        "OME-Zarr": "a.ome.zarr",
    }
    write_stack(folder / "clean.ome.tif", image, VOXEL)
    write_stack(folder / "floats.tif", (image - image.min()) / np.ptp(image), VOXEL)
    write_stack(folder / "offset.tif", image + 2000, VOXEL)
    header = {"axes": "ZYX", "unit": "nm", "spacing": 100}
    tifffile.imwrite(folder / "nm.tif", image, imagej=True, resolution=(0.01, 0.01), metadata=header)
    write_stack(folder / paths["folder"] / "Run_T9.TIF", image, VOXEL)
    write_stack(folder / paths["folder"] / "Run_T10.TIF", image[:, ::-1], VOXEL)
    (folder / paths["folder"] / "._Run_T9.TIF").write_bytes(b"\0\5\26\7")
    pyramid = {
        "axes": [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"],
        "datasets": [{"path": "0", "coordinateTransformations": [{"type": "scale", "scale": VOXEL}]}],
    }
    store = zarr.open_group(folder / "a.ome.zarr", mode="w", attributes={"ome": {"multiscales": [pyramid]}})
    store.create_array("0", data=image)
    return paths


def save_scan(folder, rods, direction, rng):
    """The colony as a tilted sheet sees it, in a Janelia-style folder."""
    imaging = Imaging(optics=PsfShape(tilt=-direction * ANGLE))
    photons, _ = expected_photons(rods, SHAPE, VOXEL, imaging, rng, margin=1.6)
    sine, cosine = np.sin(np.radians(ANGLE)), np.cos(np.radians(ANGLE))
    width = int(SHAPE[0] / sine)
    planes = int((SHAPE[2] + width * cosine) * VOXEL[2] / STEP)
    plane, row, column = np.indices((planes, SHAPE[1], width), np.float32)
    along = plane * STEP / VOXEL[2] + cosine * (direction * column - (direction > 0) * width)
    seen = ndimage.map_coordinates(
        photons.numpy(), [column * sine, row, along], order=1, cval=imaging.background
    )
    folder.mkdir(exist_ok=True)
    (folder / "a_Settings.txt").write_text(SETTINGS)
    name = "a_ch0_stack0000_488nm_0000000msec_0000000001msecAbs.tif"
    tifffile.imwrite(folder / name, (rng.poisson(seen) + 100).astype(np.uint16), metadata=None)


def run(folder, name, paths, *options):
    rows = "".join(f"{path}\t{sample}\n" for sample, path in paths.items())
    (folder / f"{name}.tsv").write_text(f"path\tsample\n{rows}")
    command = [
        sys.executable,
        "-m",
        "cytoloom",
        "run",
        "--kind",
        "biofilm",
        "--cores",
        "1",
        "--out",
        folder / name,
    ]
    subprocess.run([*command, folder / f"{name}.tsv", *options], check=True, stdout=sys.stderr)
    return folder / name


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    image, truth, snapshot = next(film(Experiment(cells=100, shape=SHAPE, seed=11)))
    paths = save_variants(folder, image)
    out = run(folder, "variants", paths, "--until", "refine")
    labels = {name: read_stack(out / "samples" / name / "labels/t0000.ome.tif")[0] for name in paths}
    print("| Saved as | F1 against the clean stack's cells |\n|---|---|")
    for name in paths:
        print(f"| {name} | {f1(labels['clean'], labels[name]):.3f} |")

    scans = {f"direction {direction}": f"scan{direction}" for direction in (1, -1)}
    for direction in (1, -1):
        save_scan(folder / f"scan{direction}", snapshot.rods, direction, np.random.default_rng(0))
    count, length = len(np.unique(truth)) - 1, np.median(snapshot.rods.length)
    print(f"\n| Stage scan | Cells (truth {count}) | Median length (truth {length:.2f} um) |\n|---|---|---|")
    for name, rotate in (("deskewed", "false"), ("rotated", "true")):
        out = run(folder, name, scans, "--until", "measure", "--set", f"prepare.rotate={rotate}")
        for sample, cells in pd.read_csv(out / "cells.csv").groupby("sample"):
            print(f"| {sample}, {name} | {len(cells)} | {cells.length_um.median():.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
