"""Run one study on one thread, and keep its files as one archive that appears whole or not at all."""

import os
import shutil
import sys
import time
from pathlib import Path

snakemake = sys.modules["__main__"].snakemake
terminal = os.dup(sys.stdout.fileno())
log = os.open(snakemake.log[0], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
os.dup2(log, sys.stdout.fileno())
os.dup2(log, sys.stderr.fileno())
os.environ["NUMBA_NUM_THREADS"] = "1"
# First, in case some other package is called `figures`.
sys.path.insert(0, str(Path(snakemake.scriptdir).parents[1]))

from cytoloom.io.results import ResultsFolder  # noqa: E402
from figures.making import make  # noqa: E402
from figures.study import Effort  # noqa: E402

scratch = ResultsFolder(Path.cwd()).scratch()
(scratch / "files").mkdir()
effort = Effort(snakemake.wildcards.size == "quick", snakemake.params.data)
made = make(snakemake.wildcards.study, effort, scratch / "files")
Path(shutil.make_archive(str(scratch / "files"), "zip", scratch / "files")).replace(snakemake.output[0])
shutil.rmtree(scratch)
os.write(terminal, f"Made {', '.join(made)} in {time.process_time():.0f} CPU-seconds.\n".encode())
