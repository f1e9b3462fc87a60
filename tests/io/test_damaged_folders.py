from pathlib import Path

import numpy as np
import pytest
import zarr

from cytoloom.errors import InputError
from cytoloom.io.filenames import time_points
from cytoloom.io.images import open_scenes

CAMERA = np.random.default_rng(0).poisson(100, (2, 5, 12, 12)).astype(np.uint16)


def store(folder, pixels, version, **layout):
    header = {"multiscales": [{"axes": list("tzyx"), "datasets": [{"path": "0"}]}]}
    root = zarr.open_group(folder / "a.zarr", mode="w", zarr_format=version, attributes=header)
    root.create_array("0", data=pixels, **{"chunks": (1, 2, 8, 8)} | layout)
    return folder / "a.zarr"


def frames(path):
    with open_scenes(path) as [scene]:
        return np.concatenate([scene.read(time) for time in range(2)])


@pytest.mark.parametrize(
    ("version", "layout", "lost"),
    [
        (2, {}, "0/1.2.1.0"),
        (2, {}, "0/1.*"),
        (3, {}, "0/c/0/0/0/1"),
        (3, {"shards": (1, 4, 8, 8)}, "0/c/1/1/0/0"),
    ],
)
def test_a_lost_chunk_is_noticed(tmp_path, version, layout, lost):
    path = store(tmp_path, CAMERA, version, **layout)
    for chunk in list(path.glob(lost)):
        chunk.unlink()
    with pytest.raises(InputError, match=r"a\.zarr: its chunk 0/.* is missing"):
        frames(path)


@pytest.mark.parametrize("version", [2, 3])
def test_sparse_labels_are_read(tmp_path, version):
    labels = np.zeros_like(CAMERA)
    labels[0, 1:3, 2:5, 2:5] = 7
    np.testing.assert_array_equal(frames(store(tmp_path, labels, version)), labels)


@pytest.mark.parametrize("copy", ["a_1 (1)", "a_1(2)", "a_1 - Copy", "a_1 - Copy (2)", "a_1 copy 2", "a_1 2"])
def test_a_copy_is_no_time_point(copy):
    with pytest.raises(InputError, match=r"second copy of a_1\.tif"):
        time_points([Path(f"{name}.tif") for name in ("a_1", copy, "a_2")])


@pytest.mark.parametrize("names", [("a (1)", "a (2)", "a (10)"), ("a 1", "a 2", "a 3")])
def test_numbers_in_brackets_can_count_time_points(names):
    assert [path.stem for [path] in time_points([Path(f"{name}.tif") for name in names]).values()] == list(
        names
    )
