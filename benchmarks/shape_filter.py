"""Volume errors before and after the shape filter, on simulated tracks with spoiled frames.

Every outline is roughened. Then, in each frame, a tenth of the cells take in a neighbour, a tenth
lose part of their length, and a twentieth go missing. The tracks themselves are the true ones.
"""

from itertools import islice

import numpy as np
import pandas as pd
from spoiling import roughen, spoil

from cytoloom import measure
from cytoloom.geometry.rods import paint
from cytoloom.measurement.sample import tabulate
from cytoloom.measurement.settings import MeasureSettings
from cytoloom.simulation.colony import Strain, grow_colony

VOXEL, SHAPE = (0.1, 0.1, 0.1), (36, 130, 130)


def spoiled_colony(frames_a_doubling, seed):
    rng = np.random.default_rng(seed)
    colony = grow_colony(Strain(curvature=0.2), 25, seed, frames_a_doubling=frames_a_doubling, chamber=11)
    measurements, truth = {}, []
    for frame, snapshot in enumerate(islice(colony, 2 * frames_a_doubling)):
        rods = snapshot.rods.moved([0.5, 6.5, 6.5]).thinned(0.9)
        labels = spoil(roughen(paint(rods, SHAPE, VOXEL), VOXEL, rng, 0.04), VOXEL, rng, merged=0.1, cut=0.1)
        labels[~np.isin(labels, rods.label[rng.random(len(rods.label)) > 0.05])] = 0
        measurements[frame] = measure(labels, VOXEL)
        volume = np.pi * rods.radius**2 * (rods.length - 2 * rods.radius / 3)
        truth.append(pd.DataFrame({"frame": frame, "track": rods.label, "true": volume}))
    return measurements, pd.concat(truth)


def error(table, column):
    return f"{100 * (table[column] / table.true - 1).abs().mean():.1f}%"


if __name__ == "__main__":
    print(
        "| Frames a doubling | Weighting | Mean error, raw | Filtered | Estimated in gaps |\n"
        + "|---" * 5
        + "|"
    )
    for frames_a_doubling in (4, 8, 16):
        measurements, truth = spoiled_colony(frames_a_doubling, seed=11)
        lineage = truth.assign(label=truth.track, previous=None, parent_track=None)
        for weighting, rho in [("biweight", 0.1), ("bi3", 0.9), ("gaussian", 0.9)]:
            settings = MeasureSettings(shape_filter=weighting, shape_fidelity=rho)
            tables = tabulate("", measurements, lineage, settings=settings)
            cells, gaps = (table.merge(truth, on=["frame", "track"]) for table in (tables.cells, tables.gaps))
            errors = (
                error(cells, "volume_um3"),
                error(cells, "volume_filtered_um3"),
                error(gaps, "volume_filtered_um3"),
            )
            print(f"| {frames_a_doubling} | `{weighting}`, rho {rho} | {' | '.join(errors)} |", flush=True)
