"""Take an experiment from its config to the summary on the screen."""

import errno
import time

from rich.console import Console

from cytoloom.cli import engine
from cytoloom.cli.summary import DISK_FULL, failure_message, summary
from cytoloom.cli.terminal import complain, say
from cytoloom.errors import InputError
from cytoloom.io.results import ResultsFolder
from cytoloom.pipeline.config import Config
from cytoloom.pipeline.ledger import Ledger, State
from cytoloom.pipeline.plan import Plan
from cytoloom.pipeline.planning import make_plan
from cytoloom.pipeline.run import Run


def analyse(config: Config, words: list[str], *, only_ask: bool = False, insist: bool = False) -> int:
    """Return the exit status. Snakemake gets `words`, and starts only if there is work or we `insist`."""
    started = time.monotonic()
    if config.out is None:
        raise InputError("Name a folder for the results with --out.")
    folder = ResultsFolder(config.out)
    with Console(stderr=True).status("checking the inputs"):
        plan = make_plan(config, folder, dry=only_ask)
    if only_ask:
        return 0 if engine.ask(Run(plan, folder), words) else 1
    for failure in plan.failures:
        complain(failure)

    worked = False
    while True:
        run = Run(plan, folder)
        try:
            run.begin()
            has_work = bool(run.ledger.pending())
            outcome = engine.execute(run, words) if has_work or insist else None
            run.conclude()
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            complain(f"{folder.root}: {DISK_FULL}.")
            return 1
        finally:
            folder.release()
        worked |= has_work or insist
        if outcome is None or outcome.succeeded:
            break
        if outcome.interrupted:
            complain("Interrupted. The same command carries on from here.")
            return 130
        # On a cluster, a failure is reported for every job that shares its allocation.
        now = Ledger(run.schedule, folder)
        unfinished = [job for job in outcome.failed if now.state(job) is not State.WHOLE]
        first = [job for job in unfinished if not {*job.reads, *job.after}.intersection(unfinished)]
        failed = {job: failure_message(job, folder) for job in first}
        for message in dict.fromkeys(failed.values()) or [_snakemake_failure(outcome.errors, folder)]:
            complain(message)
        lost = {job.sample.name: message for job, message in failed.items() if job.sample}
        if not (config.keep_going and 0 < len(lost) < len(plan.samples)):
            return 1
        plan = _without(plan, lost)
    say(summary(run, time.monotonic() - started if worked else None))
    return 1 if plan.failures else 0


def _without(plan: Plan, lost: dict[str, str]) -> Plan:
    samples = [sample for sample in plan.samples if sample.name not in lost]
    return plan.model_copy(update={"samples": samples, "failures": [*plan.failures, *lost.values()]})


def _snakemake_failure(errors: list[str], folder: ResultsFolder) -> str:
    cause = errors[0].strip()[-1500:] if errors else "no reason given"
    return f"The workflow stopped: {cause}\nLog: {folder.root / engine.SNAKEMAKE_LOG}"
