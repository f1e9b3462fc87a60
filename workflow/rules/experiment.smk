# Check the config and the inputs before any job starts, and work in the results folder.

import os
import sys
from pathlib import Path

from cytoloom.errors import InputError
from cytoloom.io.results import ResultsFolder
from cytoloom.locations import bundled
from cytoloom.pipeline.layers import load_config
from cytoloom.pipeline.plan import stored_plan
from cytoloom.pipeline.run import Run


def plan_run():
    # Snakemake's reading of the file is set aside: it guesses types, and forgets where paths start from.
    files = workflow.config_settings.configfiles or workflow.configfiles
    usual = Path("config/config.yaml")
    file = Path(files[-1]) if files else usual if usual.exists() else bundled("config") / usual.name
    settings = load_config(file, dict(workflow.config_settings.config))
    out = Path.cwd() if workflow.overwrite_workdir else settings.out
    if out is None:
        raise InputError(f"{file} names no results folder. Add a line like `out: results`.")
    from cytoloom.pipeline.planning import make_plan

    folder = ResultsFolder(out)
    return Run(make_plan(settings, folder, dry=workflow.output_settings.dryrun), folder)


def open_run():
    if not workflow.is_main_process:
        # This is a job on a cluster, started with the environment of the run that planned it.
        folder = ResultsFolder(Path(os.getenv("CYTOLOOM_RESULTS", ".")))
        if os.getenv("CYTOLOOM_RUN", folder.token) != folder.token:
            raise SystemExit("A newer run has taken over this folder since the job was queued.")
        return Run(stored_plan(folder), folder)
    try:
        return Run.handed_over or plan_run()
    except InputError as error:
        raise SystemExit(f"Error: {error}") from None


RUN = open_run()
os.environ.update(CYTOLOOM_RESULTS=str(RUN.folder.root))
# A file of pins cannot name its channel, and a fresh conda has none.
os.environ.update(CONDA_CHANNELS="conda-forge")
# Lets a script tell that it runs in a conda environment of its own.
config["host_prefix"] = sys.prefix


workdir: RUN.folder.root
