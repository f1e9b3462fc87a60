from itertools import islice, pairwise

import numpy as np
import pytest

from cytoloom.geometry.rods import paint, straight_rods
from cytoloom.simulation.colony import Strain, grow_colony
from cytoloom.simulation.swarm import settle_swarm

VOXEL = (0.1, 0.1, 0.1)


def volumes(rods):
    return np.pi * rods.radius**2 * (rods.length - 2 * rods.radius / 3)


def test_a_painted_rod_has_a_capsules_volume():
    rod = straight_rods(*map(np.array, ([5], [[2.0, 2, 2]], [[0.48, 0.6, 0.64]], [2.0], [0.45])))
    labels = paint(rod, (40, 40, 40), VOXEL)
    assert set(np.unique(labels)) == {0, 5}
    assert np.count_nonzero(labels) / 1000 == pytest.approx(volumes(rod)[0], rel=0.02)


@pytest.mark.parametrize("strain", [Strain(), Strain(curvature=0.3), Strain(cocci=0.5)])
def test_a_colony_is_dense_without_overlapping(strain):
    rods = next(grow_colony(strain, 150, seed=1, chamber=8)).rods.moved([1, 5, 5])
    labels = paint(rods, (160, 100, 100), VOXEL)
    assert np.count_nonzero(labels) / 1000 > 0.96 * volumes(rods).sum()
    assert (labels[12:28, 20:80, 20:80] > 0).mean() > 0.6


def test_volume_doubles_on_time_and_passes_from_mother_to_daughters():
    frames = list(islice(grow_colony(Strain(), 60, seed=2, frames_a_doubling=4), 5))
    assert volumes(frames[4].rods).sum() / volumes(frames[0].rods).sum() == pytest.approx(2, rel=0.08)
    for before, after in pairwise(frames):
        assert set(after.previous) == set(before.rods.label)
        inherited = np.bincount(after.previous, volumes(after.rods))[before.rods.label]
        assert np.all(np.abs(inherited / volumes(before.rods) - 2**0.25) < 0.25)


def test_a_swarm_holds_long_rods_above_the_floor():
    rods = settle_swarm(Strain(division_length=10), 30, seed=0, side=15, height=2)
    assert rods.length.max() > 8
    assert (rods.axis[..., 0].min(axis=1) - rods.radius).min() > -0.1
