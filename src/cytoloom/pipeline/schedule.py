"""Cut a plan into jobs, each with a fingerprint of everything that its result depends on."""

import hashlib
import json
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cytoloom.adaptation.settings import choose_stacks
from cytoloom.io.samples import Frame
from cytoloom.pipeline.jobs import ALL, Job, batches, sample_key
from cytoloom.pipeline.plan import Plan
from cytoloom.pipeline.stage import SOURCE, Stage
from cytoloom.pipeline.stages import stages_of

_NOT_SOURCE = {
    *("name", "folder", "condition", "replicate", "frames", "flags", "estimates", "psf", "optics"),
    *("time_min", "corrected", "parents", "z_correction"),
}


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
