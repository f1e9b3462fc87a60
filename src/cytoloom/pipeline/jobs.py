"""A job: one stage's work on a batch of frames, a sample or the experiment."""

import hashlib
import math
import re
from dataclasses import dataclass

from cytoloom.io.results import STATE
from cytoloom.io.samples import Frame, Sample
from cytoloom.pipeline.stage import Stage

# Each job has a cost of its own, so small frames share one. Batches never depend on the number of cores.
BATCH_VOXELS = 2**25
# From this size on, a series keeps two cores busy.
SPLIT_VOXELS = 2**22
# Planning takes time for each job, so long series get longer batches.
MAX_BATCHES = 8
ALL = "all"
RECORDS = f"{STATE}/jobs"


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
