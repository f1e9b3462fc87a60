"""Try one seed after another until the cells of two frames match."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from cytoloom.frames import Array
from cytoloom.registration.cell_graph import CellGraph, OuterLayer, outer_layer
from cytoloom.registration.local_graphs import graph_seeds
from cytoloom.registration.old_walls import wall_seeds
from cytoloom.registration.patterns import Seed
from cytoloom.registration.spreading import LONG_GAP, Matches, family_centres, spread
from cytoloom.registration.transform import similarity

FEWEST_CELLS = 12
FEWEST_LANDMARKS = 3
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
_WALL_SEEDS = 10
_REGROWTHS = 12
_LEAD = 1.6


def search(earlier: CellGraph, later: CellGraph, fixed: Array) -> tuple[Matches | None, CellGraph, CellGraph]:
    """The best matches, and the cells that they are between: all of them, or only the outer layers.

    `fixed` holds known (label before, label after) pairs.
    """
    whole = None
    for matches in _trials(earlier, later, fixed, _near_seeds(earlier, later, fixed)):
        if matches.beyond_chance:
            matches = _pruned(earlier, later, matches, earlier.pair_rows(later, fixed))
        whole = max(whole or matches, matches, key=_worth)
        if whole.convincing:
            return whole, earlier, later
    if layers := outer_layers(earlier, later):
        seeds = chain(_given_seed(*layers, fixed), islice(wall_seeds(*layers), _WALL_SEEDS))
        if trials := list(_trials(*layers, fixed, seeds)):
            outer = _regrown(*layers, max(trials, key=_worth), layers[0].pair_rows(layers[1], fixed))
            vouched = whole and whole.is_long_gap and len(np.unique(fixed[:, 0])) >= FEWEST_LANDMARKS
            if outer.is_long_gap and (vouched or _stands_out(outer, trials, layers[1].spacing)):
                return outer, *layers
    # The seeds from centres do not reach so far. If one spread to a long gap, it drifted there.
    drifted = whole and whole.is_long_gap and not len(fixed)
    return None if drifted else whole, earlier, later


def outer_layers(earlier: CellGraph, later: CellGraph) -> tuple[OuterLayer, OuterLayer] | None:
    """What can be matched over a long gap: the outer layer stays one sheet, while the inside is remade."""
    if earlier.is_slice or later.is_slice:
        return None
    layers = outer_layer(earlier), outer_layer(later)
    return layers if min(map(len, layers)) >= FEWEST_CELLS else None


def _trials(earlier: CellGraph, later: CellGraph, fixed: Array, seeds: Iterable[Seed]) -> Iterator[Matches]:
    """From each seed's rigid map to an affine one, and from that to a smooth one."""
    known = earlier.pair_rows(later, fixed)
    for seed in seeds:
        target, volume = family_centres(earlier, later, known)
        target[seed.rows], volume[seed.rows] = seed.targets, 1
        affine = spread(earlier, later, seed.transform, target, 0.5 * (volume > 0), False, known, rounds=2)
        yield spread(earlier, later, affine.transform, affine.target, affine.weight, True, known)


def _worth(matches: Matches) -> float:
    return float(matches.weight.sum())


def _stands_out(best: Matches, trials: list[Matches], spacing: float) -> bool:
    """After so much growth a wrong map can fit well. It is then no better than other wrong maps."""
    for trial in trials:
        shared = best.weight @ (np.linalg.norm(trial.target - best.target, axis=1) < 0.5 * spacing)
        if shared < 0.3 * min(_worth(best), _worth(trial)) and _LEAD * _worth(trial) > _worth(best):
            return False
    return best.beyond_chance


def _pruned(earlier: CellGraph, later: CellGraph, best: Matches, known: Array) -> Matches:
    """Where the front slipped by a cell, matches are poor. Forget them, and come at the place again."""
    sound = best.weight * (best.support > 0.9 * best.quality)
    return max(best, spread(earlier, later, best.transform, best.target, sound, True, known), key=_worth)


def _regrown(earlier: CellGraph, later: CellGraph, best: Matches, known: Array) -> Matches:
    """Start again from each well-matched patch, to meet a front that slipped from another side."""
    fresh = np.ones(len(earlier), bool)
    for _ in range(_REGROWTHS):
        patch = earlier.neighbours[np.argmax(best.support * best.fit * fresh)]
        fresh[patch[:3]] = False
        weight = best.weight * np.isin(np.arange(len(earlier)), patch)
        if np.count_nonzero(weight > 0.1) < FEWEST_LANDMARKS:
            break
        start = similarity(earlier.moments.centre, best.target, weight)
        matches = spread(earlier, later, start, best.target, weight, True, known)
        best = max(best, matches, key=_worth)
    return best


def _given_seed(earlier: CellGraph, later: CellGraph, fixed: Array) -> Iterator[Seed]:
    target, volume = family_centres(earlier, later, earlier.pair_rows(later, fixed))
    if len(rows := np.flatnonzero(volume)) >= FEWEST_LANDMARKS:
        yield Seed(similarity(earlier.moments.centre, target, 1.0 * (volume > 0)), rows, target[rows])


def _near_seeds(earlier: CellGraph, later: CellGraph, fixed: Array) -> Iterator[Seed]:
    for seed in _given_seed(earlier, later, fixed):
        yield seed
        if seed.transform.lateral_stretch > LONG_GAP:
            return
    if min(len(earlier), len(later)) < FEWEST_CELLS:
        return
    for scale, z_stretch, on_surface in _GUESSES:
        if not earlier.is_slice or (z_stretch == 1 and not on_surface):
            yield from islice(graph_seeds(earlier, later, scale, z_stretch, on_surface), _SEEDS_A_GUESS)
