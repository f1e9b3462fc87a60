"""Part of a simulated result in format 1. Every later version must open it, so never regenerate it."""

import json
import shutil
from pathlib import Path

import numpy as np

from cytoloom.io.stacks import read_stack
from cytoloom.io.tables import read_table
from cytoloom.io.transforms import read_transforms
from cytoloom.pipeline.layers import load_config

STORED = Path(__file__).with_name("format_1")


def test_its_files_open():
    labels, voxel = read_stack(STORED / "samples/mutant/labels/t0001.ome.tif")
    cells = read_table(STORED / "samples/mutant/cells.csv")
    assert voxel == (0.1, 0.1, 0.1)
    assert sorted(cells["label"][cells["frame"] == 1]) == np.unique(labels)[1:].tolist()
    assert len(read_transforms(STORED / "samples/mutant/transforms.json")) == 2
    assert json.loads((STORED / "provenance.json").read_bytes())["format"] == 1


def test_its_config_loads_with_the_values_it_was_run_with():
    config = load_config(STORED / "config.yaml", {})
    assert (config.kind, config.deconvolve.method, config.track.repair) == (
        "biofilm",
        "richardson_lucy",
        True,
    )


def test_a_run_knows_which_of_its_files_it_may_replace(bench):
    shutil.copytree(STORED, bench.out)
    bench.run(bench.stack("mutant.ome.tif", frames=1))
    assert [path.name for path in bench.out.glob("samples/mutant/labels/*")] == ["t0000.ome.tif"]
