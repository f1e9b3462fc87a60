import numpy as np
import pytest

from cytoloom import prepare
from cytoloom.geometry.moments import moments
from cytoloom.microscope import Skew
from cytoloom.preparation.deskew import deskew, deskewed_shape, deskewed_voxel
from cytoloom.preparation.scan_direction import settle_direction
from cytoloom.preparation.settings import PrepareSettings
from cytoloom.preparation.step import prepare_in_detail

VOXEL = (0.3, 0.1, 0.1)
ANGLE = 32
RADIUS = 0.6
# Over the coverslip: height, across the stage's travel, and along it.
BALLS = [(1.6, 1 + 1.4 * (number % 3), 5 + 1.5 * number) for number in range(7)]


def scan(direction, axis="x", balls=BALLS):
    """Balls at one height, as a tilted sheet sees them while the stage carries them through it."""
    plane, row, column = np.indices((66, 48, 64)) * np.reshape(VOXEL, (3, 1, 1, 1))
    height = column * np.sin(np.radians(ANGLE))
    along = plane + direction * (column - 3.2) * np.cos(np.radians(ANGLE))
    distance = np.min(
        [np.sqrt((height - h) ** 2 + (row - y) ** 2 + (along - u) ** 2) for h, y, u in balls], axis=0
    )
    image = np.random.default_rng(0).poisson(200 + 400 / (1 + np.exp((distance - RADIUS) / 0.08)))
    return image if axis == "x" else image.swapaxes(1, 2)


@pytest.mark.parametrize("rotate", [False, True])
@pytest.mark.parametrize("axis", ["x", "y"])
@pytest.mark.parametrize("direction", [1, -1])
def test_balls_come_out_round_with_no_direction_given(direction, axis, rotate):
    from scipy.ndimage import label

    settings = PrepareSettings(skew_angle=ANGLE, skew_axis=axis, rotate=rotate)
    raw = scan(direction, axis)
    result = prepare_in_detail(raw[None], VOXEL, settings, skew=settings.skew())
    assert result.estimates["prepare.skew_direction"] == direction and not result.flags
    assert result.estimates["prepare.background"] == pytest.approx(200, abs=2)
    assert result.image.shape == deskewed_shape(raw.shape, VOXEL, Skew(ANGLE, axis, direction), rotate=rotate)
    balls = moments(label(result.image > 200)[0], result.voxel)
    assert len(balls.label) == len(BALLS)
    np.testing.assert_allclose(np.sqrt(5 * np.linalg.eigvalsh(balls.covariance)), RADIUS, rtol=0.08)
    assert (np.ptp(balls.centre[:, 0]) < 0.05) == rotate


def test_wedges_are_exactly_zero_and_the_rest_is_whole():
    skew = Skew(ANGLE, "x", 1)
    image = deskew(np.full((10, 3, 20), 7), VOXEL, skew)
    assert deskewed_voxel(VOXEL, skew)[0] == pytest.approx(0.3 * np.sin(np.radians(ANGLE)))
    assert not image[0, :, 20:].any() and not image[-1, :, :22].any()
    np.testing.assert_allclose(image[image != 0], 7, rtol=1e-6)
    assert np.count_nonzero(image, axis=2).min() == 19


def test_a_wrong_direction_is_obeyed_and_flagged():
    verdict = settle_direction(scan(1), VOXEL, Skew(ANGLE, "x", -1))
    assert verdict.skew.direction == -1 and "other way" in verdict.flags[0]


def test_an_empty_scan_says_that_its_direction_is_unclear():
    verdict = settle_direction(scan(1, balls=[(20, 0, 0)]), VOXEL, Skew(ANGLE))
    assert not verdict.is_clear and "skew_direction" in verdict.flags[0]


@pytest.mark.parametrize("direction", [1, -1])
def test_a_stack_is_never_deskewed_twice(direction):
    once = prepare(scan(direction), VOXEL, PrepareSettings(skew_angle=ANGLE))
    assert settle_direction(once, VOXEL, Skew(ANGLE)).skew is None
    assert settle_direction(once, VOXEL, Skew(ANGLE), insist=True).skew is not None
