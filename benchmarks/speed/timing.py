"""Wall seconds and peak memory, of calls and of commands."""

import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

_REPEAT_WITHIN_S, _MOST_REPEATS = 2, 5


class Usage(NamedTuple):
    seconds: float
    gib: float


class Duel(NamedTuple):
    size: str
    ours: Usage
    peers: Usage
    remark: str = ""
    is_accurate: bool = True


def apart(function, *arguments):
    """Call it in a new process, whose peak memory is then its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def timed(function, *arguments):
    """The result of one call, with its seconds and this process's peak memory during it."""
    Path("/proc/self/clear_refs").write_text("5")
    start = time.perf_counter()
    result = function(*arguments)
    seconds = time.perf_counter() - start
    peak_kib = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return result, Usage(seconds, int(peak_kib) / 2**20)


def best_of(function, *arguments):
    """As `timed`, for the quickest of as many calls as fit in two seconds."""
    result, usage = timed(function, *arguments)
    tries = [usage]
    while sum(usage.seconds for usage in tries) < _REPEAT_WITHIN_S and len(tries) < _MOST_REPEATS:
        tries.append(timed(function, *arguments)[1])
    return result, min(tries)


def command(program, *arguments, folder=None):
    """Run a program of this environment. Its memory is the resident size of all its processes together."""
    line = [Path(sys.executable).with_name(program), *map(str, arguments)]
    with TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(line, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
        family, looks = [process], 0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                # Finding the children costs far more than asking their size.
                if looks % 10 == 0:
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(map(_resident, family)))
            looks += 1
            time.sleep(0.02 if looks > 100 else 0.005)
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            raise RuntimeError(f"{program} {' '.join(line[1:])} failed:\n{output.read()[-3000:]}")
    return Usage(seconds, peak / 2**30)


def _resident(process):
    with suppress(psutil.NoSuchProcess):
        return process.memory_info().rss
    return 0


def figure(value):
    decimals = sum(value < limit for limit in (100, 10, 0.1))
    return f"{value:.{decimals}f}"
