"""Every script imports this first. It opens the log, seals the environment and provides `job`.

Where the cache has the job's result, the script ends here, before it pays for its imports.
"""

import atexit
import os
import sys
import threading
import time
import traceback
from importlib.util import find_spec, module_from_spec
from pathlib import Path

snakemake = sys.modules["__main__"].snakemake
job = None


def open_log():
    log = os.open(snakemake.log[0], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
    os.dup2(log, sys.stdout.fileno())
    os.dup2(log, sys.stderr.fileno())
    sys.stdout.reconfigure(line_buffering=True, encoding="utf-8")
    sys.stderr.reconfigure(encoding="utf-8")


def log_failure(kind, error, trace):
    """End the log with the one line that the command line shows."""
    if job is not None:
        # On a full disk, this makes room for the message.
        job.abandon()
    traceback.print_exception(error)
    cause = str(error) if kind.__name__ == "InputError" else f"{kind.__name__}: {error}"
    print("Failed:", " ".join(cause.split()), file=sys.stderr)


def seal_environment():
    """Snakemake lends scripts all of the host's packages. Borrow only cytoloom, so that gaps show."""
    library = find_spec("cytoloom")
    sys.path[:] = [entry for entry in sys.path if Path(entry).is_relative_to(sys.prefix)]
    sys.modules["cytoloom"] = module_from_spec(library)
    library.loader.exec_module(sys.modules["cytoloom"])
    # Code compiled by this environment's Numba is of no use to the host's.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(sys.prefix, "numba-cache")))


def end_when_superseded():
    """A job can outlive a killed run. It must not hold on to the next run's cores and memory."""
    while not job.is_superseded():
        time.sleep(2)
    os._exit(1)


def leave_at_once():
    """Unloading torch and Numba takes as long as a small job's work, and every file is closed by now."""
    if job.is_finished:
        os._exit(0)


open_log()
sys.excepthook = log_failure
# The command line takes an empty log to mean that the job never started.
print(f"Started on {os.uname().nodename}, threads: {snakemake.threads}.")
os.environ["NUMBA_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = str(snakemake.threads)
# Its sums depend on the number of threads, and results must not.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Threads that spin while they wait take the cores of the jobs beside them.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
if sys.prefix != snakemake.config["host_prefix"]:
    seal_environment()

from cytoloom.memory import reuse_freed_memory  # noqa: E402
from cytoloom.pipeline.task import Task  # noqa: E402

reuse_freed_memory()
job = Task(Path.cwd(), snakemake.rule, snakemake.wildcards.sample, snakemake.wildcards.batch)
atexit.register(leave_at_once)
threading.Thread(target=end_when_superseded, daemon=True).start()
if job.finish_from_cache():
    print("Taken from the cache.")
    sys.exit()
