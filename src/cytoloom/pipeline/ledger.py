"""Compare the jobs that a plan calls for with what a results folder already holds."""

from enum import Enum, auto
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.checksums import sha256
from cytoloom.io.records import Record, read_record
from cytoloom.io.results import ResultsFolder
from cytoloom.pipeline.jobs import ALL, RECORDS, Job
from cytoloom.pipeline.layout import is_bulky, is_intermediate, is_labels
from cytoloom.pipeline.schedule import Schedule


class State(Enum):
    PENDING = auto()
    # Its results stand, but some of its intermediate files have been deleted.
    TRIMMED = auto()
    WHOLE = auto()


class Ledger:
    """Each job's state, as it was when first asked for."""

    def __init__(self, schedule: Schedule, folder: ResultsFolder) -> None:
        self.schedule = schedule
        self.folder = folder
        self._states: dict[Job, State] = {}

    def record(self, job: Job) -> Record | None:
        """The record of this very job, if it has ever run to its end."""
        record = read_record(self.folder.root / job.record)
        return record if record and record.complete and record.fingerprint == job.fingerprint else None

    def state(self, job: Job) -> State:
        if job not in self._states:
            self._states[job] = self._look_up(job)
        return self._states[job]

    def wanted(self, sample_key: str | None = None) -> list[Job]:
        """The jobs up to `until`, of the whole experiment or of one sample."""
        until = self.schedule.plan.config.until
        jobs = self.schedule.jobs if sample_key is None else self.schedule.jobs_of(sample_key)
        return [job for job in jobs if job.stage.is_reached(until) and not self._is_superseded(job)]

    def pending(self) -> list[Job]:
        return [job for job in self.wanted() if self.state(job) is State.PENDING]

    def former_samples(self) -> set[str]:
        """The folders of samples that the plan no longer has. They are kept, in case that was a slip."""
        present = {path.name for path in (self.folder.root / "samples").glob("*/")}
        return present - {sample.folder for sample in self.schedule.plan.samples}

    def needs(self, job: Job) -> list[Job]:
        """The jobs whose markers this one waits for.

        A whole job leaves out what has been trimmed, so making that again does not set it off.
        A trimmed one is asked for only to run again, and then needs all that it reads.
        """
        hard = [] if self.state(job) is State.WHOLE else job.reads
        soft = [other for other in (*job.reads, *job.after) if other not in hard]
        unmet = State.PENDING if self.state(job) is State.PENDING else State.WHOLE
        return hard + [other for other in soft if self.state(other) in (State.WHOLE, unmet)]

    def sweep(self) -> None:
        """Delete what no longer follows from the plan. Only files on a job's record are ever deleted."""
        homes = {key: f"samples/{sample.folder}" for key, sample in self.schedule.samples.items()} | {
            ALL: "."
        }
        stale: list[tuple[Path, str, Record | None]] = []
        for key, home in homes.items():
            jobs = {job.record: job for job in self.schedule.jobs_of(key)}
            for path in (self.folder.root / RECORDS / key).glob("*.json"):
                job, record = jobs.get(f"{RECORDS}/{key}/{path.name}"), read_record(path)
                is_stale = job is None or self.state(job) is State.PENDING
                if record is not None:
                    self._refuse_edited_labels(home, record, 0 if is_stale else path.stat().st_mtime_ns)
                if is_stale:
                    stale.append((path, home, record))
        for path, home, record in stale:
            self.folder.remove(home, list(record.files) if record else [])
            path.unlink()
            path.with_suffix(".done").unlink(missing_ok=True)
        for job in self.schedule.jobs:
            marker = self.folder.root / job.marker
            if self.state(job) is not State.WHOLE:
                marker.unlink(missing_ok=True)
            elif not marker.exists():
                marker.touch()

    def discard_bulky(self, sample_key: str) -> None:
        """Delete a sample's big stacks, if the config asks for that and no job will read them again."""
        config = self.schedule.plan.config
        if config.keep_intermediates or config.until in ("prepare", "deconvolve"):
            return
        records = {job: self.record(job) for job in self.wanted(sample_key)}
        learn = self.schedule.job("learn", ALL, ALL) if "learn" in self.schedule.stages else None
        if all(records.values()) and (learn is None or self.record(learn)):
            for job, record in records.items():
                self.folder.remove(
                    job.home, [name for name in record.files if is_bulky(name)] if record else []
                )

    def _look_up(self, job: Job) -> State:
        record = self.record(job)
        if record is None:
            return State.PENDING
        home = self.folder.root / job.home
        missing = [name for name, written in record.files.items() if _size(home / name) != written.bytes]
        if not missing:
            return State.WHOLE
        # The step that the run stops at is a result, whatever it would be otherwise.
        is_result = job.stage.name == self.schedule.plan.config.until in ("prepare", "deconvolve")
        return State.TRIMMED if all(map(is_intermediate, missing)) and not is_result else State.PENDING

    def _is_superseded(self, job: Job) -> bool:
        """Labels that are tracked already, from the same settings, stay: the tables describe them."""
        if job.stage.name != "publish":
            return False
        return self.state(self.schedule.job("track", job.sample_key, ALL)) is not State.PENDING

    def _refuse_edited_labels(self, home: str, record: Record, trusted_until_ns: int) -> None:
        for name, written in record.files.items():
            path = self.folder.root / home / name
            if not is_labels(name) or not path.exists():
                continue
            if path.stat().st_mtime_ns > trusted_until_ns and sha256(path) != written.sha256:
                raise InputError(
                    f"{path} has been changed since it was written, and a run would lose or ignore that. "
                    "To use it, move it out of the results folder and name it in the sample sheet's `labels` "
                    "column. To have it made again, delete it."
                )


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except FileNotFoundError, NotADirectoryError:
        return None
