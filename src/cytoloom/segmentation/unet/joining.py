"""Join pieces into cells, surest pairs first."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from cytoloom.frames import Array
from cytoloom.segmentation.unet import pieces as column
from cytoloom.segmentation.unet.features import (
    Population,
    meeting_features,
    pair_features,
    piece_features,
    population_features,
)
from cytoloom.segmentation.unet.pieces import Pieces

# Gives the log odds that contacts lie within one cell. It gets their features and, for training's sake,
# each first piece's group with the groups on either side of each contact.
type Referee = Callable[[tuple[Array, Array], Array], Array]

# Log odds that a pair needs in successive stages, so that doubtful pairs are judged on grown pieces.
_STAGES = (2.5, 1.0, 0.0)
_SURE = 8.0
_CONTACTS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Cells:
    group: Array  # each piece's cell, from 0
    features: Array  # a row a cell, for judging it


def join(pieces: Pieces, referee: Referee) -> Cells:
    """Each round joins the pairs that are each other's best choice, then judges the new contacts."""
    # Keep how the first, small pieces met: it describes the place of contact, which grown pieces do not.
    meeting = meeting_features(*pieces.sums[pieces.pairs.T]) * pieces.contact_sums[:, [column.WEIGHT]]
    pieces = replace(pieces, contact_sums=np.hstack([pieces.contact_sums, meeting]))
    usual = Population.of(_merged(pieces, pieces.saddle > 0.8 * pieces.peak[pieces.pairs].max(axis=1))[0])

    # A ridge that is high and hardly dips needs no judge.
    plain = (pieces.saddle > 0.75) & (pieces.saddle > 0.95 * pieces.peak[pieces.pairs].min(axis=1))
    pieces, group, _ = _merged(pieces, plain)
    weakest = np.full(len(pieces.peak), _SURE)
    odds, stale = np.zeros(len(pieces.pairs)), np.ones(len(pieces.pairs), bool)
    for needed in _STAGES:
        while True:
            unjudged = np.flatnonzero(stale)
            for start in range(0, len(unjudged), _CONTACTS_AT_ONCE):
                rows = unjudged[start : start + _CONTACTS_AT_ONCE]
                odds[rows] = referee((group, pieces.pairs[rows]), pair_features(pieces, usual, rows))
            stale[:] = False
            chosen = _best_choices(pieces, odds, needed)
            if not chosen.any():
                break
            np.minimum.at(weakest, pieces.pairs[chosen, 0], odds[chosen])
            pieces, into, origin = _merged(pieces, chosen)
            group, weakest = into[group], -_highest(into, -weakest, len(pieces.peak), -_SURE)
            odds, stale = odds[origin], (np.bincount(into) > 1)[pieces.pairs].any(axis=1)

    count, ends = len(pieces.peak), pieces.pairs.ravel()
    touching = np.bincount(ends, pieces.contact_sums[:, column.FACES].repeat(2), count)
    features = [
        piece_features(pieces.sums, pieces.peak, usual),
        population_features(usual, count),
        weakest,
        _highest(ends, odds.repeat(2), count, -_SURE),
        _highest(ends, pieces.saddle.repeat(2), count, 0),
        touching / pieces.sums[:, column.COUNT] ** (2 / 3),
    ]
    return Cells(group, np.column_stack(features).astype(np.float32))


def _best_choices(pieces: Pieces, odds: Array, needed: float) -> Array:
    """Pairs that are the best of both pieces, or of a crumb too small to change the other piece."""
    best = _highest(pieces.pairs.ravel(), odds.repeat(2), len(pieces.peak), -np.inf)
    favourite = odds[:, None] >= best[pieces.pairs]
    size = pieces.sums[pieces.pairs, column.COUNT]
    crumb = size < 0.1 * size[:, ::-1]
    return (odds > needed) & (favourite.all(axis=1) | (favourite & crumb).any(axis=1))


def _merged(pieces: Pieces, chosen: Array) -> tuple[Pieces, Array, Array]:
    """Close the chosen contacts. Also gives each old piece's new row, and an old row for each contact."""
    links = sparse.coo_array((np.ones(chosen.sum()), pieces.pairs[chosen].T), (len(pieces.peak),) * 2)
    count, into = sparse.csgraph.connected_components(links, directed=False)
    pairs = np.sort(into[pieces.pairs].astype(np.int64), axis=1)
    open_rows = np.flatnonzero(pairs[:, 0] != pairs[:, 1])
    _, first, contact = np.unique(pairs[open_rows] @ [count, 1], return_index=True, return_inverse=True)
    merged = Pieces(
        _totals(into, pieces.sums, count),
        _highest(into, pieces.peak, count, 0),
        pairs[open_rows[first]],
        _totals(contact, pieces.contact_sums[open_rows], len(first)),
        _highest(contact, pieces.saddle[open_rows], len(first), 0),
    )
    return merged, into, open_rows[first]


def _totals(group: Array, values: Array, count: int) -> Array:
    members = np.arange(len(group) + 1)
    return sparse.csc_array((np.ones(len(group)), group, members), (count, len(group))) @ values


def _highest(group: Array, values: Array, count: int, floor: float) -> Array:
    highest = np.full(count, floor, float)
    np.maximum.at(highest, group, values)
    return highest
