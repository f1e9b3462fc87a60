"""Are two pieces one cell or two? Fit one tube and two around the place where they meet, and compare."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.refinement.survey import Norm
from cytoloom.refinement.tubes import Tube, fit_tube

# In radii. Farther surface says nothing about the junction, and a long cell may bend any way there.
_WINDOW = 5.5
_WIDEST_GAP = 1.2
# What a second tube may gain by chance on a smooth cell.
_CHANCE_GAIN = 55


@dataclass(frozen=True)
class Junction:
    """Two surfaces near their meeting place. `facing` marks, in each, the faces that look at the other."""

    sides: tuple[Array, Array]
    facing: tuple[Array, Array]
    gap: float

    def outer(self) -> list[Array]:
        return [side[~facing] for side, facing in zip(self.sides, self.facing, strict=True)]


def junction(first: Array, second: Array, norm: Norm) -> Junction | None:
    """Where two surfaces meet, or None if they lie too far apart. `gap` is in voxels."""
    reach = _WIDEST_GAP * norm.radius + max(norm.voxel)
    sides = first, second
    rows = [_near_box(own, other, reach) for own, other in (sides, sides[::-1])]
    if not all(map(len, rows)):
        return None
    # Counting in voxels allows each axis its own coarseness.
    points = [side[row, :3] / norm.voxel for side, row in zip(sides, rows, strict=True)]
    trees = [KDTree(near, balanced_tree=False, compact_nodes=False) for near in points]
    distance, partner = trees[1].query(points[0], distance_upper_bound=reach / min(norm.voxel))
    closest = distance.argmin()
    gap = distance[closest]
    if (
        np.isinf(gap)
        or np.linalg.norm((points[0][closest] - points[1][partner[closest]]) * norm.voxel)
        > _WIDEST_GAP * norm.radius
    ):
        return None
    close = distance <= gap + 1.1, trees[0].query(points[1], distance_upper_bound=gap + 1.2)[0] <= gap + 1.1
    place = first[rows[0][close[0]], :3].mean(axis=0)
    kept, facing = [], []
    for side, row, near in zip(sides, rows, close, strict=True):
        looks = np.zeros(len(side), bool)
        looks[row[near]] = True
        window = looks | (((side[:, :3] - place) ** 2).sum(axis=1) < (_WINDOW * norm.radius) ** 2)
        kept.append(side[window])
        facing.append(looks[window])
    return Junction((kept[0], kept[1]), (facing[0], facing[1]), float(gap))


def evidence_of_two(sides: list[Array], norm: Norm) -> float:
    """How much better two tubes fit than one. Above 1, it is more than a rough surface gives by chance."""
    one = fit_tube(np.concatenate(sides))
    cost = sum(fit_tube(side).cost for side in sides)
    return _gain(one, cost, norm)


def may_be_two(faces: Array, norm: Norm) -> bool:
    """False if one tube fits so well that not even two perfect ones would be evidence of two cells."""
    return _gain(fit_tube(faces), 0, norm) > 1


def evidence_of_one(meeting: Junction, norm: Norm) -> float:
    """How much better one tube fits the outside than two, with round ends, fit the whole pieces.

    A cut leaves two flat faces and no neck. Sisters and cocci have a neck, and round ends.
    """
    outer = np.concatenate(meeting.outer())
    if len(outer) == 0:
        return 0.0
    one = fit_tube(outer)
    if one.roughness > 2 * norm.roughness + 0.03 * one.radius:
        return 0.0
    two = [fit_tube(side) for side in meeting.sides]
    variance = one.cost / one.area
    hidden = sum(tube.area for tube in two) - one.area
    return (sum(tube.cost for tube in two) - one.cost - hidden * min(variance, norm.roughness**2)) / _unit(
        variance, one, norm
    )


def _gain(one: Tube, cost_of_two: float, norm: Norm) -> float:
    # Lumps are broad, so where cells are rougher than their voxels, chance gains far more than from noise.
    lumpiness = min((norm.roughness / norm.voxel_roughness) ** 2.5, 4)
    chance = _CHANCE_GAIN * lumpiness * (2.5 if norm.vetted else 1)
    return (one.cost - cost_of_two) / _unit(cost_of_two / one.area, one, norm) / chance


def _unit(variance: float, one: Tube, norm: Norm) -> float:
    radius = min(one.radius, norm.radius)
    return radius**2 * (max(variance, norm.roughness**2) + (0.04 * radius) ** 2)


def _near_box(own: Array, other: Array, reach: float) -> Array:
    low, high = other[:, :3].min(axis=0) - reach, other[:, :3].max(axis=0) + reach
    return np.flatnonzero(((own[:, :3] >= low) & (own[:, :3] <= high)).all(axis=1))
