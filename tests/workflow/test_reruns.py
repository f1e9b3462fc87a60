"""What runs again, and what does not."""

import os
import shutil

import numpy as np
import pytest

from cytoloom.io import sources
from cytoloom.io.stacks import write_stack
from cytoloom.locations import PACKAGE, bundled
from cytoloom.pipeline import jobs
from cytoloom.weights import BIOFILM

TABLES = {"a/tabulate", "a/export", "a/preview", "all/combine", "all/report"}
FROM_TRACK = {"a/track", "a/reconstruct", "a/measure", *TABLES}
FROM_REFINE = {"a/refine", "a/register", *FROM_TRACK}
EVERYTHING = {"a/prepare", "a/deconvolve", "a/segment", *FROM_REFINE}


@pytest.fixture
def stack(bench):
    stack = bench.stack("a.ome.tif")
    assert bench.run(stack) == EVERYTHING
    return stack


def test_a_second_run_does_nothing_even_if_the_input_was_touched_or_the_folder_copied(bench, stack):
    assert bench.run(stack) == set()
    stack.touch()
    assert bench.run(stack) == set()
    shutil.copytree(bench.out, bench.folder / "copy", copy_function=shutil.copyfile)
    assert bench.run(stack, out="copy") == set()


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("prepare.background", 90, EVERYTHING),
        ("segment.min_confidence", 0.9, {"a/segment", *FROM_REFINE}),
        ("refine.mode", "split", FROM_REFINE),
        ("track.close_gaps", False, FROM_TRACK),
        ("measure.neighbourhood", 2, {"a/measure", *TABLES}),
        ("interval", 7, TABLES),
        ("report.title", "Mine", {"a/preview", "all/report"}),
        ("cluster.partition", "short", set()),
        ("keep_going", True, set()),
    ],
)
def test_a_setting_reruns_its_step_and_those_that_follow_from_it(bench, stack, key, value, expected):
    assert bench.run(stack, **{key: value}) == expected


def test_a_replaced_input_is_noticed_though_its_size_is_the_same_and_its_date_older(bench, stack):
    before = stack.stat()
    bench.stack("a.ome.tif", seed=1)
    os.utime(stack, ns=(before.st_atime_ns, before.st_mtime_ns - 10**12))
    assert stack.stat().st_size == before.st_size
    assert bench.run(stack) == EVERYTHING


def test_new_weights_under_the_old_name_are_noticed(bench, stack):
    weights = bench.folder / "mine.safetensors"
    for last_byte in (b"1", b"2"):
        weights.write_bytes(BIOFILM.shipped.read_bytes()[:-1] + last_byte)
        assert bench.run(stack, **{"segment.weights": "mine.safetensors"}) == {"a/segment", *FROM_REFINE}


def test_a_new_psf_under_the_old_name_is_noticed(bench, stack):
    psf, squares = bench.folder / "psf.ome.tif", (np.mgrid[-4:5, -4:5, -4:5] ** 2).sum(axis=0)
    for spread in (3, 5):
        write_stack(psf, np.exp(-squares / spread), (0.2, 0.1, 0.1))
        assert bench.run(stack, psf=psf) == {"a/deconvolve", "a/preview", "all/report"}


def test_a_change_in_library_code_reruns_only_the_steps_that_use_it(bench, stack, monkeypatch):
    digest = sources._digest
    monkeypatch.setattr(
        sources, "_digest", lambda file: digest(file) + b"x" * (file == PACKAGE / "tracking/gaps.py")
    )
    assert bench.run(stack) == FROM_TRACK


@pytest.mark.parametrize(
    ("script", "module"),
    [
        ("segment", "segmentation/methods/watershed.py"),
        ("prepare", "io/formats/tiff.py"),
        ("track", "geometry/moments.py"),
    ],
)
def test_the_code_hash_follows_modules_that_are_loaded_by_name_or_indirectly(script, module, monkeypatch):
    path, digest = bundled("workflow") / "scripts" / f"{script}.py", sources._digest
    before = sources.code_hash(path)
    monkeypatch.setattr(sources, "_digest", lambda file: digest(file) + b"x" * (file == PACKAGE / module))
    assert sources.code_hash(path) != before


