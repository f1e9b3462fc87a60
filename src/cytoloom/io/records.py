"""What a job leaves on record, so that later runs know what it made and from what."""

from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator


class Note(BaseModel):
    """What a step estimated or doubts, in one frame or (None) in the whole sample."""

    frame: int | None
    estimates: dict[str, Any]
    flags: list[str]


class Written(BaseModel):
    bytes: int
    sha256: str | None = None


class Record(BaseModel):
    """Written before a job's files move into place, and again, as complete, after."""

    fingerprint: str
    complete: bool = False
    files: dict[str, Written]
    notes: list[Note] = []
    # For the summary on the screen, by the plural of what was counted.
    counts: dict[str, int] = {}
    versions: dict[str, str] = {}

    @field_validator("files")
    @classmethod
    def _stay_inside(cls, files: dict[str, Written]) -> dict[str, Written]:
        # These files get deleted, and a results folder may have come from someone else.
        if any(PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts for name in files):
            raise ValueError("a file lies outside the job's folder")
        return files


def read_record(path: Path) -> Record | None:
    """None if there is no usable record, and so the job has to run."""
    try:
        return Record.model_validate_json(path.read_bytes())
    except FileNotFoundError, ValidationError:
        return None
