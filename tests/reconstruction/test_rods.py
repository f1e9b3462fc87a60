import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cytoloom import InputError, reconstruct
from cytoloom.geometry.rods import Rods, paint

VOXEL = (0.1, 0.1, 0.1)


def bent_rod(cylinder, radius, turn, seed, voxel=VOXEL, waves=0):
    """The labels of one rod whose axis turns by `turn` radians in all, at a random orientation."""
    along = (np.arange(40) + 0.5) / 40
    heading = turn * (np.sin(2 * np.pi * waves * along) if waves else along)
    steps = np.c_[0 * heading, np.sin(heading), np.cos(heading)] * cylinder / 40
    axis = Rotation.random(rng=seed).apply(np.cumulative_sum(steps, axis=0, include_initial=True))
    axis += radius + 0.53 - axis.min(axis=0)
    shape = tuple(((axis.max(axis=0) + radius + 0.6) / voxel).astype(int))
    return paint(Rods(np.array([5]), axis[None], np.array([radius])), shape, voxel)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("cylinder", "turn"),
    [(0, 0), (0.8, 0), (2.2, 0), (2.5, 1.0), (6, np.pi / 2), (6, np.pi), (9, 1.5 * np.pi)],
)
def test_rods_of_any_bend_and_orientation_are_measured(cylinder, turn, seed):
    models = reconstruct(bent_rod(cylinder, 0.4, turn, seed), VOXEL).models
    length = cylinder + 0.8
    assert models.length == pytest.approx(length, rel=0.03)
    assert models.width == pytest.approx(0.8, rel=0.03)
    assert models.area == pytest.approx(np.pi * 0.8 * length, rel=0.03)
    assert models.curvature == pytest.approx(turn / max(cylinder, 0.1), abs=0.05)
    assert models.fit > 0.97


def test_a_winding_filament_is_measured_along_its_axis():
    assert reconstruct(bent_rod(15, 0.4, 0.7, 0, waves=1.5), VOXEL).models.length == pytest.approx(
        15.8, rel=0.02
    )


@pytest.mark.parametrize("seed", range(4))
def test_thick_slices_do_not_bias_the_size(seed):
    voxel = (0.3, 0.08, 0.08)
    models = reconstruct(bent_rod(2.2, 0.45, 0, seed, voxel), voxel).models
    assert models.length == pytest.approx(3.1, rel=0.03)
    assert models.width == pytest.approx(0.9, rel=0.04)


def test_pointed_and_blunt_cells_are_measured_to_their_poles():
    z, y, x = np.ogrid[-8:8, -8:8, -30:30]
    ellipsoid = (z / 5.2) ** 2 + (y / 5.2) ** 2 + ((x + 0.3) / 25) ** 2 < 1
    cylinder = (z**2 + y**2 < 5.2**2) & (abs(x + 0.5) < 25)
    for labels in (ellipsoid, cylinder):
        assert reconstruct(labels, VOXEL).models.length == pytest.approx(5, rel=0.03)


def test_a_single_plane_is_measured_in_the_plane():
    y, x = np.ogrid[-20:20, -30:30]
    along, across = 0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x
    labels = (np.hypot(np.maximum(abs(along) - 11, 0), across) < 4.5)[None]
    models = reconstruct(labels, (5.0, 0.1, 0.1)).models
    assert (*models.length, *models.width) == pytest.approx((3.1, 0.9), rel=0.03)
    assert (*models.volume, *models.area) == pytest.approx((1.78, 8.77), rel=0.06)


def test_a_stray_voxel_does_not_stretch_its_cell():
    labels = np.pad(bent_rod(2.2, 0.4, 0, 1), ((0, 0), (0, 0), (0, 200)))
    labels[3, 3, -2] = 5
    assert reconstruct(labels, VOXEL).models.length == pytest.approx(3, rel=0.02)


@pytest.mark.parametrize(
    ("labels", "voxel", "cause"),
    [
        (np.zeros((4, 4), int), VOXEL, "z, y, x"),
        (np.zeros((4, 4, 4)), VOXEL, "integer"),
        (np.full((4, 4, 4), -1), VOXEL, "below"),
        (np.zeros((4, 4, 4), int), (0.1, 0, 0.1), "voxel size"),
    ],
)
def test_what_is_no_label_image_is_refused(labels, voxel, cause):
    with pytest.raises(InputError, match=cause):
        reconstruct(labels, voxel)
