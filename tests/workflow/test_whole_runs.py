"""Each kind from raw stacks to its report, through the installed commands."""

import hashlib
import json
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from cytoloom.io.stacks import read_stack
from cytoloom.io.tables import read_table
from cytoloom.scoring.labels import f1

NAME = "=1+1 é {x}"
COLUMNS = (
    "sample frame time_min label previous track parent_track z_um y_um x_um volume_um3 length_um width_um"
)


def assert_one_row_a_label(sample):
    cells = read_table(sample / "cells.csv")
    for path in sorted((sample / "labels").iterdir()):
        rows = cells[cells["frame"] == int(path.name[1:5])]
        assert sorted(rows["label"]) == np.unique(read_stack(path)[0])[1:].tolist()
    assert cells["frame"].nunique() == len(list((sample / "labels").iterdir()))


@pytest.fixture(scope="module")
def biofilm(colonies, command):
    """A run that is killed while it segments, and then repeated."""
    stack, truth = colonies(f"{NAME}.ome.tif")
    out = stack.parent / "out {of} it"
    words = ["run", stack, "--kind", "biofilm", "--out", out, "--cores", "2"]
    with subprocess.Popen([sys.executable, "-m", "cytoloom", *words]) as first:
        while not list(out.glob("logs/*/segment-*.log")):
            assert first.poll() is None
            time.sleep(0.05)
        children = psutil.Process(first.pid).children(recursive=True)
        first.kill()
    done = command("cytoloom", *words)
    return SimpleNamespace(
        stack=stack,
        truth=truth,
        out=out,
        words=words,
        done=done,
        children=children,
        sample=next(out.glob("samples/*")),
    )


def test_a_biofilm_is_segmented_tracked_and_reported(biofilm):
    cells = read_table(biofilm.out / "cells.csv")
    assert set(COLUMNS.split()) <= set(cells)
    assert set(cells["sample"]) == {NAME}
    assert cells.groupby("frame")["time_min"].first().tolist() == [0, 5, 10]
    assert cells["previous"][cells["frame"] > 0].notna().mean() > 0.8
    assert_one_row_a_label(biofilm.sample)
    labels, voxel = read_stack(biofilm.sample / "labels/t0002.ome.tif")
    assert f1(biofilm.truth[2], labels) > 0.8
    assert voxel == (0.1, 0.1, 0.1)
    for name in (
        "deconvolved/t0002.ome.tif",
        "meshes/t0002.ply",
        "transforms.json",
        "tracks/ctc/res_track.txt",
    ):
        assert (biofilm.sample / name).is_file()
    for name in (
        "report.html",
        "frames.csv",
        "tracks.csv",
        "logs/all/report-all.log",
        "benchmarks/all/report-all.tsv",
    ):
        assert (biofilm.out / name).is_file()


def test_no_job_outlives_a_killed_run(biofilm):
    assert biofilm.children
    assert not [child for child in biofilm.children if child.is_running() and child.status() != "zombie"]


def test_the_user_sees_a_summary_and_no_job_log(biofilm):
    lines = biofilm.done.stdout.splitlines()
    assert lines[1].startswith(f"  {NAME}: 3 frames, ")
    assert lines[-1] == f"Report: {biofilm.out / 'report.html'}"
    assert len(lines) < 12
    assert biofilm.done.stderr == ""


def test_a_second_run_changes_no_result(biofilm, command):
    def dates():
        return {path: path.stat().st_mtime_ns for path in biofilm.out.glob("[a-z]*/**/*")}

    before = dates()
    assert command("cytoloom", *biofilm.words).stdout.startswith("Nothing to do")
    assert dates() == before


def test_provenance(biofilm):
    provenance = json.loads((biofilm.out / "provenance.json").read_bytes())
    assert provenance["format"] == 1 and provenance["complete"]
    assert (
        provenance["inputs"][str(biofilm.stack)]["sha256"]
        == hashlib.sha256(biofilm.stack.read_bytes()).hexdigest()
    )
    assert provenance["settings"]["segment"]["method"] == "unet"
    assert {"cytoloom", "python", "torch", "numpy"} <= provenance["versions"].keys()
    assert len(provenance["weights"]["sha256"]) == 64


def test_the_stored_config_gives_the_killed_runs_results_on_one_core(biofilm, command):
    again = biofilm.out.with_name("again")
    config = biofilm.out / "config.yaml"
    command("cytoloom", "run", "--config", config, "--out", again, "--cores", 1, "--until", "measure")
    paths = [*biofilm.out.glob("*.csv"), *biofilm.sample.glob("labels/*")]
    assert len(paths) >= 6
    for path in paths:
        assert path.read_bytes() == (again / path.relative_to(biofilm.out)).read_bytes(), path.name


def test_an_interrupt_stops_the_jobs_though_it_reaches_only_the_command(bench):
    words = ["run", bench.stack("a.ome.tif"), "--kind", "biofilm", "--out", "out", "--until", "refine"]
    with subprocess.Popen([sys.executable, "-m", "cytoloom", *words], stderr=subprocess.PIPE) as run:
        while not list(bench.out.glob("logs/*/prepare-*.log")):
            assert run.poll() is None
            time.sleep(0.02)
        run.terminate()
        assert b"The same command carries on" in run.stderr.read()
    assert run.returncode == 130
    assert not json.loads((bench.out / "provenance.json").read_bytes())["complete"]


def test_tissue_from_init_and_plain_snakemake(dome, command, tmp_path):
    command("cytoloom", "init", tmp_path, "--kind", "tissue")
    with (tmp_path / "samples.tsv").open("a") as sheet:
        sheet.write(f"{dome}\n")
    command("snakemake", cwd=tmp_path)
    cells = read_table(tmp_path / "results/cells.csv")
    assert "L1" in set(cells["layer"])
    assert cells["previous"][cells["frame"] == 1].notna().mean() > 0.7
    assert cells["time_min"].isna().all()
    assert_one_row_a_label(tmp_path / "results/samples/dome")
    assert (tmp_path / "results/report.html").is_file()
    assert command("cytoloom", "run", "--config", tmp_path / "config.yaml").stdout.startswith("Nothing to do")
