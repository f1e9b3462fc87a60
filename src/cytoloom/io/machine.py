"""What this machine offers the jobs of a local run."""

from pathlib import Path

import psutil

# As on a usual laptop or cluster node. It keeps full-size stacks from running side by side on a few cores.
MB_A_CORE = 2000


def has_gpu() -> bool:
    """Without importing torch."""
    return Path("/dev/nvidiactl").exists()


def memory_budget_mb(cores: int) -> int:
    """A job that needs more than this runs alone."""
    limits = [psutil.virtual_memory().total]
    # A container has less than the machine.
    for file in map(Path, ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")):
        if file.exists() and (text := file.read_text().strip()).isdecimal():
            limits.append(int(text))
    return min(int(0.9 * min(limits) / 1e6), MB_A_CORE * cores)
