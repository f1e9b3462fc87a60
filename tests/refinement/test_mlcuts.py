import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage.segmentation import expand_labels, watershed

from cytoloom.errors import InputError
from cytoloom.geometry.capsules import capsules
from cytoloom.geometry.moments import moments
from cytoloom.geometry.rods import Rods, paint
from cytoloom.lcuts.graph_cuts import recursive_cuts, symmetric
from cytoloom.lcuts.medial_axis import depth_map
from cytoloom.measurement.shape_classes import shape_class
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.step import refine, refine_in_detail
from cytoloom.scoring.labels import f1
from cytoloom.simulation.colony import Strain, grow_colony

VOXEL = (0.1, 0.1, 0.1)
PAIRS = {
    "end to end": [((1.2, 2, 1), (1.2, 2, 2.6)), ((1.2, 2, 3.45), (1.2, 2.2, 5))],
    "side by side": [((1.2, 2, 1), (1.2, 2, 3.5)), ((1.2, 2.8, 1.4), (1.2, 2.8, 3.9))],
    "crossing": [((0.9, 2.5, 1), (0.9, 2.5, 4.5)), ((1.5, 1, 2.3), (1.5, 4, 3.2))],
    "end to side": [((1.2, 1, 1), (1.2, 1, 4)), ((1.2, 1.8, 2.5), (1.2, 4, 2.7))],
    "cocci": [((1.2, 2, 2), (1.2, 2, 2)), ((1.2, 2.3, 2.75), (1.2, 2.3, 2.75))],
}


def painted(axes, shape=(24, 52, 62), voxel=VOXEL):
    axes = np.array([np.linspace(*axis, 9) if len(axis) == 2 else axis for axis in axes])
    return paint(Rods(np.arange(1, len(axes) + 1), axes, np.full(len(axes), 0.45)), shape, voxel)


def cut(labels, normal, gap=0.0):
    """Cut cell 1 through its centre."""
    points = np.argwhere(labels == 1)
    height = 0.1 * (points - points.mean(axis=0) + 0.2) @ normal / np.linalg.norm(normal)
    spoiled = labels.copy()
    spoiled[labels == 1] = np.select([abs(height) < gap / 2, height > 0], [0, 9], 1)
    return spoiled


@pytest.fixture(scope="module")
def colony():
    rods = next(grow_colony(Strain(cocci=0.5), 60, 1, chamber=8)).rods
    return rods, paint(rods.moved(np.array([0.3, 4.5, 4.5])), (50, 90, 90), VOXEL)


@pytest.mark.parametrize("name", PAIRS)
def test_touching_cells_are_split_if_merged_and_kept_if_not(name):
    truth = painted(PAIRS[name])
    assert f1(truth, refine(truth > 0, VOXEL), iou=0.85) == 1
    assert np.array_equal(refine(truth, VOXEL), truth)


@pytest.mark.parametrize("gap", [0, 0.2])
@pytest.mark.parametrize("normal", [(0, 0, 1), (0, 1, 1), (1, 1, 0.6)])
def test_a_cut_cell_is_joined_into_one_body(normal, gap):
    truth = painted(PAIRS["end to side"])
    mended = refine(cut(truth, normal, gap), VOXEL)
    assert f1(truth, mended, iou=0.9) == 1
    assert ndimage.label(mended == mended[12, 10, 12])[1] == 1


@pytest.mark.parametrize("turn", [1.5, 3.5])
def test_a_long_curved_rod_stays_whole_and_is_mended(turn):
    angle = np.linspace(0.1, 0.1 + turn, 40)
    arc = 14 / turn * np.c_[np.zeros(40), np.sin(angle), np.cos(angle)]
    arc += 0.8 - arc.min(axis=0)
    truth = painted([arc], tuple(np.ceil(arc.max(axis=0) * 10 + 8).astype(int)))
    assert np.array_equal(refine(truth, VOXEL), truth)
    assert f1(truth, refine(cut(truth, arc[-1] - arc[0]), VOXEL), iou=0.95) == 1


def test_a_right_colony_is_untouched_and_its_binary_mask_is_split(colony):
    _, truth = colony
    assert np.array_equal(refine(truth, VOXEL), truth)
    assert f1(truth, refine((truth > 0) * np.uint8(255), VOXEL)) > 0.97


def test_rods_and_spheres_are_told_apart(colony):
    rods, truth = colony
    cells = moments(truth, VOXEL)
    spheres = rods.label[np.isclose(rods.length, 2 * rods.radius)]
    shape = capsules(cells.covariance)
    assert (
        np.mean((shape_class(shape.length, shape.width) == "sphere") == np.isin(cells.label, spheres)) >= 0.97
    )


