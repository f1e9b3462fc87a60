"""Small experiments, and a stand-in for the scripts that lets the bookkeeping be tested in milliseconds."""

import numpy as np
import pytest

from cytoloom.io.results import ResultsFolder
from cytoloom.io.series import write_series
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
