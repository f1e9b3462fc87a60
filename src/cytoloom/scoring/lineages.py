"""How well a lineage agrees with the truth, by its links and its divisions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import networkx as nx
import pandas as pd

from cytoloom.frames import Array
from cytoloom.scoring.labels import detection_scores, match_cells

type Cell = tuple[int, int]
type Lineage = pd.DataFrame | nx.DiGraph


def score_lineage(
    truth: Lineage, found: Lineage, matches: Mapping[Cell, int] | None = None
) -> dict[str, float]:
    """Precision, recall and F1 of links and of divisions.

    A lineage is a graph of (frame, label) nodes, or a table with frame, label and previous. A link joins
    a cell to itself or its mother one frame earlier. A division is right if the mother and all her daughters
    are. Where the labels differ, pass `matches` from `match_frames`: a link to an unmatched cell is wrong.
    """
    true_links, found_links = _links(truth), _links(found)
    if matches is not None:
        # Negative labels keep unmatched cells distinct, and equal to no true cell.
        found_links = {
            (frame, matches.get((frame - 1, previous), -previous), matches.get((frame, label), -label))
            for frame, previous, label in found_links
        }
    events: dict[str, tuple[set, set]] = {
        "link": (true_links, found_links),
        "division": (_divisions(true_links), _divisions(found_links)),
    }
    scores: dict[str, float] = {}
    for name, (true, seen) in events.items():
        scores |= {f"true_{name}s": len(true), f"found_{name}s": len(seen)}
        detection = detection_scores(len(true & seen), len(true), len(seen))
        scores |= {f"{name}_{measure}": value for measure, value in detection.items()}
    return scores


def match_frames(truth: Iterable[Array], found: Iterable[Array], iou: float = 0.5) -> dict[Cell, int]:
    """The true label of each found (frame, label) that overlaps a true cell by `iou`."""
    return {
        (frame, label): true_label
        for frame, images in enumerate(zip(truth, found, strict=True))
        for true_label, label in match_cells(*images, iou)[0].tolist()
    }


def _links(lineage: Lineage) -> set[tuple[int, int, int]]:
    if isinstance(lineage, nx.DiGraph):
        return {
            (frame, previous, label)
            for (earlier, previous), (frame, label) in lineage.edges
            if frame == earlier + 1
        }
    rows = lineage[["frame", "previous", "label"]].fillna(0).to_numpy(int).tolist()
    return {(frame, previous, label) for frame, previous, label in rows if previous}


def _divisions(links: set[tuple[int, int, int]]) -> set[tuple[Cell, frozenset[int]]]:
    daughters = defaultdict(set)
    for frame, previous, label in links:
        daughters[frame, previous].add(label)
    return {(mother, frozenset(labels)) for mother, labels in daughters.items() if len(labels) > 1}
