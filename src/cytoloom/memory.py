"""A job's policy for memory that it frees."""

import ctypes
import platform

# The options of glibc's `mallopt`.
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def reuse_freed_memory() -> None:
    """Keep freed arrays of up to 128 MiB for the next ones. It affects the whole process.

    Fresh pages, which the system must find and clear, otherwise take a third of a frame's time.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, 2**27)
        ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, 2**30)
