import cv2
import numpy as np
import pytest
from figures.armcage.insects import paste, sprite

from cytoloom.counting.hog_features import features, windows
from cytoloom.counting.methods import hog
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.training.mosquito.hog import train

SKIN = (215, 175, 150)


def scattered(length, seed=0, skin=SKIN):
    """Six mosquitoes, well apart, on a picture that is wider than high."""
    rng = np.random.default_rng(seed)
    rgb = (skin + rng.normal(0, 3, (6 * length, 8 * length, 3))).astype(np.uint8)
    places = (np.indices((3, 2)).reshape(2, -1).T * 2.5 + 1.5) * length
    for number, place in enumerate(places):
        paste(rgb, sprite(seed * 6 + number, length), place, rng.uniform(0, 7))
    return rgb, np.column_stack([places, np.full(6, length)])


def assert_found(boxes, marks):
    assert len(boxes) == len(marks)
    apart = np.linalg.norm(boxes[:, None, :2] - marks[:, :2], axis=2).min(axis=0)
    assert (apart < 0.3 * marks[:, 2]).all()


@pytest.mark.parametrize(("length", "skin"), [(16, SKIN), (34, (140, 105, 85)), (76, SKIN)])
def test_shipped_classifier_finds_each_mosquito_once_at_its_size(length, skin):
    rgb, marks = scattered(length, skin=skin)
    found = hog.detector(MosquitoSettings(method="hog"))(rgb)
    assert_found(found[found[:, 3] > 0.5], marks)
    assert found[0, 2] == pytest.approx(length, rel=0.3)


def test_size_is_learnt_after_an_empty_start():
    rgb, marks = scattered(40)
    detect = hog.detector(MosquitoSettings(method="hog"))
    assert detect(np.full_like(rgb, SKIN)).shape == (0, 4)
    found = [detect(rgb) for _ in range(7)][-1]
    assert_found(found[found[:, 3] > 0.5], marks)


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 90, 3)])
def test_a_sliver_of_a_picture_holds_nothing(shape):
    assert hog.detector(MosquitoSettings(method="hog"))(np.zeros(shape, np.uint8)).shape == (0, 4)


def test_sliding_equals_scoring_each_window():
    cells, classifier = features(scattered(18)[0], 18), hog.read_classifier()
    one_by_one = np.einsum("hijc,yxijc->hyx", classifier.weights, windows(cells))
    expected = one_by_one + classifier.bias[:, None, None]
    np.testing.assert_allclose(hog.class_scores(cells, classifier), expected, atol=1e-3)


def test_suppression_drops_a_repeat_along_the_body_and_keeps_a_neighbour_beside_it():
    repeat, surest, neighbour = [50, 60, 20, 3, np.pi / 2], [50, 50, 20, 5, np.pi / 2], [60, 50, 20, 2, 0]
    assert hog.suppress(np.array([repeat, surest, neighbour])).tolist() == [surest, neighbour]


def test_training_learns_to_pass_over_what_is_not_marked():
    def spotted(seed):
        rgb, marks = scattered(18, seed)
        for x in (50, 95):
            cv2.circle(rgb, (x, 50), 5, (30, 30, 30), -1)
        return rgb, marks

    classifier = train([spotted(seed) for seed in range(6)], rounds=2)
    rgb, marks = spotted(99)
    boxes = hog.scan(rgb, 18, classifier)
    assert_found(boxes[:6], marks)
    assert (boxes[6:, 3] < 0).all()
