import numpy as np
import pytest
import tifffile
from scipy import ndimage

import cytoloom
from cytoloom.geometry.rods import nearest_axis
from cytoloom.scoring.labels import f1
from cytoloom.segmentation.methods.bact3d import _rejoined
from cytoloom.segmentation.ridges.relief import Relief
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment_in_detail
from cytoloom.simulation.colony import Strain
from cytoloom.simulation.layers import layered_film, monolayer

LCUTS, BACT3D = SegmentSettings(method="lcuts"), SegmentSettings(method="bact3d")


def render(rods, shape, voxel, stain):
    row, depth, _ = nearest_axis(rods, shape, voxel, margin=0.2)
    truth = row * (depth > 0)
    glow = (truth > 0) if stain == "cytosol" else (1 - abs(depth) / 0.1).clip(0)
    rng = np.random.default_rng(0)
    light = ndimage.gaussian_filter(
        glow * rng.uniform(0.8, 1.2, row.max() + 1)[row], (0.16, 0.1, 0.1) / np.array(voxel)
    )
    return rng.poisson(100 + 150 * light / light[truth > 0].mean()).astype(np.uint16), truth


def plane(stain, pixel=0.1):
    rods = monolayer(Strain(), 30, 7).thinned(0.9).moved(np.array([0, 10, 10]))
    voxel = (1.0, pixel, pixel)
    return *render(rods, (1, round(20 / pixel), round(20 / pixel)), voxel, stain), voxel


@pytest.mark.parametrize(("stain", "pixel"), [("cytosol", 0.046), ("cytosol", 0.16), ("membrane", 0.1)])
def test_a_plane_goes_to_lcuts_which_judges_its_stain_and_width(stain, pixel):
    image, truth, voxel = plane(stain, pixel)
    found = segment_in_detail(image, voxel)
    assert f1(truth, found.labels) >= 0.95
    assert found.estimates == {
        "segment.plane_method": "lcuts",
        "segment.stain": stain,
        "segment.cell_width": pytest.approx(0.81, rel=0.2),
    }


@pytest.mark.parametrize("settings", [BACT3D, LCUTS], ids=["bact3d", "lcuts"])
@pytest.mark.parametrize("stain", ["cytosol", "membrane"])
def test_layers_are_segmented(stain, settings):
    voxel = (0.1, 0.1, 0.1)
    rods = layered_film(Strain(width=1.0), 2, 7, 3).thinned(0.9).moved(np.array([1, 4, 4]))
    image, truth = render(rods, (30, 80, 80), voxel, stain)
    found = segment_in_detail(image, voxel, settings)
    assert f1(truth, found.labels) >= 0.97
    assert 2 * np.logical_and(truth, found.labels).sum() >= 0.9 * np.count_nonzero([truth, found.labels])
    assert not found.flags


def test_units_hot_pixels_and_one_bright_cell_change_little():
    image, truth, voxel = plane("cytosol")
    odd = image + 600.0 * ndimage.gaussian_filter((truth == 1).astype(float), (0, 1, 1))
    odd[0, 5::40, 5::40] = 60_000
    assert f1(truth, cytoloom.segment(1e-6 * odd - 1e-3, voxel)) >= 0.93


def test_given_values_are_not_estimated():
    image, truth, voxel = plane("cytosol")
    found = segment_in_detail(image, voxel, SegmentSettings(method="lcuts", stain="cytosol", cell_width=0.8))
    assert not found.estimates
    assert f1(truth, found.labels) >= 0.95


@pytest.mark.parametrize("settings", [BACT3D, LCUTS], ids=["bact3d", "lcuts"])
@pytest.mark.parametrize(
    ("shape", "blur"),
    [((1, 128, 128), 0), ((1, 128, 128), 2), ((12, 48, 48), 1), ((1, 1, 1), 0), ((3, 9, 60), 0)],
)
def test_noise_has_no_cells(settings, shape, blur):
    noise = ndimage.gaussian_filter(np.random.default_rng(1).poisson(100, shape).astype(float), blur)
    found = segment_in_detail(noise, (0.1, 0.1, 0.1), settings)
    assert found.labels.shape == shape
    assert not found.labels.any()
    assert "no cells" in found.flags[0]


def test_a_plane_is_measured_whatever_its_thickness():
    image, _, voxel = plane("cytosol")
    labels = cytoloom.segment(image, voxel)
    thick, thin = (cytoloom.measure(labels, (z, 0.1, 0.1)) for z in (1.0, 0.1))
    assert thick.cells.width_um.median() == pytest.approx(0.81, rel=0.1)
    assert thin.cells.volume_um3.tolist() == pytest.approx(thick.cells.volume_um3.tolist(), rel=0.02)
    assert thin.frame["hull_volume_um3"] == pytest.approx(thick.frame["hull_volume_um3"], rel=0.05)


@pytest.mark.parametrize(("core_between", "cells"), [(1.4, 1), (0.9, 2)])
def test_pieces_in_line_are_one_cell_unless_the_core_dips_between_them(core_between, cells):
    core = np.full((3, 20, 60), 1.4, np.float32)
    core[..., 28:33] = core_between
    pieces = [np.linspace((0.1, 1, start), (0.1, 1, start + 1.5), 9) for start in (1.3, 3.2)]
    assert len(_rejoined(pieces, Relief(core, (0.1, 0.1, 0.1), 0.9, False, core))) == cells


def test_real_cells_with_faint_walls_are_taken_as_filled_rather_than_missed(data):
    image = tifffile.imread(data / "biofilm/myxo.tif")[20:21]
    found = segment_in_detail(image, (0.1, 0.1, 0.1))
    assert (found.labels[image > np.quantile(image, 0.9)] > 0).mean() > 0.9
    assert "too faint" in found.flags[0]
