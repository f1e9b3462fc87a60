import numpy as np
import pytest
import torch
from scipy import ndimage, signal
from skimage.restoration import richardson_lucy

from cytoloom import InputError, deconvolve
from cytoloom.deconvolution.measured_psf import centre, half_widths
from cytoloom.deconvolution.psf import choose_psf
from cytoloom.deconvolution.settings import DeconvolveSettings
from cytoloom.microscope import MeasuredPsf, Optics, Skew

VOXEL = (0.1, 0.1, 0.1)
DEFAULTS = DeconvolveSettings()
INNER = np.s_[8:-8, 8:-8, 8:-8]


def gaussian(sigma=(2.5, 1.3, 1.3), shape=(21, 11, 11), at=None):
    at = (np.array(shape) - 1) / 2 if at is None else at
    squared = sum(
        ((axis - middle) / s) ** 2 for axis, middle, s in zip(np.indices(shape), at, sigma, strict=True)
    )
    return np.exp(-squared / 2) / np.exp(-squared / 2).sum()


def scene(background, shape=(37, 61, 67)):
    """The true object, and its noisy picture."""
    rng = np.random.default_rng(0)
    cells = ndimage.distance_transform_edt(rng.random(shape) > 4e-4) < 4
    blurred = np.maximum(signal.fftconvolve(300.0 * cells, gaussian(), "same"), 0)
    return 300.0 * cells + background, rng.poisson(blurred + background).astype(np.float32)


def rms(difference):
    return np.sqrt(np.mean(difference**2))


@pytest.mark.parametrize("background", [0, 200])
def test_it_is_as_close_to_the_truth_as_ten_plain_iterations(background):
    truth, image = scene(background)
    ours, plain = deconvolve(image, gaussian()), richardson_lucy(image, gaussian(), 10, clip=False)
    assert ours.dtype == np.float32 and ours.min() >= 0
    assert rms(ours - truth) < rms(plain - truth)
    assert rms((ours - truth)[INNER]) < rms((plain - truth)[INNER])
    assert ours.sum() == pytest.approx(image.sum(), rel=0.005)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_bright_face_does_not_ring_or_reach_the_dark_face_opposite(axis):
    image = 200 + 100 * np.cos(np.pi * (np.indices((48, 40, 41))[axis] + 0.5) / (48, 40, 41)[axis])
    np.testing.assert_allclose(deconvolve(image, gaussian()), image, atol=4)


def test_noise_about_zero_is_neither_amplified_nor_clipped_and_padding_stays_empty():
    image = np.random.default_rng(0).normal(0, 10, (30, 48, 48))
    image[:, :, :10] = image[-5:] = 0
    restored = deconvolve(image, gaussian())
    assert restored.std() < image.std() and abs(restored.mean() - image.mean()) < 0.05
    assert not restored[:, :, :10].any() and not restored[-5:].any()


def test_haze_does_not_ring_against_a_wedge():
    image = np.random.default_rng(0).normal(0, 1, (24, 30, 90))
    image[:, 15:] += 100
    for z, plane in enumerate(image):
        plane[:, : 2 * z] = plane[:, 2 * z + 40 :] = 0
    np.testing.assert_allclose(deconvolve(image, gaussian())[:, 24:], image[:, 24:], atol=7)


def test_tiles_leave_no_seams_and_cores_change_nothing():
    _, image = scene(50, (24, 130, 121))
    whole = deconvolve(image, gaussian())
    tiled = deconvolve(image, gaussian(), DeconvolveSettings(tile_voxels=300_000))
    assert 0 < np.abs(tiled - whole)[:, 6:-6, 6:-6].max() < 0.002 * whole.max()
    threads = torch.get_num_threads()
    torch.set_num_threads(3 - min(threads, 2))
    try:
        np.testing.assert_allclose(deconvolve(image, gaussian()), whole, rtol=1e-4, atol=1e-3)
    finally:
        torch.set_num_threads(threads)


@pytest.mark.parametrize(
    "psf",
    [gaussian(), gaussian(shape=(20, 12, 12)), 7 * gaussian(shape=(61, 21, 21), at=(20.3, 12.5, 8))],
    ids=["odd", "even", "deeper than the stack and off centre"],
)
def test_nothing_shifts(psf):
    image = 1e5 * gaussian((3, 2, 2), (25, 32, 32), at=(12, 15.5, 14))
    restored = deconvolve(image, psf)
    assert ndimage.center_of_mass(restored) == pytest.approx((12, 15.5, 14), abs=0.05)
    assert restored.max() > 1.5 * image.max()


