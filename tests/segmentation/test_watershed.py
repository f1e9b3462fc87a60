import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage.morphology import h_minima

from cytoloom.scoring.labels import f1
from cytoloom.segmentation.methods.watershed import segment
from cytoloom.segmentation.watershed.settings import WatershedSettings
from cytoloom.segmentation.watershed.threshold import hierarchy
from cytoloom.simulation.tissue import Dome, grow_dome, image_walls

AUTOMATIC = WatershedSettings()


@pytest.fixture(scope="module")
def dome():
    cells = next(grow_dome(1, Dome(radius_um=18, shift_um=0), seed=3)).cells
    return image_walls(cells, fading_um=15), cells.labels


@pytest.mark.parametrize("h", [0.02, 0.1])
def test_depths_give_the_h_minima_of_scikit_image(h):
    height = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(9, 20, 21)), 1).astype(np.float32)
    tree = hierarchy(height)
    expected = h_minima(height, h, ndimage.generate_binary_structure(3, 1))
    assert set(tree.floors[tree.depth >= h]) == set(np.flatnonzero(expected))


@pytest.mark.parametrize("every", [1, 3])
def test_finds_fading_cells_and_the_outside(dome, every):
    image, truth = (stack[::every] for stack in dome)
    found = segment(image, (0.5 * every, 0.3, 0.3), AUTOMATIC)
    assert f1(truth, found.labels) > 0.9
    assert np.mean((found.labels == 0) == (truth == 0)) > 0.97
    assert len(found.confidence) == found.labels.max() + 1
    assert set(found.estimates) == {"segment.h", "segment.smoothing_um"}
    assert np.mean(found.confidence[1:] < 0.5) < 0.1
    assert not found.flags


def test_cell_size_gain_and_offset_do_not_matter(dome):
    image, truth = (stack[::2] for stack in dome)
    for scale in (0.5, 3):
        found = segment(image * 40.0 + 5000, (scale, 0.3 * scale, 0.3 * scale), AUTOMATIC)
        assert f1(truth, found.labels) > 0.9


def test_cells_of_mixed_sizes_are_not_cut_up_by_noise():
    z, y, x = np.ogrid[:18, :96, :160]
    small = x < 64
    width = np.where(small, 16, 32)
    truth = 1 + z // 6 + 3 * (y // width) + 18 * (x // 16 * small + (2 + x // 32) * ~small)
    walls = ndimage.gaussian_filter(1.0 * ((z % 6 == 0) | (y % width == 0) | (x % width == 0)), 0.6)
    image = np.random.default_rng(0).poisson(10 + 40 * walls)
    assert f1(truth, segment(image, (1.0, 0.3, 0.3), AUTOMATIC).labels) > 0.95


def test_single_slice(dome):
    image, truth = (stack[-10:-9] for stack in dome)
    found = segment(image, (1.0, 0.3, 0.3), AUTOMATIC).labels
    assert f1(truth, found) > 0.75
    assert found[0, 0, 0] == 0


def test_a_given_h_is_used(dome):
    image = dome[0][::2]
    few, many = (segment(image, (1.0, 0.3, 0.3), WatershedSettings(h=h)) for h in (0.9, 0.2))
    assert few.labels.max() < many.labels.max()
    assert "segment.h" not in many.estimates


@pytest.mark.parametrize("shape", [(12, 64, 64), (1, 64, 64), (3, 5, 4)])
@pytest.mark.parametrize("noise", [0, 1])
def test_no_walls_gives_no_cells_and_a_flag(shape, noise):
    image = np.random.default_rng(0).normal(100, noise, shape)
    found = segment(image, (1.0, 0.3, 0.3), AUTOMATIC)
    assert not found.labels.any()
    assert "No cell walls" in found.flags[0]


def test_nuclei_are_flagged():
    random = np.random.default_rng(0)
    blobs = ndimage.gaussian_filter(4e4 * (random.random((20, 96, 96)) < 4e-4), (1.5, 4, 4))
    assert "walls" in segment(random.poisson(blobs + 20), (1.0, 0.3, 0.3), AUTOMATIC).flags[0]


def test_ovule_fills_its_crop(data):
    image, truth = (tifffile.imread(data / "tissue" / f"ovule_{part}.tif") for part in ("raw", "labels"))
    found = segment(image, (0.235, 0.15, 0.15), AUTOMATIC).labels
    assert found.all()
    assert f1(truth, found) > 0.79
