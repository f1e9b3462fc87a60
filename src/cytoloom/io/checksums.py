"""Checksums of input files, remembered so that an unchanged file is read only once."""

import hashlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pydantic import BaseModel

_READERS = 4


class Checksum(BaseModel, frozen=True):
    """A file's or a folder's content. `sha256` is None if it was not read."""

    bytes: int
    stamp: str
    sha256: str | None = None

    @property
    def identity(self) -> str:
        return self.sha256 or self.stamp


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(
    paths: Iterable[Path], known: dict[str, Checksum], worth_reading: Callable[[Path, int], bool]
) -> dict[str, Checksum]:
    """Checksum each path, unless it is `known` and untouched since, or of a size not worth reading."""

    def checksum(path: Path) -> Checksum:
        files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
        stats = [file.stat() for file in files]
        size = sum(stat.st_size for stat in stats)
        # A copy can be given any modification time, but not its old change time.
        times = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
        stamp = hashlib.sha256(repr((files, times)).encode()).hexdigest()[:32]
        earlier = known.get(str(path))
        if earlier is not None and earlier.stamp == stamp and earlier.sha256:
            return earlier
        if not worth_reading(path, size):
            return Checksum(bytes=size, stamp=stamp)
        if not path.is_dir():
            return Checksum(bytes=size, stamp=stamp, sha256=sha256(path))
        listing = "".join(f"{sha256(file)}  {file.relative_to(path).as_posix()}\n" for file in files)
        return Checksum(bytes=size, stamp=stamp, sha256=hashlib.sha256(listing.encode()).hexdigest())

    ordered = sorted(set(paths))
    pool = ThreadPoolExecutor(_READERS)
    try:
        return dict(zip(map(str, ordered), pool.map(checksum, ordered), strict=True))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