@pytest.mark.parametrize("shape", [(1, 20, 20), (2, 3, 1), (20, 20)])
def test_thin_and_blank_images(shape):
    psf = gaussian() if len(shape) == 3 else gaussian()[10]
    image = np.random.default_rng(0).integers(90, 110, shape, np.uint8)
    assert deconvolve(image, psf).mean() == pytest.approx(image.mean(), rel=0.02)
    np.testing.assert_array_equal(deconvolve(np.zeros(shape), psf), np.zeros(shape))


@pytest.mark.parametrize("psf", [np.zeros((3, 3, 3)), np.full((3, 3, 3), np.nan), np.ones((3, 3))])
def test_an_unusable_psf_is_refused(psf):
    with pytest.raises(InputError, match="PSF"):
        deconvolve(np.ones((4, 4, 4)), psf)


def test_a_raw_bead_is_cleaned_centred_and_resampled():
    shape = (61, 64, 64)
    light = gaussian((6, 3, 3), shape, (25.4, 40, 20.5)) + 0.4 * gaussian((6, 3, 3), shape, (30, 12, 50))
    bead = np.random.default_rng(0).poisson(140 + 3e6 * light)
    bead[5, 5, 5] = 60_000
    psf = choose_psf((0.2, 0.1, 0.1), DEFAULTS, MeasuredPsf(bead, (0.05, 0.05, 0.05))).image
    middle = np.array(psf.shape) // 2
    assert psf.sum() == pytest.approx(1) and ndimage.center_of_mass(psf) == pytest.approx(middle, abs=0.05)
    assert half_widths(psf, np.array([0.2, 0.1, 0.1])) == pytest.approx([0.71, 0.35, 0.35], rel=0.1)


def test_a_stack_with_no_bead_is_refused():
    noise = np.random.default_rng(0).poisson(140, (21, 32, 32))
    with pytest.raises(InputError, match="no bead"):
        choose_psf(VOXEL, DEFAULTS, MeasuredPsf(noise, VOXEL))


@pytest.mark.parametrize("direction", [1, -1])
def test_the_psf_leans_as_a_rotated_stack_does(direction):
    from cytoloom.preparation.deskew import deskew

    skew, step = Skew(32, "x", direction), (0.15, 0.1, 0.1)
    plane, y, x = np.indices((61, 15, 101)) - np.reshape([30, 7, 50], (3, 1, 1, 1))
    z, x = plane * 1.5 * np.sin(np.radians(32)), x + direction * plane * 1.5 * np.cos(np.radians(32))
    scanned = np.exp(-((z / 4) ** 2 + (y / 1.5) ** 2 + (x / 1.5) ** 2) / 2)

    def lean(psf):
        offsets = np.indices(psf.shape) - centre(psf)[:, None, None, None]
        return np.average(offsets[0] * offsets[2], weights=psf)

    seen = lean(deskew(scanned, step, skew, rotate=True))
    for measured in (
        MeasuredPsf(gaussian((4, 1.5, 1.5), (33, 15, 15)), VOXEL),
        MeasuredPsf(scanned, step, skew),
    ):
        assert lean(choose_psf(VOXEL, DEFAULTS, measured, skew=skew, rotated=True).image) == pytest.approx(
            seen, rel=0.1
        )


def test_modelled_psfs_have_the_textbook_widths_and_say_what_they_assume():
    fine = (0.03, 0.02, 0.02)
    psfs = {
        kind: choose_psf(fine, DEFAULTS, optics=Optics(kind, 1.1))
        for kind in ("widefield", "confocal", "light_sheet")
    }
    wide, confocal, sheet = (half_widths(psf.image, np.array(fine)) for psf in psfs.values())
    lateral, axial = 0.51 * 0.52 / 1.1, 0.88 * 0.52 / (1.333 - np.sqrt(1.333**2 - 1.1**2))
    assert wide == pytest.approx([axial, lateral, lateral], rel=0.07)
    assert (confocal < wide).all() and sheet[0] < wide[0]
    assert psfs["confocal"].estimates["deconvolve.wavelength"] == 0.52
    assert "mild Gaussian" in choose_psf(VOXEL, DEFAULTS).flags[0]


@pytest.mark.parametrize("name", ["formats/psf.tif", "formats/488_PSF.czi", "biofilm/psf_488.tif"])
def test_real_beads(data, name):
    from cytoloom.io.images import open_scenes

    with open_scenes(data / name) as [bead]:
        psf = choose_psf(VOXEL, DEFAULTS, MeasuredPsf(bead.read(0)[0], bead.voxel))
    z, y, x = half_widths(psf.image, np.array(VOXEL))
    assert 0.5 < z < 1.5 and 0.2 < y < 0.5 and 0.2 < x < 0.5
    assert centre(psf.image) == pytest.approx(np.array(psf.image.shape) // 2, abs=0.1)
    assert bool(psf.flags) == (None in bead.voxel)
