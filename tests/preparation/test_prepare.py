import numpy as np
import pytest
from scipy import ndimage

from cytoloom import InputError, prepare
from cytoloom.preparation.settings import PrepareSettings
from cytoloom.preparation.step import prepare_in_detail
from cytoloom.preparation.strains import class_cells

VOXEL = (0.1, 0.1, 0.1)
SHAPE = (28, 84, 84)


def cocci(count, seed=0):
    """Labels of balls 0.8 um wide that do not overlap."""
    rng = np.random.default_rng(seed)
    centres = []
    for point in rng.integers(4, np.array(SHAPE) - 4, (20 * count, 3)):
        if len(centres) < count and (
            not centres or np.linalg.norm(np.array(centres) - point, axis=1).min() > 8
        ):
            centres.append(point)
    seeds = np.zeros(SHAPE, int)
    seeds[tuple(np.transpose(centres))] = np.arange(1, len(centres) + 1)
    distance, nearest = ndimage.distance_transform_edt(seeds == 0, return_indices=True)
    return seeds[tuple(nearest)] * (distance <= 4)


def counts(light, seed=0):
    return np.random.default_rng(seed).poisson(200 + ndimage.gaussian_filter(light * 1.0, (2, 1.2, 1.2)))


@pytest.fixture(scope="module")
def dense():
    return cocci(170)


@pytest.fixture(scope="module")
def raw():
    return counts(300 * (cocci(30) > 0))


def detail(*channels, **settings):
    return prepare_in_detail(
        np.stack(channels), VOXEL, PrepareSettings(**settings), chosen=range(len(channels))
    )


def test_the_background_is_found_among_few_cells_or_many(raw, dense):
    for image in (raw, counts(300 * (dense > 0))):
        result = detail(image)
        assert result.estimates["prepare.background"] == pytest.approx(200, abs=4)
        assert result.image.min() < 0 and not result.flags


def test_an_offset_or_a_scale_changes_nothing_and_padding_is_zero(raw):
    padded = np.pad(raw, ((0, 9), (0, 0), (40, 0)))
    clean = prepare(padded, VOXEL)
    assert not clean[-9:].any() and not clean[..., :40].any()
    assert np.median(clean[:-9, :, 40:]) == pytest.approx(0, abs=5)
    np.testing.assert_allclose(prepare(padded + 1000, VOXEL), clean, atol=1e-3)
    np.testing.assert_allclose(prepare(padded / 512, VOXEL) * 512, clean, atol=1e-3)


def test_a_missing_mosaic_tile_is_padding(raw):
    mosaic = raw.copy()
    mosaic[:, :42, :42] = 0
    result = detail(mosaic)
    assert result.estimates["prepare.background"] == pytest.approx(200, abs=4)
    assert not result.image[:, :42, :42].any()


@pytest.mark.parametrize("count", [1, 30])
def test_a_background_that_is_already_zero_stays(count):
    masked = (cocci(count) > 0) * np.random.default_rng(0).normal(1000, 30, SHAPE).astype(np.float32)
    np.testing.assert_array_equal(prepare(masked, VOXEL), masked)


def test_dark_frames_and_flat_fields_are_undone(raw):
    dark = np.random.default_rng(1).uniform(90, 150, SHAPE[1:])
    gain = np.linspace(0.5, 1.5, SHAPE[2]) * np.ones(SHAPE[1:])
    corrected = prepare(raw * gain + dark, VOXEL, dark=dark, flat=5000 * gain + dark)
    np.testing.assert_allclose(corrected, prepare(raw, VOXEL), atol=0.01)


def test_saturated_and_blank_frames_are_flagged(raw):
    assert "saturated" in detail(np.minimum(raw, 380)).flags[0]
    for blank in (counts(np.zeros(SHAPE)), np.zeros(SHAPE), np.full(SHAPE, 100)):
        assert "blank" in detail(blank).flags[0]


def test_a_background_may_be_given_for_each_channel(raw):
    channels = detail(raw, raw, background=(10, 30), align_channels=False).channels
    np.testing.assert_array_equal(channels, [raw - 10, raw - 30])
    with pytest.raises(InputError, match="2 levels for 1 channels"):
        detail(raw, background=(10, 30))


def test_nans_are_refused():
    with pytest.raises(InputError, match="NaN"):
        prepare(np.full((2, 3, 4), np.nan), VOXEL)


@pytest.mark.parametrize("shared", [0, 1])
def test_strains_are_aligned_evened_and_classed(dense, shared):
    strain = np.append(0, np.random.default_rng(0).integers(1, 3, dense.max()))
    first, second = strain[dense] == 1, strain[dense] == 2
    moved = ndimage.shift(120.0 * (second + shared * first), (2, -3, 1.5), order=1)
    result = detail(counts(600 * first), counts(moved, seed=1))
    assert result.estimates["prepare.channel_shifts"][0] == pytest.approx([-0.2, 0.3, -0.15], abs=0.1)
    means = [ndimage.mean(channel, dense, np.arange(1, dense.max() + 1)) for channel in result.channels]
    assert np.mean(class_cells(np.transpose(means)) + 1 == strain[1:]) > 0.98
    if not shared:
        assert result.image[second].mean() == pytest.approx(result.image[first].mean(), rel=0.2)


@pytest.mark.parametrize("count", [2, 8, 30])
def test_scattered_strains_are_not_moved_onto_each_other(count):
    labels = cocci(count, seed=count)
    result = detail(counts(300 * (labels % 2)), counts(300 * (labels > 0) * (1 - labels % 2), seed=1))
    assert result.estimates["prepare.channel_shifts"] == [[0, 0, 0]]
    assert "left in place" in result.flags[0]


def test_an_empty_channel_adds_no_noise(raw):
    np.testing.assert_array_equal(detail(raw, counts(np.zeros(SHAPE), seed=1)).image, prepare(raw, VOXEL))


@pytest.mark.parametrize("bleed", [0, 0.2])
@pytest.mark.parametrize("rare", [0, 2, 50])
def test_a_strain_may_be_rare_or_absent(rare, bleed):
    rng = np.random.default_rng(0)
    truth = np.arange(100) < rare
    colours = np.where(truth[:, None], [0, 90], [900, 900 * bleed])
    intensities = colours * rng.uniform(0.5, 1.5, (100, 1)) + rng.normal(0, 2, (100, 2))
    np.testing.assert_array_equal(class_cells(intensities), truth)
