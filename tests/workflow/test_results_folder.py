"""A results folder loses nothing of the user's, and recovers from a crash at any moment."""

import errno
import itertools
import json
import shutil

import pytest

from cytoloom.cli.summary import failure_message
from cytoloom.errors import InputError
from cytoloom.io import results


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".cytoloom" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_full_disk_at_any_write_is_followed_by_the_same_results(bench, monkeypatch):
    stack = bench.stack("a.ome.tif")
    bench.run(stack, out="clean", frames="0:1")
    move = results._move
    for last_good in itertools.count(0, 5):
        moves = itertools.count()

        def move_until_full(source, target, moves=moves, last_good=last_good):
            if next(moves) > last_good:
                raise OSError(errno.ENOSPC, "No space left on device")
            move(source, target)

        shutil.rmtree(bench.out, ignore_errors=True)
        with monkeypatch.context() as patch:
            patch.setattr(results, "_move", move_until_full)
            try:
                bench.run(stack)
                break
            except OSError:
                pass
        # With fewer frames, so that a file left off the record would show.
        bench.run(stack, frames="0:1")
        assert snapshot(bench.out) == snapshot(bench.folder / "clean")
    assert last_good > 30


def test_a_full_disk_is_named_when_numpy_meets_it(bench):
    run = bench.plan(bench.stack("a.ome.tif"))
    job = run.ledger.pending()[0]
    (bench.out / "logs/a").mkdir(parents=True)
    (bench.out / f"logs/{job.name}.log").write_text("Failed: OSError: 124416 requested and 15096 written")
    assert "the disk is full" in failure_message(job, run.folder)


def test_two_runs_on_one_folder_are_refused(bench):
    stack = bench.stack("a.ome.tif")
    first = bench.plan(stack)
    first.begin()
    with pytest.raises(InputError, match="Another run is already working in"):
        bench.run(stack)
    first.folder.release()
    assert bench.run(stack)


def test_a_job_that_outlives_its_run_writes_nothing(bench):
    stack = bench.stack("a.ome.tif")
    killed = bench.plan(stack, **{"prepare.background": 1})
    killed.begin()
    orphan = bench.task(killed, killed.ledger.pending()[0])
    orphan.output("prepared", orphan.frames[0]).write_text("from the killed run")
    killed.folder.release()
    bench.run(stack)
    before = snapshot(bench.out)
    with pytest.raises(SystemExit, match="newer run"):
        orphan.finish()
    assert snapshot(bench.out) == before


def test_a_job_that_starts_just_after_an_interrupt_stops(bench):
    run = bench.plan(bench.stack("a.ome.tif"))
    run.begin()
    run.folder.dismiss_jobs()
    run.folder.release()
    assert bench.task(run, run.ledger.pending()[0]).is_superseded()


def test_someone_elses_files_are_neither_replaced_nor_cleaned(bench):
    stack = bench.stack("a.ome.tif")
    bench.out.mkdir()
    (bench.out / "cells.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already holds cells\.csv"):
        bench.run(stack)
    (bench.out / "cells.csv").rename(bench.out / "notes.csv")
    bench.run(stack)
    (bench.out / "samples/a/labels/notes.txt").write_text("mine")
    bench.run(stack, until="prepare", **{"prepare.background": 1})
    assert [path.read_text() for path in bench.out.rglob("notes.*")] == ["mine", "mine"]


@pytest.mark.parametrize("settings", [{}, {"refine.mode": "split"}])
def test_labels_corrected_in_place_are_never_overwritten(bench, settings):
    stack = bench.stack("a.ome.tif")
    bench.run(stack)
    (bench.out / "samples/a/labels/t0001.ome.tif").write_text("hours of work")
    before = snapshot(bench.out)
    with pytest.raises(InputError, match=r"t0001\.ome\.tif has been changed"):
        bench.run(stack, **settings)
    assert snapshot(bench.out) == before


def test_an_input_among_the_results_it_would_replace_is_refused(bench):
    bench.run(bench.stack("a.ome.tif"))
    with pytest.raises(InputError, match="lies among the results"):
        bench.run(bench.stack("out/samples/a/a.ome.tif"))


def test_a_record_cannot_name_files_outside_its_folder(bench):
    stack = bench.stack("a.ome.tif")
    bench.run(stack)
    path = bench.out / ".cytoloom/jobs/a/prepare-t0000.json"
    path.write_text(json.dumps({"fingerprint": "stale", "files": {"../../../a.ome.tif": {"bytes": 1}}}))
    bench.run(stack)
    assert stack.exists()


def test_results_of_a_later_version_are_left_alone(bench):
    stack = bench.stack("a.ome.tif")
    bench.run(stack)
    (bench.out / ".cytoloom/format.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="written by a later cytoloom"):
        bench.run(stack)
