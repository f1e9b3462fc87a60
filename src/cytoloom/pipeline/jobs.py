"""Cut a plan into jobs, each with a fingerprint of everything that its result depends on."""

import hashlib
import json
import math
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cytoloom.io.results import STATE
from cytoloom.io.samples import Frame, Sample
from cytoloom.pipeline.plan import Plan
from cytoloom.pipeline.stages import SOURCE, Stage, stages_of

# Starting a job costs seconds, so small frames share one. Batches never depend on the number of cores.
BATCH_VOXELS = 2**26
# Planning takes time for each job, so long series get longer batches.
MAX_BATCHES = 10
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
    voxels = max(math.prod(frame.shape) for frame in sample.frames)
    size = max(1, BATCH_VOXELS // voxels, math.ceil(len(sample.frames) / MAX_BATCHES))
    return [list(sample.frames[start : start + size]) for start in range(0, len(sample.frames), size)]


class Schedule:
    """The jobs of a plan up to the report, whatever its `until`. A sample's are made when asked for."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.stages = stages_of(plan.config)
        self.samples = {sample_key(sample): sample for sample in plan.samples}
        self._jobs: dict[str, dict[str, Job]] = {}

    def job(self, stage: str, sample: str, batch: str) -> Job:
        return self.jobs_of(sample)[job_name(stage, sample, batch)]

    @cached_property
    def jobs(self) -> list[Job]:
        return [job for key in (*self.samples, ALL) for job in self.jobs_of(key).values()]

    def jobs_of(self, key: str) -> dict[str, Job]:
        """The jobs of one sample, or of the experiment as a whole (`ALL`), by name."""
        if key not in self._jobs:
            sample = self.samples.get(key)
            earlier = (
                [] if sample else [job for other in self.samples for job in self.jobs_of(other).values()]
            )
            jobs: list[Job] = []
            for stage in self.stages.values():
                if (stage.per == "experiment") != (sample is None):
                    continue
                before = [job for job in (*earlier, *jobs) if job.stage.name in (*stage.reads, *stage.after)]
                if sample and stage.per == "batch":
                    jobs += [self._job(stage, key, f"t{b[0].number:04d}", b, before) for b in batches(sample)]
                else:
                    jobs.append(self._job(stage, key, ALL, list(sample.frames) if sample else [], before))
            self._jobs[key] = {job.name: job for job in jobs}
        return self._jobs[key]

    def _job(self, stage: Stage, key: str, batch: str, frames: list[Frame], before: list[Job]) -> Job:
        sample = self.samples.get(key)
        before = [job for job in before if ALL in (batch, job.batch_key) or job.batch_key == batch]
        facts = {
            "code": self.plan.code[stage.name],
            "settings": self.plan.config.model_dump(include=set(stage.settings)),
            "samples": [_facts(one, stage.sample) for one in ([sample] if sample else self.plan.samples)],
            "frames": [(frame.number, _facts(frame, stage.frame)) for frame in frames],
            "before": [job.fingerprint for job in before],
            "failures": self.plan.failures if stage.name == "report" else None,
        }
        fingerprint = hashlib.sha256(json.dumps(facts, default=self._content).encode()).hexdigest()
        reads = [job for job in before if job.stage.name in stage.reads]
        after = [job for job in before if job.stage.name in stage.after]
        return Job(stage, sample, frames, key, batch, reads, after, fingerprint)

    def _content(self, path: Path) -> str:
        """A file counts by what is in it, wherever it lies and whatever its date."""
        return self.plan.checksums[str(path)].identity


def _facts(model: BaseModel, fields: tuple[str, ...]) -> dict[str, Any]:
    if SOURCE in fields:
        return model.model_dump(exclude=_NOT_SOURCE - set(fields))
    return model.model_dump(include=set(fields)) if fields else {}
