"""Threads for work that releases the GIL, as NumPy, SciPy and Numba do."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

_MOST = 16


def thread_count() -> int:
    """As many as OpenMP is allowed, which the workflow sets for each job."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(allowed), 1) if allowed.isdecimal() else min(os.process_cpu_count() or 1, _MOST)


def in_threads[Item](work: Callable[[Item], object], items: Iterable[Item], most: int = _MOST) -> None:
    with ThreadPoolExecutor(min(thread_count(), most)) as threads:
        list(threads.map(work, items))
