"""A cache of jobs' files, shared between results folders and keyed by the jobs' fingerprints.

Files go in and come out as copies, checked against their checksums, so that neither editing a result
nor damage to the cache can spread.
"""

import shutil
import uuid
from pathlib import Path

from cytoloom.io.checksums import sha256
from cytoloom.io.records import Record, Written, read_record

_RECORD = "record.json"


def fetch(cache: Path, fingerprint: str, folder: Path) -> Record | None:
    """Copy an entry's files into `folder`, or return None if there is no sound entry."""
    entry = cache / fingerprint
    record = read_record(entry / _RECORD)
    if record is None or record.fingerprint != fingerprint:
        return None
    for name, written in record.files.items():
        if not (entry / name).is_file() or sha256(_copy(entry / name, folder / name)) != written.sha256:
            return None
    return record


def store(cache: Path, record: Record, folder: Path) -> None:
    """Add the files of `record`, which lie in `folder`. An entry appears whole or not at all."""
    unfinished = cache / f"unfinished-{uuid.uuid4().hex}"
    try:
        files = {
            name: Written(bytes=written.bytes, sha256=sha256(_copy(folder / name, unfinished / name)))
            for name, written in record.files.items()
        }
        (unfinished / _RECORD).write_text(
            record.model_copy(update={"files": files}).model_dump_json(), "utf-8"
        )
        shutil.rmtree(cache / record.fingerprint, ignore_errors=True)
        unfinished.rename(cache / record.fingerprint)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return source.copy(target)
