"""What becomes of freed memory. Only glibc's allocator can be told."""

import ctypes
import platform

# The options of `mallopt`.
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def reuse_freed_memory() -> None:
    """Keep freed arrays of up to 128 MiB for the next ones. It affects the whole process.

    Fresh pages, which the system must find and clear, otherwise take a third of a frame's time.
    """
    if _GLIBC:
        _GLIBC.mallopt(_MMAP_THRESHOLD, 2**27)
        _GLIBC.mallopt(_TRIM_THRESHOLD, 2**30)


def return_freed_memory() -> None:
    """Give back what was kept, before making arrays that are too large to reuse it."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
