"""Undo each proposed cut that the object's surface does not bear out."""

import heapq

import numpy as np

from cytoloom.frames import Array
from cytoloom.refinement.evidence import evidence_of_two, junction
from cytoloom.refinement.survey import Norm
from cytoloom.refinement.tubes import fit_tube

# How much more a neck counts between pieces that would make an outsize cell.
_OUTSIZE_WEIGHT = 2.5


def rejoin(surfaces: list[Array], parts: list[set[int]], pairs: Array, norm: Norm, enough: float) -> Array:
    """The cell of each piece, joining the least convincing cut first and judging its neighbours afresh.

    `parts` says which connected parts of the object each piece lies in, and `pairs` which pieces may join.
    Cuts with `enough` evidence stay.
    """
    sides, parts = dict(enumerate(surfaces)), list(parts)
    neighbours: list[set[int]] = [set() for _ in surfaces]
    for first, second in pairs.tolist():
        neighbours[first].add(second)
        neighbours[second].add(first)

    def judged(first: int, second: int) -> tuple[float, int, int]:
        cracked = parts[first].isdisjoint(parts[second])
        return evidence_for_cut(sides[first], sides[second], norm, cracked), first, second

    queue = sorted(judged(first, second) for first, second in pairs.tolist())
    joined = list(range(len(surfaces)))
    while queue and queue[0][0] < enough:
        _, first, second = heapq.heappop(queue)
        if first not in sides or second not in sides:
            continue
        name = joined[first] = joined[second] = len(joined)
        joined.append(name)
        sides[name] = np.concatenate([sides.pop(first), sides.pop(second)])
        parts.append(parts[first] | parts[second])
        neighbours.append({other for other in neighbours[first] | neighbours[second] if other in sides})
        for other in neighbours[name]:
            neighbours[other].add(name)
            heapq.heappush(queue, judged(other, name))
    for name in reversed(range(len(joined))):
        joined[name] = joined[joined[name]]
    return np.unique(joined[: len(surfaces)], return_inverse=True)[1]


def evidence_for_cut(first: Array, second: Array, norm: Norm, cracked: bool = False) -> float:
    """Above 1, two pieces of one object are two cells. A piece too small to be a cell never gets there."""
    if not (len(first) and len(second)):
        return 0.0
    meeting = junction(first, second, norm)
    if meeting is None:
        return np.inf
    # The walls of a crack are no poles, and a dent that a neighbour fills is no neck.
    sides = [side[side[:, 4] == 0] for side in (meeting.outer() if cracked else meeting.sides)]
    evidence = evidence_of_two(sides, norm) if all(map(len, sides)) else 0.0
    if first[:, 3].sum() + second[:, 3].sum() > norm.large_cell * norm.sphere_area(norm.radius):
        evidence *= _OUTSIZE_WEIGHT
    if evidence <= 1:
        return evidence
    needed = max(_evidence_needed(side, norm) for side in (first, second))
    # A cut that fails only for a piece's size is undone last: the piece may first join a better match.
    return evidence if evidence > needed else 1 - 0.5 / evidence


def _evidence_needed(faces: Array, norm: Norm) -> float:
    """A piece smaller than the cells here is more often a lump than a coccus, unless smooth and round."""
    area = faces[:, 3].sum()
    if area > norm.least_area:
        return 1.0
    tube = fit_tube(faces)
    if tube.radius < norm.radius / 2 or area < 0.75 * norm.sphere_area(tube.radius):
        return np.inf
    return max(1.0, 6 * (tube.roughness / norm.roughness) ** 6)
