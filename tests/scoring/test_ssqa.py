import numpy as np
import pytest
from scipy import ndimage

from cytoloom.errors import InputError
from cytoloom.scoring import image_quality
from cytoloom.scoring.ssqa import patch_statistics, similarity, ssqa, stretched


def blobs(seed, noise, shape=(12, 48, 48)):
    rng = np.random.default_rng(seed)
    return (ndimage.gaussian_filter(rng.normal(size=shape), 2) > 0.03) + rng.normal(0, noise, shape)


def test_unpaired_images_of_one_look_score_as_the_reference_and_noisier_ones_far_worse():
    real = [blobs(seed, 0.1) for seed in range(4)]
    options = {"comparisons": 80, "patches": 4000}
    alike = ssqa(real, [300 + 50 * blobs(seed, 0.1) for seed in range(4, 8)], **options)
    noisy = ssqa(real, [blobs(seed, 0.8) for seed in range(4, 8)], **options)
    assert alike.scores.mean() < 2 * alike.reference.mean() < 0.2 * noisy.scores.mean()
    assert alike.iou > 0.5 > 0.05 > noisy.iou


@pytest.mark.parametrize("window", [3, 4])
def test_patch_statistics_are_those_of_every_whole_patch(window):
    image = blobs(0, 0.3, (9, 11))
    patches = np.lib.stride_tricks.sliding_window_view(stretched(image), (window, window))
    expected = [patches.mean(axis=(2, 3)).ravel(), patches.std(axis=(2, 3)).ravel()]
    assert patch_statistics(image, window) == pytest.approx(np.array(expected), abs=1e-4)


def test_similarity_is_luminance_times_contrast():
    assert similarity(np.array([[10.0], [10]]), np.array([[20.0], [30]])) == pytest.approx(0.8 * 0.6, 1e-4)


@pytest.mark.parametrize(
    "synthetic", [[], [np.zeros((8, 8))], [np.zeros((2, 8, 8))], [np.full((8, 8, 8), np.nan)]]
)
def test_unusable_sets_are_refused(synthetic):
    with pytest.raises(InputError):
        ssqa([blobs(0, 0.1)], synthetic)


def test_signal_to_background_falls_when_cells_leave_their_labels():
    labels = blobs(0, 0).astype(int)
    assert image_quality.signal_to_background(100 + 100 * labels, labels) == 2
    assert image_quality.signal_to_background(100 + 100 * np.roll(labels, 3, 2), labels) < 1.6


def test_library_scores_name_the_missing_extra(monkeypatch):
    monkeypatch.setattr(image_quality, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="quality"):
        image_quality.fid([blobs(0, 0.1)], [blobs(1, 0.1)])


@pytest.mark.skipif(not image_quality.has_quality_extra(), reason="needs the quality extra")
def test_brisque_scores_each_plane():
    scores = image_quality.brisque([blobs(0, 0.1)[:2]])
    assert scores.shape == (2,) and np.isfinite(scores).all()
