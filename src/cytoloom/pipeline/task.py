"""A job as its script sees it: its frames, its settings, and the names of its files."""

import platform
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from cytoloom.frames import LabelFrame
from cytoloom.io import cache
from cytoloom.io.checksums import sha256
from cytoloom.io.records import Note, Record, Written
from cytoloom.io.results import ResultsFolder
from cytoloom.io.samples import Frame, Sample
from cytoloom.pipeline.layout import file_name, is_labels, is_shared
from cytoloom.pipeline.ledger import Ledger
from cytoloom.pipeline.plan import stored_plan
from cytoloom.pipeline.provenance import versions
from cytoloom.pipeline.schedule import Schedule

if TYPE_CHECKING:
    from pandas import DataFrame

# The packages that can change a result, by the name they are imported under.
_PACKAGES = {"av": "av", "cv2": "opencv", "skimage": "scikit-image"} | {
    name: name
    for name in "czifile liffile matplotlib nd2 networkx numba numpy pandas scipy tifffile torch zarr".split()  # noqa: SIM905
}


class Task:
    """Files are named by their kind in `layout.FILES`. What a script writes appears only at `finish`."""

    def __init__(self, root: Path, stage: str, sample_key: str, batch_key: str) -> None:
        self._folder = ResultsFolder(root)
        self._token = self._folder.token
        self.plan = stored_plan(self._folder)
        self._ledger = Ledger(Schedule(self.plan), self._folder)
        self._job = self._ledger.schedule.job(stage, sample_key, batch_key)
        self._scratch = self._folder.scratch()
        self._notes: list[Note] = []
        # A script may fill this for the summary on the screen, as in {"tracks": 12}.
        self.counts: dict[str, int] = {}
        self.is_finished = False
        self.frames: list[Frame] = self._job.frames

    @property
    def sample(self) -> Sample:
        assert self._job.sample is not None, "this job belongs to the whole experiment"
        return self._job.sample

    def settings(self, key: str) -> Any:
        """A section or a top-level value of the config. Listing it is what makes a change re-run the job."""
        listed = {listed.partition(".")[0] for listed in self._job.stage.settings}
        assert key in listed, f"list {key} among this stage's settings in pipeline/stages.py"
        return getattr(self.plan.config, key)

    def reads(self, stage: str) -> bool:
        """Whether this run has that stage, and this job can count on its files."""
        return stage in self._job.stage.reads

    def input(self, kind: str, frame: Frame | None = None, *, sample: Sample | None = None) -> Path:
        home = f"samples/{sample.folder}" if sample else "." if is_shared(kind) else self._job.home
        return self._folder.root / home / file_name(kind, frame.number if frame else None)

    def examples(self, kind: str) -> list[Path]:
        """One kind of file for each frame that adapting learns from."""
        schedule = self._ledger.schedule
        return [self.input(kind, frame, sample=schedule.samples[key]) for key, frame in schedule.examples]

    def design(self) -> DataFrame:
        """Each sample's name, condition and replicate."""
        import pandas as pd

        rows = [(sample.name, sample.condition, sample.replicate) for sample in self.plan.samples]
        return pd.DataFrame(rows, columns=["sample", "condition", "replicate"])

    def series(self, kind: str) -> Sequence[LabelFrame]:
        """One kind of label file for all of the job's frames, read lazily, with each z step corrected."""
        from cytoloom.io.series import LabelSeries

        return LabelSeries([(self.input(kind, frame), frame.z_correction) for frame in self.frames])

    def output(self, kind: str, frame: Frame | None = None) -> Path:
        """Where to write a file, or a folder of files."""
        self._stop_if_superseded()
        path = self._scratch / file_name(kind, frame.number if frame else None)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def note(self, frame: Frame | None, estimates: Mapping[str, Any], flags: Iterable[str]) -> None:
        """Keep automatic estimates and things to distrust, of one frame or of the sample, for the report."""
        plain = to_jsonable_python(dict(estimates), fallback=lambda array: array.tolist())
        note = Note(frame=frame.number if frame else None, estimates=plain, flags=list(flags))
        if note.estimates or note.flags:
            self._notes.append(note)

    def earlier_notes(self) -> tuple[dict[int | None, dict[str, Any]], dict[int | None, list[str]]]:
        """The estimates and the flags of all steps so far, by frame number (None for the whole sample)."""
        estimates: dict[int | None, dict[str, Any]] = {None: dict(self.sample.estimates)}
        flags: dict[int | None, list[str]] = {None: list(self.sample.flags)}
        for earlier in (*self._job.after, *self._job.reads):
            record = self._ledger.record(earlier)
            for note in record.notes if record else ():
                estimates.setdefault(note.frame, {}).update(note.estimates)
                flags.setdefault(note.frame, []).extend(note.flags)
        return estimates, flags

    def earlier_versions(self) -> dict[str, str]:
        """The versions of the packages that the experiment's jobs have used so far."""
        return versions([self._ledger.record(job) for job in self._ledger.wanted()])

    def finish_from_cache(self) -> bool:
        """Finish with the cached result of the same job, if there is one."""
        folder = self.plan.config.cache
        if folder is None or not self._job.stage.cached:
            return False
        if record := cache.fetch(folder, self._job.fingerprint, self._scratch):
            self._commit(record)
        return record is not None

    def finish(self) -> None:
        files = {}
        for path in sorted(path for path in self._scratch.rglob("*") if path.is_file()):
            name = path.relative_to(self._scratch).as_posix()
            files[name] = Written(bytes=path.stat().st_size, sha256=sha256(path) if is_labels(name) else None)
        record = Record(
            fingerprint=self._job.fingerprint,
            files=files,
            notes=self._notes,
            counts=self.counts,
            versions=self._versions(),
        )
        if self.plan.config.cache is not None and self._job.stage.cached:
            try:
                cache.store(self.plan.config.cache, record, self._scratch)
            except OSError as error:
                print(f"The result was not cached: {error}")
        self._commit(record)

    def abandon(self) -> None:
        """Delete what a failed script has written."""
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _commit(self, record: Record) -> None:
        self._stop_if_superseded()
        # What is made again has a reader waiting, which may be on record too if it was forced.
        is_repeat = self._ledger.record(self._job) is not None
        self._folder.commit(self._scratch, self._job.home, self._job.record, record)
        if self._job.sample and not is_repeat:
            self._ledger.discard_bulky(self._job.sample_key)
        (self._folder.root / self._job.marker).touch()
        self.is_finished = True

    def is_superseded(self) -> bool:
        # A job that starts just after Ctrl-C finds no token at all.
        return self._token is None or self._folder.token != self._token

    def _stop_if_superseded(self) -> None:
        # Jobs outlive a killed run. They must not write into the next one's folder.
        if self.is_superseded():
            raise SystemExit("The run was interrupted, or a newer run has taken over this folder.")

    def _versions(self) -> dict[str, str]:
        found = {"cytoloom": self.plan.version, "python": platform.python_version()}
        for module, package in _PACKAGES.items():
            if module in sys.modules:
                found[package] = str(sys.modules[module].__version__)
        return found
