"""A results folder: who may write in it, and how files enter and leave it whole."""

import errno
import fcntl
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from cytoloom.errors import InputError
from cytoloom.io.records import Record

RESULTS_FORMAT = 1
STATE = ".cytoloom"
_OUR_NAMES = {"benchmarks", "config.yaml", "figures", "logs", "provenance.json", "report.html", "samples"}


class ResultsFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.state = root / STATE
        self._lock: IO[str] | None = None

    def check(self, results: Iterable[str]) -> None:
        """Refuse a folder in which writing would harm someone's files, or a later version's results.

        `results` names what this run writes at the top, besides what every run does.
        """
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file. Name a folder for the results with --out.")
        if self.state.is_dir():
            stored = self.read(f"{STATE}/format.json")
            if stored and json.loads(stored)["format"] > RESULTS_FORMAT:
                raise InputError(
                    f"{self.root} was written by a later cytoloom. Upgrade, or choose another --out."
                )
        elif clashing := sorted(
            name for name in {*_OUR_NAMES, *results} if os.path.lexists(self.root / name)
        ):
            raise InputError(
                f"{self.root} already holds {', '.join(clashing)}, which cytoloom has no record of writing "
                "and will not replace. Choose another folder with --out."
            )

    def claim(self) -> None:
        """Become the only run in this folder. The system drops the lock when the process dies, however."""
        self.state.mkdir(parents=True, exist_ok=True)
        lock = (self.state / "lock").open("a")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            raise InputError(
                f"Another run is already working in {self.root}. Wait for it, or choose another --out."
            ) from None
        except OSError as error:
            # Some cluster file systems have no locks. There the newer run wins, by the token below.
            if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
                raise
        self._lock = lock
        # Clearing comes first, since it makes room on a full disk.
        shutil.rmtree(self.state / "unfinished", ignore_errors=True)
        self.write(f"{STATE}/token", uuid.uuid4().hex)
        self.write(f"{STATE}/format.json", json.dumps({"format": RESULTS_FORMAT}))

    def release(self) -> None:
        if self._lock is not None:
            self._lock.close()
            self._lock = None

    def dismiss_jobs(self) -> None:
        """Tell the running jobs to stop, wherever they are."""
        (self.state / "token").unlink(missing_ok=True)

    @property
    def token(self) -> str | None:
        """Changes with every run, which tells the surviving jobs of a killed run to stop."""
        return self.read(f"{STATE}/token")

    def read(self, name: str) -> str | None:
        try:
            return (self.root / name).read_text(encoding="utf-8")
        except FileNotFoundError:
            return None

    def write(self, name: str, text: str) -> None:
        """Replace a text file in one move, and only if its content changes."""
        if self.read(name) == text:
            return
        scratch = self.scratch()
        (scratch / "text").write_text(text, encoding="utf-8")
        _move(scratch / "text", self.root / name)
        scratch.rmdir()

    def scratch(self) -> Path:
        """A new folder for files in the making. The next run clears it away."""
        (self.state / "unfinished").mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self.state / "unfinished"))

    def commit(self, scratch: Path, home: str, record_name: str, record: Record) -> None:
        """Move a job's files from `scratch` to `home`. A crash at any point leaves them on record."""
        self.write(record_name, record.model_copy(update={"complete": False}).model_dump_json())
        for name in record.files:
            _move(scratch / name, self.root / home / name)
        self.write(record_name, record.model_copy(update={"complete": True}).model_dump_json())
        shutil.rmtree(scratch)

    def remove(self, home: str, names: list[str]) -> None:
        """Delete files that a job wrote, and the folders that this leaves empty."""
        for name in names:
            (self.root / home / name).unlink(missing_ok=True)
        for folder in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (self.root / home / folder).rmdir()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.move(target)
