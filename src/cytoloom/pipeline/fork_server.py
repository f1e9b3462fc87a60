"""The warm process: it imports the steps' libraries once, and forks a copy of itself for each job.

It computes nothing and starts no thread, which is what makes forking safe. When the run that started it
ends, however that happens, its socket closes, and it takes its jobs with it.
"""

import ctypes
import gc
import json
import multiprocessing
import os
import runpy
import signal
import socket
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any, TypedDict

THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
_PR_SET_PDEATHSIG = 1


class Imports(TypedDict):
    """What a stage's script imports, and the entry of those modules' `METHODS` that it will ask for."""

    modules: list[str]
    method: str | None


def serve(requests: socket.socket, stages: dict[str, Imports]) -> None:
    """Each request brings a pipe, which gets the job's process id and later its exit status."""
    running: dict[int, tuple[BaseProcess, int]] = {}
    try:
        while True:
            ready = wait([requests, *running], timeout=0 if stages else None)
            for sentinel in running.keys() & ready:
                job, pipe = running.pop(sentinel)
                job.join()
                os.write(pipe, f"{job.exitcode}\n".encode())
                os.close(pipe)
            if requests in ready:
                message, pipes, _, _ = socket.recv_fds(requests, 2**16, 1)
                if not message:
                    return
                request = json.loads(message)
                if request["stage"] in stages:
                    _load(stages.pop(request["stage"]))
                ours = [requests.fileno(), *pipes, *(pipe for _, pipe in running.values())]
                job = multiprocessing.get_context("fork").Process(target=_work, args=(request, ours))
                # Collecting the libraries' objects would make each job copy their pages.
                gc.freeze()
                job.start()
                running[job.sentinel] = job, pipes[0]
                os.write(pipes[0], f"{job.pid}\n".encode())
            elif stages:
                _load(stages.pop(next(iter(stages))))
    finally:
        for job, _ in running.values():
            job.kill()


def _load(imports: Imports) -> None:
    # The job meets the same error, and logs it.
    with suppress(Exception):
        for module in map(import_module, imports["modules"]):
            if method := getattr(module, "METHODS", {}).get(imports["method"]):
                import_module(method)
        if "numba" in sys.modules:
            _wake_numba()


@cache
def _wake_numba() -> None:
    """Numba loads most of itself at the first call of a function, even of a cached one."""
    sys.modules["numba"].njit(lambda: 0)()


def _work(request: dict[str, Any], servers_descriptors: list[int]) -> None:
    # If the server is killed, the run counts this job as failed. It must not carry on unseen.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    for descriptor in servers_descriptors:
        os.close(descriptor)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.enable()
    os.chdir(request["folder"])
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(request["threads"])))
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(request["threads"])
    if "numba" in sys.modules:
        sys.modules["numba"].core.config.reload_config()
    try:
        runpy.run_path(request["script"], run_name="__main__")
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    with suppress(ConnectionError):
        serve(socket.socket(fileno=int(sys.argv[1])), json.loads(sys.argv[2]))
    # Unloading torch takes half a second.
    os._exit(0)
