import cv2
import numpy as np
import pytest
from figures.armcage.footage import Footage
from figures.armcage.styles import SETS

import cytoloom
from cytoloom.counting.network import read_model, write_model
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.counting.watching import watch
from cytoloom.picture import Still
from cytoloom.simulation.assay.film import Film
from cytoloom.training.mosquito.course import train
from cytoloom.weights import BIOFILM, MOSQUITO


@pytest.fixture(scope="module")
def film():
    return Film(1, (480, 320), seconds=4, rate=15, most=8, length=24)


@pytest.fixture(scope="module")
def pictures(film):
    return list(film)


def overlap(one, other):
    one, other = (cv2.convexHull(outline.astype(np.float32)) for outline in (one, other))
    shared = cv2.intersectConvexConvex(one, other)[0]
    return shared / (cv2.contourArea(one) + cv2.contourArea(other) - shared)


def test_counts_and_landings_follow_the_truth_in_a_style_that_was_not_trained_on():
    film = Footage(SETS["tune"][0], seconds=4, rate=15)
    found = cytoloom.count_mosquitoes(Still(frame / 15, rgb) for frame, rgb in enumerate(film))
    error = found.counts["count"].to_numpy(float) - film.counts["count"]
    assert film.counts["count"].nunique() > 1
    assert np.sqrt((error**2).mean()) < 0.5
    long_enough = film.landings.end_frame - film.landings.start_frame + 1 >= 0.25 * 15
    assert abs(len(found.landings) - long_enough.sum()) <= 1
    whole = found.landings[~found.landings.start_seen & ~found.landings.end_seen]
    assert len(whole) >= 1


def test_a_window_that_the_user_gives_follows_the_arm(film, pictures):
    def jolted(frame):
        shift = np.array([[1, 0, 1.5 * frame], [0, 1, -0.5 * frame]])
        pixels = cv2.warpAffine(pictures[frame].rgb(), shift, (480, 320), borderMode=cv2.BORDER_REPLICATE)
        return Still(frame / 15, pixels)

    seen = watch(map(jolted, range(30)), MosquitoSettings(window=film.outline(0)))
    assert abs(seen.outline(29) - film.outline(29) - (43.5, -14.5)).max() < 3
    assert not seen.flags


def test_frames_before_the_arm_comes_in_have_no_count(film, pictures):
    empty = [Still(frame / 15 - 1, np.full((320, 480, 3), 120, np.uint8)) for frame in range(15)]
    seen = watch(empty + pictures[:30])
    assert not seen.frames.has_window[:15].any() and seen.frames.has_window[20:].all()
    assert overlap(seen.outline(44), film.outline(29)) > 0.93
    assert "counts are empty" in seen.flags[0]


@pytest.mark.parametrize("noise", [0, 60])
def test_a_video_with_no_window_is_refused(noise):
    rng = np.random.default_rng(0)
    frames = rng.integers(100, 101 + noise, (4, 240, 320, 3), np.uint8)
    with pytest.raises(cytoloom.InputError, match="No netted window"):
        cytoloom.count_mosquitoes(Still(index / 4, frame) for index, frame in enumerate(frames))


def test_a_window_outside_the_frame_is_refused(pictures):
    with pytest.raises(cytoloom.InputError, match="480 pixels wide"):
        watch(pictures, MosquitoSettings(window="100,100 1800,100 1800,1000"))


def test_fine_tuning_changes_the_detector_alone_and_is_stored(film, pictures, tmp_path):
    tuned = train([(pictures[0].rgb(), film.places(0)[:, :2])], read_model(), steps=2)
    write_model(tmp_path / "tuned.safetensors", tuned)
    before, after = read_model().state_dict(), read_model(tmp_path / "tuned.safetensors").state_dict()
    changed = {name.split(".")[0] for name in before if not before[name].equal(after[name])}
    assert changed == {"detector"}


def test_the_biofilm_model_is_not_taken_for_a_mosquito_model():
    with pytest.raises(cytoloom.InputError, match="not a mosquito model"):
        MOSQUITO.check(BIOFILM.shipped)
