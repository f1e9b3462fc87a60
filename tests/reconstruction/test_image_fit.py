import numpy as np
import pytest
from scipy import ndimage

from cytoloom import InputError, reconstruct
from cytoloom.geometry.rods import Rods, paint, straight_rods
from cytoloom.reconstruction.methods import image_fit

VOXEL, SHAPE = (0.1, 0.1, 0.1), (40, 64, 64)


@pytest.fixture(scope="module")
def rods():
    rng = np.random.default_rng(0)
    direction = rng.normal(size=(4, 3))
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    centre = np.array([[2, 1.8, 1.8], [2, 1.8, 4.6], [2, 4.6, 1.8], [2, 4.6, 4.6]])
    return straight_rods(
        np.arange(1, 5), centre, direction, np.full(4, 1.5), np.array([0.36, 0.4, 0.44, 0.48])
    )


def imaged(rods, stain):
    """Drawn on a grid twice as fine, blurred most along z, and noisy."""
    fine, shape = (0.05,) * 3, tuple(2 * side for side in SHAPE)

    def solid(outward):
        return np.float32(paint(Rods(rods.label, rods.axis, rods.radius + outward), shape, fine) > 0)

    light = solid(0) if stain == "cytosol" else 4 * (solid(0.03) - solid(-0.03))
    image = ndimage.gaussian_filter(light, (6, 2.6, 2.6))[::2, ::2, ::2]
    return 240 * image + np.random.default_rng(1).normal(0, 12, SHAPE)


def too_wide(rods):
    return paint(Rods(rods.label, rods.axis, np.full(4, 0.47)), SHAPE, VOXEL)


@pytest.mark.parametrize(("stain", "slices"), [("cytosol", 1), ("membrane", 1), ("cytosol", 2)])
def test_labels_drawn_too_wide_get_the_sizes_that_the_image_shows(rods, stain, slices):
    made = reconstruct(
        too_wide(rods)[::slices], (0.1 * slices, 0.1, 0.1), image=imaged(rods, stain)[::slices]
    )
    volume = np.pi * rods.radius**2 * (rods.length - 2 * rods.radius / 3)
    assert made.models.width == pytest.approx(2 * rods.radius, rel=0.05)
    assert made.models.length == pytest.approx(rods.length, rel=0.05)
    assert made.models.volume == pytest.approx(volume, rel=0.1)
    assert made.cells.volume_and_area()[0] == pytest.approx(made.models.volume.sum(), rel=0.03)


def test_neither_tiles_nor_the_scale_of_the_image_change_the_sizes(rods, monkeypatch):
    labels, image = too_wide(rods), imaged(rods, "cytosol")
    whole = reconstruct(labels, VOXEL, image=image).models.width
    assert reconstruct(labels, VOXEL, image=image / 65535).models.width == pytest.approx(whole, rel=0.002)
    monkeypatch.setattr(image_fit, "_TILE", 4)
    assert reconstruct(labels, VOXEL, image=image).models.width == pytest.approx(whole, rel=0.02)


@pytest.mark.parametrize("level", [0, 50])
def test_an_image_of_something_else_leaves_the_sizes_alone_and_is_flagged(rods, level):
    image = level * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=SHAPE), 1.5)
    made = reconstruct(too_wide(rods), VOXEL, image=image)
    assert made.models.width == pytest.approx(reconstruct(too_wide(rods), VOXEL).models.width)
    assert any("explain the image poorly" in flag for flag in made.flags)


@pytest.mark.parametrize("shape", [(1, 30, 30), (3, 30, 30), (24, 24, 24)])
def test_thin_stacks_and_cut_cells_keep_finite_sizes(shape):
    labels = np.zeros(shape, np.int32)
    labels[:8, :8, :20], labels[-1, -1, -1] = 1, 2
    models = reconstruct(labels, VOXEL, image=ndimage.gaussian_filter(labels * 1.0, 1)).models
    assert (models.volume > 0).all() and np.isfinite(models.axis).all()


def test_the_image_must_share_the_grid(rods):
    with pytest.raises(InputError, match="one grid"):
        reconstruct(too_wide(rods), VOXEL, image=np.zeros((3, 3, 3)))
