"""The command line's checks and messages, and a dry run of every mode."""

import re
import subprocess
import sys

import numpy as np
import pytest

from cytoloom.cli import main
from cytoloom.io.series import write_series
from cytoloom.io.stacks import read_stack
from cytoloom.locations import bundled
from cytoloom.pipeline.config import SAMPLE_DEFAULTS
from cytoloom.pipeline.jobs import batches
from cytoloom.pipeline.layers import load_config
from cytoloom.pipeline.stages import stages_of


def test_help_imports_nothing_heavy():
    code = "import sys, cytoloom.cli.run, cytoloom.cli.demo, cytoloom.cli.init; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pydantic", "rich", "snakemake"} & set(loaded.split())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("missing.tif --kind biofilm --out out", "missing.tif"),
        ("empty.tif --kind biofilm --out out", "empty.tif"),
        ("cut.tif --kind biofilm --out out", "cut.tif"),
        ("a.ome.tif --kind biofilm --out out --channel 3", "channel"),
        ("a.ome.tif --kind biofilm --out out --voxel 0 1 1", "voxel"),
        ("a.ome.tif --kind biofilm --out out --set segment.metod=unet", "Did you mean segment.method?"),
        ("a.ome.tif --kind biofilm --out out --set segment.weights=none.safetensors", "segment.weights"),
        ("a.ome.tif --kind biofilm --out out --set segment.weights=a.ome.tif", "weights"),
        ("a.ome.tif --kind biofilm --out out --profile nonesuch", "no profile nonesuch"),
        ("a.ome.tif --kind biofilm --out a.ome.tif", "is a file"),
        ("a.ome.tif --kind biofilm --out out --annotate", "assay.annotate does not apply to --kind biofilm"),
        ("a.ome.tif --kind tissue --out out --set adapt.method=gan", "adapt.method"),
        ("a.ome.tif --kind biofilm --out out --start mask --set adapt.method=gan", "adapt.method"),
        ("a.ome.tif --kind biofilm --out out --until adapt", "the steps are prepare, deconvolve, segment"),
        ("a.ome.tif --kind biofilm", "--out"),
        ("a.ome.tif --out out", "--kind"),
        ("--kind biofilm --out out", "nothing to analyse"),
        ("--config missing.yaml", "missing.yaml"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(bench, capsys, words, message):
    whole = bench.stack("a.ome.tif").read_bytes()
    (bench.folder / "empty.tif").touch()
    (bench.folder / "cut.tif").write_bytes(whole[: len(whole) // 2])
    assert main(["run", *words.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Error: ") and message in line
    assert not bench.out.exists()


@pytest.mark.parametrize("profile", ["local", "slurm"])
@pytest.mark.parametrize("start", ["raw", "deconvolved", "mask", "labels"])
@pytest.mark.parametrize("kind", ["biofilm", "tissue"])
def test_dry_run(bench, capfd, kind, start, profile):
    cubes = np.zeros((2, 8, 16, 16), np.uint8)
    cubes[:, 2:6, 2:6, 2:6], cubes[:, 2:6, 8:12, 8:12] = 1, 2
    write_series(bench.folder / "a.ome.tif", cubes, (0.3, 0.2, 0.2), 5)
    words = f"run a.ome.tif --kind {kind} --start {start} --profile {profile} --out out -- --dry-run"
    assert main(words.split()) == 0
    rules = set(re.findall(r"rule (\w+):", capfd.readouterr().out))
    assert {"refine", "track", "measure", "report"} <= rules
    assert ("segment" in rules) == (start in ("raw", "deconvolved"))
    assert ("deconvolve" in rules) == (start == "raw" and kind == "biofilm")
    assert {path.name for path in bench.out.iterdir()} <= {".snakemake"}


@pytest.mark.parametrize("profile", ["local", "slurm"])
def test_dry_run_of_video_and_of_adapting(bench, assay, capfd, profile):
    def rules(*words):
        assert main(["run", *map(str, words), "--profile", profile, "--out", "out", "--", "--dry-run"]) == 0
        return set(re.findall(r"rule (\w+):", capfd.readouterr().out)) - {"all"}

    video = {"watch", "count", "annotate", "compare", "assay_preview", "assay_report"}
    assert rules(assay, "--kind", "mosquito", "--annotate") == video
    adapting = rules(bench.stack("a.ome.tif"), "--kind", "biofilm", "--set", "adapt.method=gan")
    assert {"learn", "render", "tune", "segment", "report"} <= adapting


def test_the_workflow_passes_snakemakes_lint(bench):
    assert main(f"run {bench.stack('a.ome.tif')} --kind biofilm --out out -- --lint".split()) == 0


def test_keep_going_leaves_out_a_bad_input_and_a_sample_that_fails_later(bench, command):
    labels = np.zeros((2, 8, 16, 16), np.uint16)
    labels[:, 2:6, 2:6, 2:12], labels[0, 0, 0, 0] = 7, 900
    write_series(bench.folder / "good.ome.tif", labels, (0.2, 0.2, 0.2), 5)
    (bench.folder / "parents_t1.csv").write_text("Label,Parent Label\n7,55\n")
    rows = ["path,sample,parents", "good.ome.tif,good,", "good.ome.tif,late,parents_t1.csv", "missing.tif,,"]
    (bench.folder / "sheet.csv").write_text("\n".join(rows))
    words = "run sheet.csv --kind biofilm --start labels --until track --set register.method=none --out out"
    # A job that wants more memory than the run allows is run alone, not refused.
    greedy = ["--", "--set-resources", "refine:mem_mb=9000000"]
    done = command("cytoloom", *words.split(), "--keep-going", *greedy, status=1)
    early, late, log = done.stderr.splitlines()
    assert "missing.tif" in early
    assert re.match(r"Error: Step track of sample late failed: .*label 55", late)
    assert "Traceback" in (bench.folder / log.removeprefix("Log: ")).read_text()
    assert "2 samples" in done.stdout
    assert np.array_equal(read_stack(bench.out / "samples/good/labels/t0000.ome.tif")[0], labels[0])


def test_init_replaces_nothing(bench, capsys):
    assert main(["init", "new"]) == 0
    assert all(f"#{key}:" in (bench.folder / "new/config.yaml").read_text() for key in SAMPLE_DEFAULTS)
    (bench.folder / "new/config.yaml").write_text("mine")
    assert main(["init", "new"]) == 2
    assert (bench.folder / "new/config.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("frames", "shape", "sizes"),
    [
        (3, (6, 16, 16), [3]),
        (3, (64, 256, 256), [1, 2]),
        (24, (64, 256, 256), [6] * 4),
        (3, (128, 1024, 1024), [1] * 3),
        (200, (128, 1024, 1024), [25] * 8),
    ],
)
def test_small_frames_share_a_job_and_long_series_have_few(bench, frames, shape, sizes):
    (sample,) = bench.plan(bench.stack("a.ome.tif")).plan.samples
    series = [sample.frames[0].model_copy(update={"shape": shape, "number": n}) for n in range(frames)]
    parts = batches(sample.model_copy(update={"frames": series}))
    assert [len(part) for part in parts] == sizes
    assert [frame for part in parts for frame in part] == series


def test_every_stage_has_its_script_and_its_place_in_the_picture():
    settings = {"kind": "biofilm", "until": "refine", "register.aligned": True, "adapt.method": "gan"}
    configs = [load_config(None, settings), load_config(None, {"kind": "mosquito", "assay.annotate": True})]
    scripts = {path.stem for path in (bundled("workflow") / "scripts").glob("*.py")}
    assert scripts == {"harness", *(name for config in configs for name in stages_of(config))}
    picture = (bundled("workflow").parent / "docs/rules.svg").read_text(encoding="utf-8")
    assert set(re.findall(r"<title>(\w+)</title>", picture)) >= scripts - {"harness", "publish"}
