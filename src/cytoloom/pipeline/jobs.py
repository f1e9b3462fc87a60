"""Cut a plan into jobs, each with a fingerprint of everything that its result depends on."""

import hashlib
import json
import math
import re
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cytoloom.adaptation.settings import choose_stacks
from cytoloom.io.results import STATE
from cytoloom.io.samples import Frame, Sample
from cytoloom.pipeline.plan import Plan
from cytoloom.pipeline.stage import SOURCE, Stage
from cytoloom.pipeline.stages import stages_of

# Each job has a cost of its own, so small frames share one. Batches never depend on the number of cores.
BATCH_VOXELS = 2**25
# From this size on, a series keeps two cores busy.
SPLIT_VOXELS = 2**22
# Planning takes time for each job, so long series get longer batches.
MAX_BATCHES = 8
ALL = "all"
RECORDS = f"{STATE}/jobs"

_NOT_SOURCE = {
    *("name", "folder", "condition", "replicate", "frames", "flags", "estimates", "psf", "optics"),
    *("time_min", "corrected", "parents", "z_correction"),
}


@dataclass(frozen=True, eq=False)
class Job:
    stage: Stage
    sample: Sample | None
    frames: list[Frame]
    # The sample and the batch, in characters that are safe in any path, wildcard or shell.
    sample_key: str
    batch_key: str
    reads: list[Job]
    after: list[Job]
    fingerprint: str

    @property
    def name(self) -> str:
        return job_name(self.stage.name, self.sample_key, self.batch_key)

    @property
    def home(self) -> str:
        """The folder that its files go in."""
        return f"samples/{self.sample.folder}" if self.sample else "."

    @property
    def record(self) -> str:
        return f"{RECORDS}/{self.name}.json"

    @property
    def marker(self) -> str:
        """The file that Snakemake waits for. It exists while all of the job's files do."""
        return marker_of(self.name)


def job_name(stage: str, sample_key: str, batch_key: str) -> str:
    return f"{sample_key}/{stage}-{batch_key}"


def marker_of(name: str) -> str:
    return f"{RECORDS}/{name}.done"


def sample_key(sample: Sample) -> str:
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", sample.folder).strip("-")[:60]
    if safe == sample.folder and safe.lower() != ALL:
        return safe
    return f"{safe}.{hashlib.sha256(sample.folder.encode()).hexdigest()[:8]}"


def batches(sample: Sample) -> list[list[Frame]]:
    """1, 2, 4 or 8 runs of frames, as equal as can be, so that the cores finish together."""
    frames = sample.frames
    voxels = sum(math.prod(frame.shape) for frame in frames)
    count = 1 if voxels < SPLIT_VOXELS else 2
    while count < MAX_BATCHES and count * BATCH_VOXELS < voxels:
        count *= 2
    count = min(count, len(frames))
    return [frames[n * len(frames) // count : (n + 1) * len(frames) // count] for n in range(count)]


class Schedule:
    """The jobs of a plan up to the report, whatever its `until`. Each is made when first asked for."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.stages = stages_of(plan.config)
        self.samples = {sample_key(sample): sample for sample in plan.samples}
        self._jobs: dict[tuple[str, str], dict[str, Job]] = {}

    def job(self, stage: str, sample: str, batch: str) -> Job:
        return self._stage_jobs(stage, sample)[batch]

    @cached_property
    def jobs(self) -> list[Job]:
        return [job for key in (*self.samples, ALL) for job in self.jobs_of(key)]

    def jobs_of(self, key: str) -> list[Job]:
        """The jobs of one sample, or of the experiment as a whole (`ALL`)."""
        stages = [name for name, stage in self.stages.items() if (stage.per == "experiment") == (key == ALL)]
        return [job for name in stages for job in self._stage_jobs(name, key).values()]

    @cached_property
    def examples(self) -> list[tuple[str, Frame]]:
        """The frames that adapting learns from, each with its sample's key."""
        frames = [(key, frame) for key, sample in self.samples.items() for frame in sample.frames]
        return choose_stacks(frames, self.plan.config.adapt)

    def _stage_jobs(self, name: str, key: str) -> dict[str, Job]:
        if (name, key) not in self._jobs:
            stage, sample = self.stages[name], self.samples.get(key)
            parts = {ALL: sample.frames if sample else []}
            if sample and stage.per == "batch":
                parts = {f"t{frames[0].number:04d}": frames for frames in batches(sample)}
            self._jobs[name, key] = {batch: self._job(stage, key, batch, parts[batch]) for batch in parts}
        return self._jobs[name, key]

    def _earlier(self, stages: tuple[str, ...], key: str, batch: str) -> list[Job]:
        """The jobs of `stages` that cover a part of what the job of this sample and batch does."""
        found = []
        for name in stages:
            if self.stages[name].per == "experiment":
                found.append(self.job(name, ALL, ALL))
            elif key == ALL:
                found += [job for other in self.samples for job in self._stage_jobs(name, other).values()]
            else:
                jobs = self._stage_jobs(name, key)
                found += [jobs[batch]] if batch in jobs else jobs.values()
        return found

    def _job(self, stage: Stage, key: str, batch: str, frames: list[Frame]) -> Job:
        sample = self.samples.get(key)
        reads, after = self._earlier(stage.reads, key, batch), self._earlier(stage.after, key, batch)
        if stage.name == "learn":
            frames = [frame for _, frame in self.examples]
            reads = [
                job for job in reads if any(k == job.sample_key and f in job.frames for k, f in self.examples)
            ]
        described = [sample] if sample else self.plan.samples if stage.sample else []
        facts = {
            "code": self.plan.code[stage.name],
            "settings": _settings(self.plan.config, stage.settings),
            "samples": [_facts(one, stage.sample) for one in described],
            "frames": [(frame.number, _facts(frame, stage.frame)) for frame in frames],
            "before": [job.fingerprint for job in (*reads, *after)],
            "failures": self.plan.failures if stage.lists_failures else None,
        }
        fingerprint = hashlib.sha256(json.dumps(facts, default=self._content).encode()).hexdigest()
        return Job(stage, sample, frames, key, batch, reads, after, fingerprint)

    def _content(self, path: Path) -> str:
        """A file counts by what is in it, wherever it lies and whatever its date."""
        return self.plan.checksums[str(path)].identity


def _settings(config: BaseModel, keys: tuple[str, ...]) -> dict[str, Any]:
    values = config.model_dump(include={key.partition(".")[0] for key in keys})
    return {key: reduce(getitem, key.split("."), values) for key in keys}


def _facts(model: BaseModel, fields: tuple[str, ...]) -> dict[str, Any]:
    if SOURCE in fields:
        return model.model_dump(exclude=_NOT_SOURCE - set(fields))
    return model.model_dump(include=set(fields)) if fields else {}
