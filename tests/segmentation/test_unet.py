from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

import cytoloom
from cytoloom.scoring.labels import f1, match_cells
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment_in_detail
from cytoloom.simulation.colony import Strain
from cytoloom.simulation.imaging import Imaging
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.staining import Stain
from cytoloom.simulation.timelapse import Experiment, film

VOXEL = (0.1, 0.1, 0.1)
COLONY = Experiment(frames=1, cells=50, shape=(37, 101, 99), packing=0.85, seed=1001)


def stack(**changes):
    return next(film(replace(COLONY, **changes)))[:2]


@pytest.fixture(scope="module")
def clean():
    image, truth = stack()
    return image, truth, cytoloom.segment(image, VOXEL)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"imaging": Imaging(Stain(membrane=1), sbr=1.5)},
        {"strain": Strain(cocci=1)},
        {"shape": (15, 140, 140), "voxel": (0.25, 0.07, 0.07)},
    ],
    ids=["cytosol", "dim membrane", "cocci", "anisotropic"],
)
def test_cells_are_found(changes):
    image, truth = stack(**changes)
    labels = cytoloom.segment(image, changes.get("voxel", VOXEL))
    assert labels.shape == image.shape
    assert f1(truth, labels) > 0.9
    assert np.array_equal(np.unique(labels), np.arange(labels.max() + 1))


@pytest.mark.parametrize("width", [0.55, 1.5])
def test_the_cell_width_is_found(width):
    strain = Strain(width=width / COLONY.packing, division_length=4.5 * width)
    image, truth = stack(strain=strain, cells=25, shape=tuple(round(n * width) for n in (36, 110, 110)))
    result = segment_in_detail(image, VOXEL)
    assert result.estimates["segment.cell_width"] == pytest.approx(width, rel=0.12)
    assert f1(truth, result.labels) > 0.88


@pytest.mark.parametrize("background", [0, 2, 200])
def test_pure_noise_holds_no_cells(background):
    noise = np.random.default_rng(0).poisson(background, (32, 96, 96)).astype(np.uint16)
    assert not cytoloom.segment(noise, VOXEL).any()


def test_noise_holds_no_cells_when_enlarged_or_deconvolved():
    noise = np.random.default_rng(0).poisson(200, (40, 96, 96))
    assert not cytoloom.segment(noise[:10, :40, :40], (0.5, 0.3, 0.3)).any()
    restored = cytoloom.deconvolve(cytoloom.prepare(noise, VOXEL), PsfShape().psf(VOXEL))
    assert not cytoloom.segment(restored, VOXEL).any()


@pytest.mark.parametrize(
    ("shape", "voxel", "sbr"),
    [
        ((24, 200, 200), VOXEL, 1.2),
        ((10, 60, 60), (0.5, 0.2, 0.2), 2.2),
        ((10, 40, 40), (0.5, 0.3, 0.3), 2.2),
    ],
)
def test_a_lone_cell_is_found_and_no_noise_with_it(shape, voxel, sbr):
    image, truth = stack(cells=1, shape=shape, voxel=voxel, imaging=Imaging(sbr=sbr))
    assert f1(truth, cytoloom.segment(image, voxel)) == 1


def test_a_packed_field_in_thick_slices_keeps_its_cells():
    voxel = (0.3, 0.13, 0.13)
    image, truth = stack(cells=250, shape=(20, 80, 80), voxel=voxel, imaging=Imaging(sbr=1.5))
    middle = np.s_[4:, 8:-8, 8:-8]
    options = SegmentSettings(min_confidence=0)
    assert (cytoloom.segment(image[middle], voxel, options) > 0).mean() > 0.85 * (truth[middle] > 0).mean()


def test_gain_offset_and_padding_change_nothing(clean):
    image, _, labels = clean
    assert f1(labels, cytoloom.segment((image + 1000.0) / 65535, VOXEL)) > 0.97
    padded = cytoloom.segment(np.pad(image, [(0, 20), (0, 0), (16, 0)]), VOXEL)
    assert f1(np.pad(labels, [(0, 20), (0, 0), (16, 0)]), padded) > 0.93


def test_tiles_leave_no_seams():
    image, _ = stack(shape=(32, 160, 160), cells=90)
    whole = cytoloom.segment(image, VOXEL)
    assert f1(whole, cytoloom.segment(image, VOXEL, SegmentSettings(tile_voxels=400_000)), iou=0.9) > 0.98


def test_confidence_predicts_errors():
    image, truth = stack(imaging=Imaging(sbr=1.1), packing=1, cells=110)
    result = segment_in_detail(image, VOXEL, SegmentSettings(min_confidence=0))
    right = np.isin(np.arange(result.labels.max() + 1), match_cells(truth, result.labels)[0][:, 1])[1:]
    assert result.confidence[1:][right].mean() > result.confidence[1:][~right].mean() + 0.2


def test_wangs_three_classes_are_selectable(clean):
    image, truth, _ = clean
    assert f1(truth, cytoloom.segment(image, VOXEL, SegmentSettings(decoding="three_class"))) > 0.8


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 60, 50), (3, 5, 200)])
def test_thin_stacks_get_labels_of_their_shape(clean, shape):
    assert cytoloom.segment(np.resize(clean[0][10], shape), VOXEL).shape == shape


@pytest.mark.parametrize(
    ("metadata", "cause"), [(None, "not a cytoloom model"), ({"cytoloom_format": "99"}, "newer cytoloom")]
)
def test_foreign_weights_are_refused(tmp_path, clean, metadata, cause):
    save_file({"a": np.zeros(1)}, tmp_path / "other.safetensors", metadata)
    with pytest.raises(cytoloom.InputError, match=f"other.safetensors.*{cause}"):
        cytoloom.segment(clean[0], VOXEL, SegmentSettings(weights=tmp_path / "other.safetensors"))


def test_nan_is_refused():
    with pytest.raises(cytoloom.InputError, match="NaN"):
        cytoloom.segment(np.full((8, 8, 8), np.nan), VOXEL)
