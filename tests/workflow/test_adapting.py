"""The adapt step: from the user's stacks to the model that segments them."""

import json

import pytest

from cytoloom.errors import InputError
from cytoloom.io.stacks import read_stack
from cytoloom.scoring.labels import f1
from cytoloom.weights import BIOFILM

ADAPT = {"adapt.method": "gan", "until": "segment"}
FROM_TUNE = {"all/tune", "a/segment", "a/publish"}


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("adapt.gan_steps", 5, {"all/learn", "all/render", *FROM_TUNE}),
        ("adapt.scenes", 5, {"all/render", *FROM_TUNE}),
        ("adapt.tuning_steps", 5, FROM_TUNE),
        ("adapt.method", "none", {"a/segment", "a/publish"}),
    ],
)
def test_a_setting_reruns_only_the_training_that_it_affects(bench, key, value, expected):
    stack = bench.stack("a.ome.tif")
    bench.run(stack, **ADAPT)
    assert bench.run(stack, **ADAPT | {key: value}) == expected


def test_learning_waits_only_for_the_stacks_that_it_reads(bench):
    stacks = [bench.stack(f"{name}.ome.tif", seed=seed) for seed, name in enumerate("abc")]
    learn = bench.plan(*stacks, **ADAPT, **{"adapt.stacks": 1}).schedule.job("learn", "all", "all")
    assert [job.name for job in learn.reads] == ["b/prepare-t0000"]


def test_stacks_are_not_discarded_before_learning_has_read_them(bench):
    run = bench.plan(bench.stack("a.ome.tif"), **ADAPT | {"until": "adapt", "keep_intermediates": False})
    run.begin()
    for job in run.ledger.wanted("a"):
        bench.pretend(run, job)
    run.folder.release()
    assert (bench.out / "samples/a/prepared").exists()


def test_a_model_is_not_deleted_by_the_run_that_is_to_use_it(bench):
    stack = bench.stack("a.ome.tif")
    bench.run(stack, **ADAPT)
    model = bench.out / "adaptation/model.safetensors"
    model.write_bytes(BIOFILM.shipped.read_bytes())
    with pytest.raises(InputError, match="lies among the results"):
        bench.run(stack, **{"segment.weights": model})
    assert model.exists()


def test_a_whole_run(bench, colonies, command):
    stack, truth = colonies("a.ome.tif")
    brief = [f"--set=adapt.{key}" for key in ("method=gan", "gan_steps=2", "scenes=2", "tuning_steps=2")]
    words = ["run", stack, "--kind", "biofilm", "--frames", "2:", "--until", "segment", "--out", "out"]
    command("cytoloom", *words, *brief, "--set", "deconvolve.method=none", "--set", "adapt.seed=3")
    assert f1(truth[2], read_stack(bench.out / "samples/a/labels/t0002.ome.tif")[0]) > 0.7
    assert {path.stem for path in (bench.out / "adaptation").iterdir()} == {"look", "rendered", "model"}
    assert json.loads((bench.out / "provenance.json").read_bytes())["seeds"] == {"adapt": 3}
