"""One progress bar, moved by the events in Snakemake's log."""

import logging
import os
from typing import Any, Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from cytoloom.pipeline.jobs import Job
from cytoloom.pipeline.run import Run


class ProgressBar:
    """Drawn only on a terminal. It also keeps what is needed to say why a run failed."""

    def __init__(self, run: Run) -> None:
        self.succeeded = False
        self.interrupted = False
        self.failed: list[Job] = []
        self.errors: list[str] = []
        self._schedule = run.schedule
        self._folder = run.folder
        self._running: dict[int, Job] = {}
        # Its own descriptor, as standard error is about to be sent to the log.
        self._terminal = os.fdopen(os.dup(2), "w")
        console = Console(file=self._terminal)
        self._progress = Progress(
            SpinnerColumn(),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            refresh_per_second=4,
            disable=not console.is_terminal,
        )
        self._task = self._progress.add_task("starting", total=None)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()
        self._terminal.close()

    def hear(self, record: logging.LogRecord) -> bool:
        fields: dict[str, Any] = record.__dict__
        match str(getattr(fields.get("event"), "value", "")):
            case "job_info" if fields["wildcards"]:
                self._running[fields["jobid"]] = self._schedule.job(
                    fields["rule_name"], **fields["wildcards"]
                )
                self._name_the_running_steps()
            case "job_finished":
                self._running.pop(fields["job_id"], None)
                self._name_the_running_steps()
            case "progress":
                self._progress.update(self._task, completed=fields["done"], total=fields["total"])
            case "job_error":
                if (job := self._running.pop(fields["jobid"], None)) and job not in self.failed:
                    self.failed.append(job)
            case _ if str(record.msg).startswith("Creating conda environment"):
                self._progress.update(self._task, description="building conda environments, once")
            case _ if str(record.msg).startswith(
                ("Terminating processes on user", "Will exit after finishing")
            ):
                self.interrupted = True
                # Snakemake would wait for those that the signal did not reach.
                self._folder.dismiss_jobs()
            case _ if record.levelno >= logging.ERROR:
                self.errors.append(record.getMessage())
        return True

    def _name_the_running_steps(self) -> None:
        if steps := dict.fromkeys(job.stage.step for job in list(self._running.values())):
            self._progress.update(self._task, description=", ".join(steps))
