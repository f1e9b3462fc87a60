import numpy as np
import pytest
import tifffile

from cytoloom.io.stacks import read_channels, read_stack, write_stack

VOXEL = (0.35, 0.1, 0.104)


@pytest.mark.parametrize("shape", [(1, 5, 6), (3, 4, 3), (4, 1, 1), (2, 1, 4, 3)])
def test_a_stack_keeps_its_axes_and_voxel_size(tmp_path, shape):
    image = np.random.default_rng(0).random(shape, np.float32)
    write_stack(tmp_path / "a.ome.tif", image, VOXEL)
    read, voxel = read_stack(tmp_path / "a.ome.tif")
    np.testing.assert_array_equal(read, image, strict=True)
    assert voxel == VOXEL


@pytest.mark.parametrize(("top", "dtype"), [(0, "u1"), (255, "u1"), (256, "u2"), (70_000, "u4")])
def test_labels_take_the_smallest_type(tmp_path, top, dtype):
    write_stack(tmp_path / "a.ome.tif", np.full((2, 3, 4), top), VOXEL)
    labels, _ = read_stack(tmp_path / "a.ome.tif")
    assert labels.dtype == dtype and (labels == top).all()


@pytest.mark.parametrize("names", [["GFP"], ['<µ & "m">', "RFP"]])
def test_channels_keep_their_names(tmp_path, names):
    write_stack(tmp_path / "a.ome.tif", np.ones((len(names), 2, 3, 4)), VOXEL, names)
    channels, _ = read_channels(tmp_path / "a.ome.tif")
    assert list(channels) == names and channels[names[0]].shape == (2, 3, 4)


def test_imagej_finds_the_voxel_size_and_files_repeat_exactly(tmp_path):
    for name in "ab":
        write_stack(tmp_path / name / "t.ome.tif", np.ones((2, 3, 4), bool), VOXEL)
    with tifffile.TiffFile(tmp_path / "a/t.ome.tif") as file:
        assert file.pages[0].resolution == pytest.approx((1 / 0.104, 10))
        assert (file.imagej_metadata["unit"], file.imagej_metadata["spacing"]) == ("micron", 0.35)
    assert (tmp_path / "a/t.ome.tif").read_bytes() == (tmp_path / "b/t.ome.tif").read_bytes()