@pytest.mark.parametrize(("mode", "cells"), [("split", 4), ("merge", 2), ("automatic", 3), ("sequential", 3)])
def test_modes(mode, cells):
    labels = cut(painted([((1.2, 4.4, 1), (1.2, 4.4, 3.5)), *PAIRS["side by side"]]), (0, 0, 1))
    labels[labels == 3] = 2
    assert len(np.unique(refine(labels, VOXEL, RefineSettings(mode=mode)))) - 1 == cells


def test_confident_cells_are_left_alone_and_confidence_follows_the_cells():
    labels = np.concatenate([np.sign(painted(PAIRS["crossing"])) * label for label in (1, 2)])
    result = refine_in_detail(labels, VOXEL, confidence=np.array([0, 0.99, 0.2]))
    assert np.array_equal(result.labels == 1, labels == 1)
    assert result.confidence.tolist() == [0, 0.99, 0.2, 0.2]


def test_noise_and_specks_go_but_a_dim_cell_and_a_tip_at_the_edge_stay():
    truth = painted([*PAIRS["side by side"], ((1.2, 4.5, -0.37), (1.2, 4.5, -0.37))])
    labels = truth.copy()
    labels[10:15, 40:45, 40:45], labels[20:22, 5:7, 5:7] = 7, 8
    image = np.array([0, 100, 8, 100])[truth] + np.random.default_rng(0).normal(0, 15, truth.shape)
    assert np.array_equal(refine(labels, VOXEL, image=image), truth)


def test_a_single_slice():
    truth = painted(PAIRS["end to side"])[12:13]
    assert f1(truth, refine(truth > 0, VOXEL), iou=0.8) == 1


@pytest.mark.parametrize("mask", [np.zeros((5, 5, 5), int), np.ones((5, 5, 5), int), np.ones((1, 5, 5), int)])
def test_masks_with_no_surface_pass_through(mask):
    assert np.array_equal(refine(mask, VOXEL), mask)


@pytest.mark.parametrize("values", [[0, -1, 2], [0, 0.4, 0.9], [0, np.nan, 1]])
def test_images_that_are_no_masks_are_refused(values):
    with pytest.raises(InputError, match="mask"):
        refine(np.array([[values]]), VOXEL)


def test_depth_agrees_with_scipy():
    mask = painted(PAIRS["crossing"]) > 0
    voxel = (0.3, 0.1, 0.15)
    assert np.allclose(depth_map(mask, voxel), ndimage.distance_transform_edt(mask, voxel), atol=1e-5)


@pytest.mark.parametrize("length", [10, 300])
def test_graph_cuts_fall_on_the_weak_edge(length):
    chain = np.c_[np.arange(2 * length - 1), np.arange(1, 2 * length)]
    weights = symmetric(chain, np.where(chain[:, 1] == length - 3, 0.01, 1.0), 2 * length)
    group = recursive_cuts(weights, lambda nodes: len(nodes) < 1.5 * length)
    assert np.flatnonzero(np.diff(group)).tolist() == [length - 4]


def test_the_real_mask_gains_cells_and_loses_no_voxels(data):
    mask = tifffile.imread(data / "biofilm/ecoli_mask.tif")
    mended = refine(mask, VOXEL)
    assert 44 <= len(np.unique(mended)) - 1 <= 52
    assert np.count_nonzero(mended[mask > 0]) > 0.999 * np.count_nonzero(mask)


def shattered(truth, rng):
    """Ragged shards, about three a rod, which straddle neighbours as a watershed's do."""
    noise = ndimage.gaussian_filter(rng.normal(size=truth.shape), 1.5)
    height = ndimage.gaussian_filter(depth_map(truth > 0, VOXEL), 1) + 0.05 * noise / noise.std()
    peaks = (height == ndimage.maximum_filter(height, 9)) & (truth > 0)
    return watershed(-height, ndimage.label(peaks)[0], mask=height > 0.08)


def test_ragged_shards_are_regrouped_as_rods_with_a_flag():
    rods = next(grow_colony(Strain(division_length=5), 30, 2, chamber=8)).rods
    truth = paint(rods.moved(np.array([0.4, 4.5, 4.5])).thinned(0.85), (32, 90, 90), VOXEL)
    shards = shattered(truth, np.random.default_rng(0))
    result = refine_in_detail(shards, VOXEL)
    assert f1(truth, shards, iou=0.4) < 0.6
    assert f1(truth, result.labels, iou=0.4) > 0.8
    assert result.flags


def test_cocci_whose_labels_fill_the_space_between_them_are_not_chained_into_rods():
    rods = next(grow_colony(Strain(cocci=1), 60, 3, chamber=4)).rods
    labels = expand_labels(paint(rods.moved(np.array([0.4, 2.5, 2.5])), (45, 50, 50), VOXEL), 1.5)
    result = refine_in_detail(labels, VOXEL)
    assert not result.flags
