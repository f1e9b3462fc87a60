"""Link the rods or cocci of a growing colony.

Each round weighs every nearby link and division against the others, then refits the colony's flow and the
model of growth to those beliefs. The cells that are easy to recognise thus lead the way for the rest.
"""

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.registration.methods.drift import drift
from cytoloom.registration.transform import Transform
from cytoloom.tracking.assignment import beliefs, choose
from cytoloom.tracking.flow import Neighbourhoods, fit_affine, neighbourhoods
from cytoloom.tracking.links import Links
from cytoloom.tracking.rod_cells import Bodies, RodFrame, across, rod_frame
from cytoloom.tracking.rod_model import Hypotheses, RodModel, hypotheses
from cytoloom.tracking.settings import TrackSettings

# How many of the nearest later cells, and pairs of them, a cell may have become.
_CELLS, _PAIRS = 12, 10
_MOST_ROUNDS = 30
_SETTLED = 0.01  # The mean change in the predicted places, in cell widths.
_DOUBT = "many links are doubtful, as the cells move or change too much from one to the next."

describe = rod_frame


def link(
    before: RodFrame, after: RodFrame, transform: Transform | None, fixed: Array, settings: TrackSettings
) -> Links:
    """Find the links and divisions between two frames that both have cells."""
    cells = before.cells
    transform = transform or Transform(shift=drift(before.moments, after.moments))
    predicted = transform(cells.centre + _expansion(before, after))
    total_growth = np.clip(np.log(after.moments.volume.sum() / before.moments.volume.sum()), 0, 0.5)
    growth = np.log(settings.growth) if settings.growth else total_growth
    model = RodModel(before, after, growth, settings.growth is not None)
    axes = np.concatenate([cells.axis[:, None], across(cells.axis)], axis=1)
    around = neighbourhoods(cells.centre)
    trees = KDTree(after.cells.centre), KDTree(after.sisters.centre)
    width = np.exp(np.median(cells.size[:, 1]))
    taken = np.r_[
        np.isin(before.moments.label, fixed[:, 0]), np.isin(after.moments.label, fixed[:, 1]), False
    ]

    for round_ in range(_MOST_ROUNDS):
        links = hypotheses(cells, axes, predicted, after.cells, *_nearby(predicted, trees[0], _CELLS))
        divisions = hypotheses(cells, axes, predicted, after.sisters, *_nearby(predicted, trees[1], _PAIRS))
        leaving = cells.cut | ((predicted < -width / 2) | (predicted > after.extent + width / 2)).any(axis=1)
        members = np.concat(
            [_members(links, after.cells, len(predicted)), _members(divisions, after.sisters, len(predicted))]
        )
        odds = np.concat(model.odds(links, divisions, leaving))
        likely = np.flatnonzero(odds > -3)
        likely = likely[~taken[members[likely]].any(axis=1)]
        belief = np.zeros(len(odds))
        belief[likely] = beliefs(members[likely], odds[likely])

        linked, divided = np.split(belief, [len(links.mother)])
        model.learn(links, linked, divisions, divided, leaving)
        place, offset = np.concat([links.place, divisions.place]), np.concat([links.offset, divisions.offset])
        weight = belief[likely] * model.place[0].trust(place[likely]).clip(max=1)
        moved = _refit_flow(cells.centre, predicted, members[likely, 0], offset[likely], weight, around)
        change = np.linalg.norm(moved - predicted, axis=1).mean()
        predicted = moved
        if round_ >= 2 and change < _SETTLED * width:
            break

    chosen = choose(members, odds, belief)
    labels = np.r_[before.moments.label, after.moments.label, 0][members[chosen]]
    pairs = np.r_[labels[:, [0, 1]], labels[:, [0, 2]]]
    strayed = np.linalg.norm(offset[chosen], axis=1)
    flags = [_DOUBT] if _doubtful(belief[chosen], strayed, cells.centre, len(fixed)) else []
    return Links(pairs[pairs[:, 1] > 0], {"track.growth": float(np.exp(model.growth))}, flags)


def _doubtful(belief: Array, strayed: Array, centres: Array, fixed: int) -> bool:
    """Are most cells lost, many links close calls, or the cells nearly as far off as they are apart?"""
    if len(belief) + fixed < len(centres) / 2:
        return True
    if len(belief) == 0:
        return False
    spacing = np.median(KDTree(centres).query(centres, [2])[0])
    return bool(np.mean(belief < 0.8) > 0.2 or np.median(strayed) > 0.45 * spacing)


def _expansion(before: RodFrame, after: RodFrame) -> Array:
    """A first guess at each cell's motion: the colony swells about its middle, as its spread does."""
    spreads = [
        np.diag(np.cov(cells.centre.T, aweights=cells.volume, ddof=0) + cells.covariance.mean(axis=0))
        for cells in (before.moments, after.moments)
    ]
    centre = before.moments.centre
    return (centre - np.median(centre, axis=0)) * (np.clip(np.sqrt(spreads[1] / spreads[0]), 1, 1.2) - 1)


def _nearby(predicted: Array, bodies: KDTree, count: int) -> tuple[Array, Array]:
    count = min(count, bodies.n)
    nearest = bodies.query(predicted, count)[1].ravel() if count else np.zeros(0, int)
    return np.arange(len(predicted)).repeat(count), nearest


def _members(moves: Hypotheses, bodies: Bodies, mothers: int) -> Array:
    rows = np.where(bodies.rows < 0, -1, bodies.rows + mothers)
    return np.column_stack([moves.mother, rows.take(moves.body, axis=0)])


def _refit_flow(
    centre: Array, predicted: Array, mother: Array, offset: Array, weight: Array, around: Neighbourhoods
) -> Array:
    """Predict each cell's place from the others' motion alone, so that a wrong link cannot confirm itself."""
    total = np.bincount(mother, weight, len(centre))
    pull = np.stack([np.bincount(mother, weight * step, len(centre)) for step in offset.T], axis=1)
    target = predicted + pull / np.maximum(total, 1e-9)[:, None]
    # Cells without a match keep their place with a trace of weight, so that the fit always has a solution.
    matrix, shift = fit_affine(centre, target, total + 1e-6)
    affine = centre @ matrix + shift
    return affine + around.mean(target - affine, total, 0.5)
