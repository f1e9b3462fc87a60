from copy import deepcopy
from itertools import islice

import numpy as np
import pytest
import torch

import cytoloom
from cytoloom.cli import main
from cytoloom.io.stacks import read_stack, write_stack
from cytoloom.io.training import read_recipe
from cytoloom.scoring.labels import f1
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.unet import network
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.timelapse import Experiment, film
from cytoloom.training import batches, material, specimens
from cytoloom.training.course import Course
from cytoloom.training.recipe import Recipe
from cytoloom.training.targets import targets
from cytoloom.weights import BIOFILM

VOXEL = (0.1, 0.1, 0.1)
BRIEF = (
    "stages: [{steps: 2, crop: [24, 24, 24], batch: 2, rate: [0.00001, 0]}]\njudge_scenes: 4\njudge_steps: 4"
)


@pytest.fixture(autouse=True)
def few_scenes(monkeypatch):
    monkeypatch.setattr(batches, "_POOL", 2)
    monkeypatch.setattr(specimens, "_COLONIES", 1)


def test_targets_point_to_the_axis_and_along_it_to_the_centre():
    axis = np.linspace([4.0, 4, 2], [4, 4, 22], 9)[None]
    fine, coarse = targets(np.ones((8, 8, 24), np.int32), axis, np.array([4.0]), np.array([0, 7]))
    assert fine[1, 2, 3, 0, network.TO_AXIS] * network.AXIS_UNIT == pytest.approx([2, 0, 0], abs=1e-6)
    assert fine[1, 2, 3, 1, network.TO_AXIS] * network.AXIS_UNIT == pytest.approx([1, -1, 0], abs=1e-6)
    assert coarse[2, 2, 2, 2] > 0.4 > -0.4 > coarse[2, 2, 10, 2]


def test_training_lowers_the_loss_and_resumes_exactly():
    stage = {"steps": 30, "crop": (24, 24, 24), "batch": 2, "rate": (0.002, 0.002)}
    recipe = Recipe(stages=[stage], judge_scenes=4, judge_steps=4)
    image, labels, _ = next(film(Experiment(frames=1, cells=30, shape=(32, 64, 64))))

    class OneScene(material.Material):
        def scene(self, rng, shape):
            return self.labelled[0]

    lesson = OneScene(labelled=(material.labelled_scene(image, labels, VOXEL),))
    whole, resumed = (Course(recipe, lesson, torch.device("cpu")) for _ in range(2))
    steps = whole.steps()
    first = list(islice(steps, 26))
    resumed.trainer.restore(deepcopy(whole.trainer.state()))
    last = list(steps)
    assert np.mean(last) < 0.8 * np.mean(first[:4])
    assert list(resumed.steps()) == last


def test_fine_tuning_on_labels_a_psf_and_a_shape_writes_a_usable_model(tmp_path, capsys):
    main(
        [
            "simulate",
            "--out",
            str(tmp_path / "in"),
            "--frames",
            "1",
            "--cells",
            "14",
            "--shape",
            "24",
            "72",
            "72",
        ]
    )
    image, labels = tmp_path / "in/image.ome.tif", tmp_path / "in/truth/labels"
    write_stack(tmp_path / "psf.ome.tif", PsfShape().psf(VOXEL), VOXEL)
    (tmp_path / "recipe.yaml").write_text(BRIEF)
    out = tmp_path / "mine.safetensors"
    command = ["--out", out, "--recipe", tmp_path / "recipe.yaml", "--labelled", image, labels]
    command = ["train", *map(str, command), "--psf", str(tmp_path / "psf.ome.tif"), "--cell-size", "3", "0.9"]
    assert main(command) == 0
    found = cytoloom.segment(read_stack(image)[0], VOXEL, SegmentSettings(weights=out))
    assert f1(read_stack(labels / "t0000.ome.tif")[0], found) > 0.8
    assert main(command) == 2
    assert "exists already" in capsys.readouterr().err


def test_the_shipped_weights_name_the_shipped_recipe():
    recipe = read_recipe(BIOFILM.shipped.with_suffix(".yaml"))
    assert Recipe.model_validate_json(BIOFILM.check(BIOFILM.shipped)["recipe"]) == recipe
    assert BIOFILM.shipped.stat().st_size < 10_000_000
