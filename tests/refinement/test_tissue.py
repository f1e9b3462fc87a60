import numpy as np
import pytest

from cytoloom import refine
from cytoloom.refinement.settings import RefineSettings
from cytoloom.simulation.tissue import Dome, grow_dome, image_walls

TISSUE = RefineSettings(method="tissue")


@pytest.fixture(scope="module")
def dome():
    return next(grow_dome(1, Dome(radius_um=16, voxel=(0.5, 0.4, 0.4), shift_um=0), seed=1)).cells


def test_right_labels_stay_and_a_labelled_outside_goes(dome):
    labelled_outside = np.where(dome.labels == 0, 999, dome.labels)
    assert np.array_equal(refine(labelled_outside, dome.voxel, TISSUE), dome.labels)


def test_a_crumb_joins_its_cell(dome):
    cell = dome.labels[20, 50, 50]
    z, y, x = np.argwhere(dome.labels == cell).mean(axis=0).astype(int)
    broken = dome.labels.copy()
    broken[z, y, x : x + 2] = 999
    assert np.array_equal(refine(broken, dome.voxel, TISSUE), dome.labels)


def test_halves_with_no_wall_between_them_are_joined(dome):
    inside = np.argwhere(dome.labels == np.bincount(dome.labels.ravel())[1:].argmax() + 1)
    broken = dome.labels.copy()
    broken[*inside[inside[:, 2] > np.median(inside[:, 2])].T] = 999
    assert np.array_equal(refine(broken, dome.voxel, TISSUE, image=image_walls(dome)), dome.labels)