def test_a_new_sample_runs_alone(bench, stack):
    ran = bench.run(stack, bench.stack("b.ome.tif", seed=1))
    assert {name for name in ran if not name.startswith("b/")} == {"all/combine", "all/report"}
    assert "b/segment" in ran


def test_removing_a_sample_renews_the_tables_and_keeps_its_folder(bench, stack):
    bench.run(stack, bench.stack("b.ome.tif", seed=1))
    assert bench.run(stack) == {"all/combine", "all/report"}
    assert (bench.out / "samples/b/labels/t0000.ome.tif").exists()


def test_removed_frames_leave_no_files(bench, stack):
    bench.run(stack, frames="1:2")
    assert {path.name[:5] for path in bench.out.glob("samples/a/**/t0*")} == {"t0001"}


def test_a_longer_series_of_large_frames_keeps_its_finished_ones(bench, monkeypatch):
    monkeypatch.setattr(jobs, "SPLIT_VOXELS", 1)
    monkeypatch.setattr(jobs, "BATCH_VOXELS", 1)
    stack = bench.stack("a.ome.tif", frames=5)
    bench.run(stack, frames="0:4")
    pending = [job.batch_key for job in bench.plan(stack).ledger.pending() if job.stage.name == "segment"]
    assert pending == ["t0004"]


def test_deleted_intermediates_come_back_only_for_the_steps_that_read_them(bench, stack):
    for name in ("prepared", "deconvolved", "intermediate/segmented"):
        shutil.rmtree(bench.out / "samples/a" / name)
    assert bench.run(stack) == set()
    assert bench.run(stack, **{"track.close_gaps": False}) == {"a/prepare", *FROM_TRACK}


def test_an_intermediate_that_comes_back_brings_those_that_it_is_made_from(bench, stack):
    for name in ("prepared", "deconvolved", "intermediate"):
        shutil.rmtree(bench.out / "samples/a" / name)
    assert bench.run(stack) == set()
    assert bench.run(stack, **{"measure.neighbourhood": 2}) == EVERYTHING - {"a/deconvolve", "a/register"}


def test_a_deleted_or_truncated_result_is_made_again_alone(bench, stack):
    (bench.out / "samples/a/labels/t0001.ome.tif").unlink()
    (bench.out / "cells.csv").write_text("cut sho")
    assert bench.run(stack) == {"a/track", "all/combine"}


def test_big_stacks_can_be_discarded_as_each_sample_finishes(bench):
    stack = bench.stack("a.ome.tif")
    assert bench.run(stack, keep_intermediates=False) == EVERYTHING
    assert not any((bench.out / "samples/a" / name).exists() for name in ("prepared", "deconvolved"))
    assert bench.run(stack, keep_intermediates=False) == set()
    assert bench.run(stack, until="deconvolve") == {"a/prepare", "a/deconvolve"}


def test_a_stack_that_is_made_again_for_a_forced_job_is_not_discarded_before_it(bench):
    stack = bench.stack("a.ome.tif")
    bench.run(stack, keep_intermediates=False)
    forced = bench.plan(stack, keep_intermediates=False)
    forced.begin()
    bench.pretend(forced, forced.schedule.job("prepare", "a", "t0000"))
    forced.folder.release()
    assert (bench.out / "samples/a/prepared").exists()


def test_until_refine_leaves_labels_and_a_full_run_carries_on_from_there(bench):
    stack = bench.stack("a.ome.tif")
    assert bench.run(stack, until="refine") == {
        "a/prepare",
        "a/deconvolve",
        "a/segment",
        "a/refine",
        "a/publish",
    }
    assert (bench.out / "samples/a/labels/t0001.ome.tif").exists()
    assert bench.run(stack) == {"a/register", *FROM_TRACK}
    assert bench.run(stack, until="refine") == set()
    assert (bench.out / "cells.csv").exists()


def test_new_labels_never_lie_beside_old_tables(bench, stack):
    assert bench.run(stack, until="refine", **{"refine.mode": "split"}) == {"a/refine", "a/publish"}
    assert not [*bench.out.rglob("cells.csv"), *bench.out.glob("report.html")]
