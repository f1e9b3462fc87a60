"""Experiments through a real Slurm. `make test-slurm` starts one and runs this; `make test` does not."""

import subprocess
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest

from cytoloom.io.series import write_series

# The default partition is down, so the jobs run only if the setting reaches Slurm.
ON_SLURM = ["--profile", "slurm", "--set", "cluster.partition=imaging"]


def queue():
    """Every job so far, by its number."""
    fields = "JobID:|,Partition:|,State:|,MinMemory:|,TimeLimit:|,tres-per-job:|,Comment:|"
    words = ["squeue", "--noheader", "--states=all", f"--Format={fields}"]
    lines = subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()
    names = ("number", "partition", "state", "memory", "time", "gpus", "comment")
    jobs = [dict(zip(names, line.split("|"), strict=False)) for line in lines]
    return {int(job["number"]): job for job in jobs}


@pytest.fixture
def submitted():
    """A function that lists the jobs of this test, in order."""
    earlier = queue()
    return lambda: [job for number, job in sorted(queue().items()) if number not in earlier]


@pytest.fixture
def from_labels(tmp_path):
    labels = np.zeros((2, 8, 16, 16), np.uint16)
    labels[:, 2:6, 2:6, 2:12] = 7
    write_series(tmp_path / "a.ome.tif", labels, (0.2, 0.2, 0.2), 5)
    return ["--kind", "biofilm", "--start", "labels", "--out", tmp_path / "out"]


def assert_same_results(folder, at_least):
    paths = [*(folder / "local").glob("*.csv"), *(folder / "local").glob("samples/*/labels/*")]
    assert len(paths) >= at_least
    for path in paths:
        assert path.read_bytes() == (folder / "slurm" / path.relative_to(folder / "local")).read_bytes()
    assert (folder / "slurm/report.html").is_file()


def test_slurm_gives_the_local_runs_results(colonies, command, submitted, tmp_path):
    stacks = [colonies("wild type.ome.tif")[0], colonies("mutant.ome.tif", seed=1)[0]]
    words = ["cytoloom", "run", *stacks, "--kind", "biofilm"]
    gpu = ["--set", "cluster.gpu=true", "--set", "cluster.gpu_partition=cards"]
    command(*words, "--out", tmp_path / "slurm", *ON_SLURM, *gpu)
    command(*words, "--out", tmp_path / "local")
    assert_same_results(tmp_path, 9)

    jobs = submitted()
    assert {job["state"] for job in jobs} == {"COMPLETED"}
    assert len(jobs) < len(list((tmp_path / "slurm").glob("benchmarks/*/*.tsv"))), "short jobs share one"
    assert sum("segment" in job["comment"] for job in jobs) == 2
    for job in jobs:
        wanted = ("cards", True) if "segment" in job["comment"] else ("imaging", False)
        assert (job["partition"], "gpu" in job["gpus"]) == wanted


def test_video(assay, command, tmp_path):
    words = ["cytoloom", "run", assay, "--kind", "mosquito"]
    command(*words, "--out", tmp_path / "slurm", *ON_SLURM)
    command(*words, "--out", tmp_path / "local")
    assert_same_results(tmp_path, 5)


def test_a_job_that_is_lost_gets_twice_the_memory_and_time(command, from_labels, submitted, tmp_path):
    words = ["cytoloom", "run", tmp_path / "a.ome.tif", *from_labels, "--until", "refine", *ON_SLURM]
    with ThreadPoolExecutor() as pool:
        run = pool.submit(command, *words)
        while not (jobs := submitted()) and not run.done():
            wait([run], 0.2)
        subprocess.run(["scancel", jobs[0]["number"]], check=True)
        run.result()
    first, second, *_ = submitted()
    assert [(job["state"], job["memory"], job["time"]) for job in (first, second)] == [
        ("CANCELLED", "1200M", "10:00"),
        ("COMPLETED", "2400M", "20:00"),
    ]


def test_a_failure_in_a_group_names_its_own_step(command, from_labels, tmp_path):
    (tmp_path / "parents_t1.csv").write_text("Label,Parent Label\n7,55\n")
    (tmp_path / "sheet.csv").write_text("path,parents\na.ome.tif,parents_t1.csv\n")
    words = ["cytoloom", "run", tmp_path / "sheet.csv", *from_labels, "--until", "track", *ON_SLURM]
    done = command(*words, "--set", "register.method=none", "--", "--retries", "0", status=1)
    message, log = done.stderr.splitlines()
    assert message.startswith("Error: Step track of sample a failed: ") and "label 55" in message
    assert log.endswith("logs/a/track-all.log")


def test_an_unknown_partition_is_named_as_a_cause(command, from_labels, tmp_path):
    words = ["cytoloom", "run", tmp_path / "a.ome.tif", *from_labels, "--profile", "slurm"]
    assert "the partition" in command(*words, "--set", "cluster.partition=none_such", status=1).stderr
