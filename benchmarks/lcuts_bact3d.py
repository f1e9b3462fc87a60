"""LCuts and Bact-3D on simulated images, with seeds that had no part in choosing their constants."""

from collections import defaultdict

import numpy as np
from scipy import ndimage

from cytoloom.geometry.rods import paint
from cytoloom.scoring.labels import f1, match_cells
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment
from cytoloom.simulation.colony import Strain, grow_colony
from cytoloom.simulation.imaging import Imaging, image_rods
from cytoloom.simulation.layers import layered_film, monolayer
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.staining import Stain

STAINS = {"cytosol": Stain(mottle=0.08), "membrane": Stain(membrane=1, emitters=3000), "flat": None}


def render(rods, extent, voxel, stain, rng):
    """`flat` is the labels themselves, with a brightness a cell and a Gaussian blur."""
    shape, blur, sbr = (
        tuple(np.ceil(extent / voxel).astype(int).clip(1)),
        rng.uniform(0.18, 0.3),
        rng.uniform(1.5, 3),
    )
    if STAINS[stain]:
        return image_rods(
            rods, shape, voxel, Imaging(STAINS[stain], optics=PsfShape(blur, 1.8 * blur), sbr=sbr), rng
        )
    truth = paint(rods, shape, voxel)
    glow = np.append(0, rng.lognormal(0, 0.15, truth.max()))[truth]
    light = ndimage.gaussian_filter(glow, np.array([1.8, 1, 1]) * blur / 2.355 / voxel)
    return rng.poisson(200 * (1 + (sbr - 1) * light)), truth


def strain(rng):
    width = rng.uniform(0.8, 1.15)
    return Strain(width=width, division_length=width * rng.uniform(3.6, 5))


def plane(rng, seed, stain):
    rods = monolayer(strain(rng), int(rng.integers(20, 61)), seed).thinned(rng.uniform(0.85, 0.97))
    rods = rods.moved((1.5 - rods.axis.min(axis=(0, 1))) * [0, 1, 1])
    voxel = (0.15, *[rng.choice([0.046, 0.065, 0.1, 0.13])] * 2)
    return *render(rods, (rods.axis.max(axis=(0, 1)) + 1.5) * [0, 1, 1], voxel, stain, rng), voxel


def layers(rng, seed, stain):
    cells = strain(rng)
    rods = layered_film(cells, 3, 8, seed).thinned(rng.uniform(0.85, 0.95)).moved(np.array([1, 4.5, 4.5]))
    voxel = (rng.choice([0.077, 0.15]), 0.077, 0.077)
    return *render(rods, np.array([2 + 2 * cells.width, 9, 9]), voxel, stain, rng), voxel


def pile(rng, seed, stain):
    rods = next(grow_colony(Strain(width=1.0), 80, seed, founders=6, chamber=8)).rods
    rods, voxel = rods.thinned(0.9).moved(np.array([0.6, 4.5, 4.5])), (0.1, 0.1, 0.1)
    return *render(rods, np.array([6, 9, 9]), voxel, stain, rng), voxel


def main():
    print(
        "| Images | Method | Stain | Cell F1: mean (worst) | Cells found | Dice |\n|---|---|---|---|---|---|"
    )
    for make, method, repeats in ((plane, "lcuts", 10), (layers, "bact3d", 4), (pile, "lcuts", 1)):
        scores = defaultdict(list)
        for seed, stain in enumerate(list(STAINS) * repeats, 8000):
            image, truth, voxel = make(np.random.default_rng(seed), seed, stain)
            labels = segment(image, voxel, SegmentSettings(method=method))
            found = len(match_cells(truth, labels)[0]) / np.count_nonzero(np.unique(truth))
            dice = 2 * np.logical_and(truth, labels).sum() / np.count_nonzero([truth, labels])
            scores[stain].append((f1(truth, labels), found, dice))
        for stain, rows in scores.items():
            (mean, found, dice), worst = np.mean(rows, axis=0), np.min(rows, axis=0)[0]
            cells = f"{mean:.3f} ({worst:.2f}) | {found:.1%} | {dice:.2f}"
            print(f"| {make.__name__}, {repeats} | {method} | {stain} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
