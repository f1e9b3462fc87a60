"""One set of scores for a whole time-lapse."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cytoloom.frames import Array, Voxel
from cytoloom.scoring.labels import detection_scores, match_cells, score_labels
from cytoloom.scoring.lineages import Cell, score_lineage


def score_series(
    frames: Iterable[tuple[int, Array, Array, Voxel]],
    lineages: tuple[pd.DataFrame, pd.DataFrame] | None = None,
    iou: float = 0.5,
) -> dict[str, float]:
    """Score frames of (number, true labels, found labels, voxel), and the true and found lineage tables.

    Counts are pooled, and the other scores averaged over cells. Only links between scored frames count.
    """
    rows = {}
    matches: dict[Cell, int] = {}
    for number, truth, found, voxel in frames:
        rows[number] = score_labels(truth, found, voxel, iou)
        if lineages:
            matches |= {(number, label): true for true, label in match_cells(truth, found, iou)[0].tolist()}
    table = pd.DataFrame(list(rows.values()))
    true_cells, found_cells, matched = (
        int(table[name].sum()) for name in ("true_cells", "found_cells", "matched")
    )
    cells = table["true_cells"] + table["found_cells"]
    weights = {"voxel_jaccard": cells, "sga": table["matched"], "sbf1": table["matched"]}
    weights |= {"centre_f1": cells, "centre_error_um": cells * table["centre_f1"]}
    detection = detection_scores(matched, true_cells, found_cells)
    scores = {
        "frames": len(rows),
        "true_cells": true_cells,
        "found_cells": found_cells,
        "matched": matched,
        **detection,
    }
    scores["jaccard"] = detection["f1"] / (2 - detection["f1"])
    for name, weight in weights.items():
        scores[name] = float((table[name] * weight).sum() / weight.sum()) if weight.any() else np.nan
    if lineages and (linked := [number for number in rows if number - 1 in rows]):
        true_links, found_links = (lineage[lineage["frame"].isin(linked)] for lineage in lineages)
        scores |= score_lineage(true_links, found_links, matches)
    return scores
