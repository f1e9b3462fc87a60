import numpy as np
import pytest

from cytoloom.geometry.rods import paint
from cytoloom.lcuts.linear_clusters import linear_clusters
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.step import refine
from cytoloom.scoring.labels import f1
from cytoloom.simulation.colony import Strain, grow_colony

VOXEL = (0.1, 0.1, 0.1)
REFINED = RefineSettings(method="refined_lcuts")


@pytest.fixture(scope="module")
def colony():
    rods = next(grow_colony(Strain(), 30, 11, chamber=7)).rods
    return paint(rods.moved(np.array([0.6, 4, 4])), (40, 80, 80), VOXEL)


def test_a_binary_mask_is_split_and_keeps_its_outline(colony):
    labels = refine(colony > 0, VOXEL, REFINED)
    assert f1(colony, labels) >= 0.97
    assert np.array_equal(labels > 0, colony > 0)


def test_right_labels_stay_and_specks_go(colony):
    specked = colony.copy()
    specked[-3, 40, 40] = colony.max() + 1
    assert np.array_equal(refine(specked, VOXEL, REFINED), colony)


@pytest.mark.parametrize("mask", [np.zeros((5, 5, 5), int), np.ones((5, 5, 5), int), np.ones((1, 5, 5), int)])
def test_empty_and_full_masks_stay(mask):
    assert np.array_equal(refine(mask, VOXEL, REFINED), mask)


@pytest.mark.parametrize("teeth", [1, 12])
def test_a_comb_is_cut_into_its_lines(teeth):
    run = np.arange(0, 3, 0.2)
    back = [(0, 0, x) for x in np.arange(0, 1.5 * teeth + 1.5, 0.2)]
    points = np.array(back + [(0, 0.6 + y, 1.5 * n + 1.5) for n in range(teeth) for y in run])
    group = linear_clusters(points, 0.45)
    assert group.max() == teeth
    assert len(set(group[: len(back)])) == 1
