import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cytoloom import InputError, LabelFrame
from cytoloom.io.transforms import read_transforms, write_transforms
from cytoloom.registration.alignment import alignment
from cytoloom.registration.transform import Transform

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.uniform(0, 40, (30, 3))
TURN = Rotation.from_rotvec([70, 0, 0], degrees=True).as_matrix()
BENT = Transform(
    TURN * [1.3, 1.1, 1.1], np.array([1.0, 40, -5]), POINTS[:6], RANDOM.normal(0, 1, (6, 3)), 10.0
)


def test_inverse_undoes_a_smooth_map():
    assert np.allclose(BENT.inverse(BENT(POINTS)), POINTS, atol=1e-4)
    assert np.allclose([BENT.z_stretch, BENT.lateral_stretch, abs(BENT.turn_degrees)], [1.3, 1.1, 70])


def test_transforms_survive_their_file(tmp_path):
    write_transforms(tmp_path / "t.json", [BENT, Transform(failure="no cells")])
    bent, failed = read_transforms(tmp_path / "t.json")
    assert np.array_equal(bent(POINTS), BENT(POINTS))
    assert failed.failure == "no cells"


def test_a_newer_file_is_refused(tmp_path):
    (tmp_path / "t.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer"):
        read_transforms(tmp_path / "t.json")


def test_turned_frames_land_on_the_first():
    labels = np.zeros((4, 12, 12), np.uint8)
    labels[1:3, 2:5, 3:9], labels[1:3, 5:9, 3:5] = 1, 2
    frames = [LabelFrame(np.rot90(labels, turns, (1, 2)), (2.0, 1.0, 1.0)) for turns in range(3)]
    quarter = Transform(np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), np.array([0, 11.0, 0]))
    grid = alignment(frames, [quarter, quarter])
    for index, frame in enumerate(frames):
        assert np.array_equal(grid.resample(index, frame.labels, frame.voxel, labels=True), labels)


def test_the_grid_widens_to_hold_later_cells():
    first = LabelFrame(np.ones((2, 4, 4), np.uint8), (1.0, 1.0, 1.0))
    grid = alignment([first, first], [Transform(shift=np.array([0, 0, 3.0]))])
    assert grid.shape == (2, 4, 7)
    assert grid.resample(1, first.labels, first.voxel, labels=True)[..., :4].all()
