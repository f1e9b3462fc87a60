"""Links and divisions in simulated colonies, from true labels and from raw images."""

import numpy as np
import pandas as pd
from colonies import BIOFILM_DATA, cell_modeller, layout, simulated
from filmed import CONDITIONS, segmented_film

from cytoloom.frames import LabelFrame
from cytoloom.refinement.step import refine
from cytoloom.scoring.labels import f1
from cytoloom.scoring.lineages import match_frames, score_lineage
from cytoloom.simulation.colony import Strain
from cytoloom.tracking.step import follow, track

# The seeds had no part in choosing the method's constants.
COLONIES = {
    "Rods, spreading": (Strain(), {}),
    "Rods of one width, piled in a chamber": (Strain(width_spread=0, growth_spread=0.2), {"chamber": 16}),
    "Rods and cocci": (Strain(cocci=0.5), {}),
    "Rods, cut by the field's edges": (Strain(), {"field": 16}),
}


def true_series():
    for seed, (name, (strain, options)) in enumerate(COLONIES.items(), 100):
        for rate in (8, 4):
            yield (
                f"{name}, {rate} frames a doubling",
                simulated(strain, 300, seed, 5, frames_a_doubling=rate, **options),
            )
    if not BIOFILM_DATA.is_dir():
        print(f"No CellModeller tables at {BIOFILM_DATA}: set CYTOLOOM_DATA.")
        return
    tables = [table for _, table in pd.read_csv(BIOFILM_DATA / "lineage.csv").groupby("frame")]
    yield "CellModeller lineage.csv", cell_modeller(tables)
    yield "The same, every other frame", cell_modeller(tables[::2])
    for first in (1, 5):
        yield (
            f"CellModeller layouts {first} and {first + 1}",
            cell_modeller([layout(first), layout(first + 1)]),
        )


def show(name, scores, *more):
    counts = f"{scores['true_links']} / {scores['true_divisions']}"
    figures = (f"{value:.3f}" for value in (scores["link_f1"], scores["division_f1"], *more))
    print("|", " | ".join([name, counts, *figures]), "|", flush=True)


def from_true_labels():
    print("| Colony | Links / divisions | Link F1 | Division F1 |\n|---|---|---|---|")
    for name, (frames, truth) in true_series():
        show(name, score_lineage(truth, track(frames)))


def from_raw_images():
    print("\n| Images | Links / divisions | Link F1 | Division F1 | Cell F1: U-Net | refined | repaired |")
    print("|---" * 7 + "|")
    for seed, (name, imaging) in enumerate(CONDITIONS.items(), 200):
        frames, truth, results = segmented_film(imaging, seed)
        true, voxel = [frame.labels for frame in frames], frames[0].voxel
        found = [result.labels for _, result in results]
        refined = [
            refine(result.labels, voxel, image=image, confidence=result.confidence)
            for image, result in results
        ]
        steps = list(follow([LabelFrame(labels, voxel) for labels in refined]))
        repaired = [step.frame.labels for step in steps]
        scores = score_lineage(truth, pd.concat(step.table for step in steps), match_frames(true, repaired))
        show(
            name,
            scores,
            *(np.mean(list(map(f1, true, stage, strict=True))) for stage in (found, refined, repaired)),
        )


if __name__ == "__main__":
    from_true_labels()
    from_raw_images()
