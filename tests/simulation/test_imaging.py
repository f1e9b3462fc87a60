import numpy as np
import pandas as pd
import pytest

from cytoloom.cli import main
from cytoloom.geometry.rods import straight_rods
from cytoloom.io.stacks import read_stack
from cytoloom.simulation.imaging import Imaging, image_rods
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.staining import Stain

VOXEL = (0.1, 0.1, 0.1)
ROD = straight_rods(*map(np.array, ([1], [[2.0, 2, 3]], [[0.0, 0, 1]], [3.0], [0.6])))


def imaged(seed=0, **options):
    return image_rods(ROD, (40, 40, 60), VOXEL, Imaging(**options), np.random.default_rng(seed))


def test_signal_to_background_and_noise_are_as_asked():
    image, labels = imaged(sbr=1.35, read_noise=0)
    assert image[labels > 0].mean() / 200 == pytest.approx(1.35, abs=0.01)
    assert image[:, :4].var() == pytest.approx(200, rel=0.1)


def test_a_membrane_stain_is_hollow():
    for membrane, hollow in ((0, False), (1, True)):
        across = imaged(stain=Stain(membrane=membrane), sbr=5)[0][20, :, 20:40].mean(axis=1)
        assert (across[20] < across[25]) == hollow


def test_a_seed_gives_one_image():
    assert np.array_equal(imaged(3)[0], imaged(3)[0])
    assert not np.array_equal(imaged(3)[0], imaged(4)[0])


def test_a_tilted_psf_leans_by_its_angle():
    psf = PsfShape(tilt=30, halo=0, lobes=0).psf(VOXEL).sum(axis=1)
    z, x = np.linalg.eigh(np.cov(np.indices(psf.shape).reshape(2, -1), aweights=psf.ravel()))[1][:, -1]
    assert np.degrees(np.arctan(x / z)) == pytest.approx(30, abs=1)


def test_simulate_writes_a_row_for_each_true_label(tmp_path, capsys):
    command = [
        "simulate",
        "--out",
        str(tmp_path),
        "--frames",
        "2",
        "--cells",
        "8",
        "--shape",
        "24",
        "64",
        "64",
    ]
    assert main([*command, "--untidy"]) == 0
    cells = pd.read_csv(tmp_path / "truth/cells.csv")
    labels, _ = read_stack(tmp_path / "truth/labels/t0001.ome.tif")
    assert set(cells.query("frame == 1")["label"]) == set(np.unique(labels)) - {0}
    assert set(cells["previous"].dropna()) == set(cells.query("frame == 0")["label"])
    assert main(command) == 2
    assert "is not empty" in capsys.readouterr().err
