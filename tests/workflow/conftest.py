"""Small experiments, and a stand-in for the scripts that lets the bookkeeping be tested in milliseconds."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cytoloom.io.results import ResultsFolder
from cytoloom.io.series import write_series
from cytoloom.io.stacks import write_stack
from cytoloom.pipeline.layers import load_config
from cytoloom.pipeline.ledger import State
from cytoloom.pipeline.planning import make_plan
from cytoloom.pipeline.run import Run
from cytoloom.pipeline.task import Task

FRAME_FILES = {
    "prepare": ["prepared"],
    "deconvolve": ["deconvolved"],
    "segment": ["segmented"],
    "refine": ["refined"],
    "publish": ["labels"],
    "track": ["labels", "lineage"],
    "reconstruct": ["mesh", "models"],
    "measure": ["measurements"],
}
OTHER_FILES = {
    "register": "transforms",
    "tabulate": "cells.csv",
    "combine": "cells.csv",
    "report": "report.html",
    "learn": "look",
    "tune": "model",
    "watch": "watch",
    "count": "counts.csv",
    "annotate": "annotated.mp4",
    "compare": "counts.csv",
    "assay_report": "report.html",
}


class Bench:
    """Runs experiments in a temporary folder. Each file that a job writes holds the job's fingerprint."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"

    def stack(self, name, frames=2, seed=0):
        images = np.random.default_rng(seed).integers(100, 200, (frames, 6, 16, 16), dtype=np.uint16)
        write_series(self.folder / name, images, (0.2, 0.1, 0.1), 5)
        return self.folder / name

    def plan(self, *inputs, **settings):
        defaults = {"kind": "biofilm", "out": self.out} | ({"inputs": list(inputs)} if inputs else {})
        config = load_config(None, defaults | settings)
        folder = ResultsFolder(config.out)
        return Run(make_plan(config, folder), folder)

    def run(self, *inputs, **settings):
        """The stages that ran, as "sample/stage", and as "sample/stage*" where the cache had them."""
        run = self.plan(*inputs, **settings)
        done = {}

        def make(job):
            if job not in done and run.ledger.state(job) is not State.WHOLE:
                for other in run.ledger.needs(job):
                    make(other)
                done[job] = f"{job.sample_key}/{job.stage.name}{'*' if self.pretend(run, job) else ''}"

        try:
            run.begin()
            for job in run.ledger.pending():
                make(job)
            run.conclude()
        finally:
            run.folder.release()
        return set(done.values())

    def task(self, run, job):
        return Task(run.folder.root, job.stage.name, job.sample_key, job.batch_key)

    def pretend(self, run, job):
        assert all((run.folder.root / other.marker).exists() for other in job.reads)
        task = self.task(run, job)
        if task.finish_from_cache():
            return True
        for kind in FRAME_FILES.get(job.stage.name, []):
            for frame in task.frames:
                task.output(kind, frame).write_text(f"{job.fingerprint} {frame.number}")
        if job.stage.name in OTHER_FILES:
            task.output(OTHER_FILES[job.stage.name]).write_text(job.fingerprint)
        task.finish()
        return False


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Bench(tmp_path)


@pytest.fixture(scope="session")
def command():
    """Run `cytoloom` or `snakemake` as a user would, and check its exit status."""

    def command(program, *words, status=0, **options):
        words = [Path(sys.executable).with_name(program), *map(str, words)]
        done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return command


@pytest.fixture(scope="session")
def colonies(tmp_path_factory):
    """A function that films a small colony, and returns the file and each frame's true labels."""
    from cytoloom.simulation.timelapse import Experiment, film

    def colony(name, seed=0):
        experiment = Experiment(frames=3, cells=12, shape=(24, 72, 72), seed=seed)
        images, labels, _ = zip(*film(experiment), strict=True)
        path = tmp_path_factory.mktemp("colony") / name
        write_series(path, np.stack(images), experiment.voxel, experiment.interval_min)
        return path, labels

    return colony


@pytest.fixture(scope="session")
def dome(tmp_path_factory):
    """A folder with two time points of a small dome of walled cells."""
    from cytoloom.simulation.tissue import Dome, grow_dome, image_walls

    folder = tmp_path_factory.mktemp("tissue") / "dome"
    for number, frame in enumerate(grow_dome(2, Dome(radius_um=18, voxel=(0.6, 0.45, 0.45)))):
        write_stack(folder / f"dome_t{number}.ome.tif", image_walls(frame.cells), frame.cells.voxel)
    return folder


@pytest.fixture(scope="session")
def assay(tmp_path_factory):
    """A sample sheet of two short videos with their windows: a control, and a repellent."""
    from cytoloom.io.video_writer import write_video
    from cytoloom.simulation.assay.film import Film

    folder = tmp_path_factory.mktemp("assay")
    rows = ["path\tcondition\twindow"]
    for seed, condition, most in ((1, "control", 12), (2, "DEET", 3)):
        film = Film(seed, size=(480, 320), seconds=1, most=most)
        write_video(folder / f"{condition}.mp4", film)
        rows.append(
            f"{condition}.mp4\t{condition}\t{' '.join(f'{x},{y}' for x, y in film.outline(0).round())}"
        )
    (folder / "videos.tsv").write_text("\n".join(rows))
    return folder / "videos.tsv"
