"""Register tissue by landmarks that its cell graph supplies (Mkrtchyan 2017, chapter 3)."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from cytoloom.frames import Array
from cytoloom.registration.cell_graph import CellGraph, describe
from cytoloom.registration.local_graphs import seed_maps
from cytoloom.registration.settings import RegisterSettings
from cytoloom.registration.spreading import NO_PAIRS, Matches, family_centres, spread
from cytoloom.registration.transform import Transform, similarity

__all__ = ["align", "describe"]

_FEWEST_CELLS = 12
_FEWEST_LANDMARKS = 3
# Growth in length, z stretch beyond it, and whether to read patterns along the surface. Likeliest first.
_GUESSES = [
    (1.04, 1.0, True),
    (1.04, 1.0, False),
    (1.1, 1.25, True),
    (1.14, 1.0, True),
    (1.06, 0.8, True),
    (1.1, 1.55, True),
    (1.14, 1.0, False),
    (1.04, 1.25, False),
    (1.04, 0.8, False),
    (1.25, 1.15, True),
    (0.94, 1.0, True),
]
_SEEDS_A_GUESS = 2
_REMEDY = f"name {_FEWEST_LANDMARKS} or more parents in a parents table to link them"


def align(earlier: CellGraph, later: CellGraph, settings: RegisterSettings, known: Array | None) -> Transform:
    """Rigid, affine and smooth maps, each fitted to the matches of the one before.

    `known` holds rows of (label, parent) that the user vouches for.
    """
    known = NO_PAIRS if known is None else np.reshape(known, (-1, 2))
    known = np.stack([earlier.rows_of(known[:, 1]), later.rows_of(known[:, 0])], axis=1)
    known = known[(known >= 0).all(axis=1)]
    vouched = len(np.unique(known[:, 0])) >= _FEWEST_LANDMARKS
    if (fewest := min(len(earlier), len(later))) < _FEWEST_CELLS and not vouched:
        return Transform(failure=f"a frame has {fewest} cells, and matching needs {_FEWEST_CELLS}; {_REMEDY}")
    best = best_matches(earlier, later, known)
    if best is None or not (vouched or best.beyond_chance):
        return Transform(failure=f"no pattern of cells was found in both; {_REMEDY}")

    weight = best.weight + 0.3 * np.isin(np.arange(len(earlier)), known[:, 0])
    transform = best.transform
    if settings.model == "affine":
        transform = spread(earlier, later, transform, best.target, weight, False, rounds=1).transform
    elif settings.model == "rigid":
        transform = similarity(earlier.moments.centre, best.target, weight, scaled=False)
    used = weight >= 0.3
    misfit = np.linalg.norm(transform(earlier.moments.centre[used]) - best.target[used], axis=1)
    return replace(transform, landmarks=int(used.sum()), residual_um=float(np.median(misfit)))


def best_matches(earlier: CellGraph, later: CellGraph, known: Array) -> Matches | None:
    """Spread from one set of seed pairs after another, until one matches convincingly."""
    best = None
    for start, pairs in _seeds(earlier, later, known):
        target, volume = family_centres(earlier, later, np.unique(np.r_[pairs, known], axis=0))
        affine = spread(earlier, later, start, target, 0.5 * (volume > 0), False, known, rounds=2)
        smooth = spread(earlier, later, affine.transform, affine.target, affine.weight, True, known)
        if best is None or smooth.weight.sum() > best.weight.sum():
            best = smooth
        if best.convincing:
            break
    return best


def _seeds(earlier: CellGraph, later: CellGraph, known: Array) -> Iterator[tuple[Transform, Array]]:
    target, volume = family_centres(earlier, later, known)
    if np.count_nonzero(volume) >= _FEWEST_LANDMARKS:
        yield similarity(earlier.moments.centre, target, 1.0 * (volume > 0)), known
    if min(len(earlier), len(later)) < _FEWEST_CELLS:
        return
    for scale, z_stretch, on_surface in _GUESSES:
        if not earlier.is_slice or (z_stretch == 1 and not on_surface):
            yield from islice(seed_maps(earlier, later, scale, z_stretch, on_surface), _SEEDS_A_GUESS)
