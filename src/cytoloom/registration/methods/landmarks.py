"""Register tissue by landmarks that its cell graph supplies (Mkrtchyan 2017, chapter 3)."""

from dataclasses import replace

import numpy as np

from cytoloom.frames import Array
from cytoloom.registration.cell_graph import CellGraph, describe
from cytoloom.registration.search import FEWEST_CELLS, FEWEST_LANDMARKS, search
from cytoloom.registration.settings import RegisterSettings
from cytoloom.registration.spreading import NO_PAIRS, spread, vouched_weight
from cytoloom.registration.transform import Transform, similarity

__all__ = ["align", "describe"]

_REMEDY = f"to link them, name {FEWEST_LANDMARKS} or more parents in a parents table"


def align(earlier: CellGraph, later: CellGraph, settings: RegisterSettings, known: Array | None) -> Transform:
    """Rigid, affine and smooth maps, each fitted to the matches of the one before.

    `known` holds rows of (label, parent) that the user vouches for.
    """
    fixed = NO_PAIRS if known is None else np.reshape(known, (-1, 2))[:, ::-1]
    vouched = len(np.unique(earlier.pair_rows(later, fixed)[:, 0])) >= FEWEST_LANDMARKS
    if (fewest := min(len(earlier), len(later))) < FEWEST_CELLS and not vouched:
        return Transform(failure=f"one has too few cells ({fewest}; it takes {FEWEST_CELLS}); {_REMEDY}")
    best, earlier, later = search(earlier, later, fixed)
    if best is None or not (vouched or best.beyond_chance):
        return Transform(failure=f"no pattern of cells was found in both; {_REMEDY}")

    weight = np.maximum(best.weight, vouched_weight(earlier, earlier.pair_rows(later, fixed)))
    transform = best.transform
    if settings.model == "affine":
        transform = spread(earlier, later, transform, best.target, weight, False, rounds=1).transform
    elif settings.model == "rigid":
        transform = similarity(earlier.moments.centre, best.target, weight, scaled=False)
    used = weight >= min(0.3, weight.max())
    misfit = np.linalg.norm(transform(earlier.moments.centre[used]) - best.target[used], axis=1)
    return replace(transform, landmarks=int(used.sum()), residual_um=float(np.median(misfit)))
