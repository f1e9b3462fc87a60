"""Cell F1 before and after refinement, for right masks and for spoiled ones."""

import numpy as np
from colonies import BIOFILM_DATA, VOXEL, cell_modeller, layout, simulated
from spoiling import roughen, spoil

from cytoloom.frames import LabelFrame
from cytoloom.geometry.capsules import capsules
from cytoloom.geometry.moments import moments
from cytoloom.geometry.rods import paint
from cytoloom.measurement.shape_classes import shape_class
from cytoloom.refinement.step import refine
from cytoloom.scoring.labels import f1
from cytoloom.simulation.colony import Strain, grow_colony


def colonies(rng):
    """Seeds and a layout that had no part in choosing the method's constants."""

    def colony(strain, cells, seed, **options):
        return simulated(strain, cells, seed, packing=1, **options)[0][0]

    yield "300 touching rods", colony(Strain(), 300, 50, chamber=15)
    yield "Rods and cocci", colony(Strain(cocci=0.5), 200, 51, chamber=12)
    yield "Curved rods, 6 to 13 um", colony(Strain(width=0.7, division_length=13, curvature=0.15), 50, 52)
    yield "Rods, z step 0.3 um", colony(Strain(), 200, 53, chamber=13, voxel=(0.3, 0.1, 0.1))
    yield (
        "Rough rods",
        LabelFrame(roughen(colony(Strain(), 150, 54, chamber=12).labels, VOXEL, rng, 0.06), VOXEL),
    )
    if BIOFILM_DATA.is_dir():
        yield "CellModeller layout 7", cell_modeller([layout(7)])[0][0]


def shape_accuracy(rng):
    rods = next(grow_colony(Strain(cocci=0.5), 300, 55, chamber=14)).rods
    truth = paint(rods.moved(np.array([0.5, 7.5, 7.5])), (70, 150, 150), VOXEL)
    spheres = rods.label[np.isclose(rods.length, 2 * rods.radius)]
    for name, labels in (("true", truth), ("rough", roughen(truth, VOXEL, rng, 0.06))):
        cells = moments(labels, VOXEL)
        shape = capsules(cells.covariance)
        right = (shape_class(shape.length, shape.width) == "sphere") == np.isin(cells.label, spheres)
        print(
            f"Rods against spheres ({len(spheres)} of {len(right)}), {name} labels: {right.mean():.1%} right"
        )


def main():
    rng = np.random.default_rng(2027)
    print("| Cells | Right mask | Merged and cut | Fused and cracked | Binary mask |\n|---|---|---|---|---|")
    for name, frame in colonies(rng):
        truth, voxel = frame.labels, frame.voxel
        spoiled = spoil(truth, voxel, rng), spoil(truth, voxel, rng, bridge=0.3, gap=0.15, slant=70)
        scores = [f"{f1(truth, mask):.2f} to {f1(truth, refine(mask, voxel)):.3f}" for mask in spoiled]
        right, binary = (f"{f1(truth, refine(mask, voxel)):.3f}" for mask in (truth, truth > 0))
        print("|", " | ".join([name, right, *scores, binary]), "|", flush=True)
    shape_accuracy(rng)


if __name__ == "__main__":
    main()
