# The inputs, outputs and logs of the rules.

from functools import cache

from cytoloom.pipeline.jobs import job_name, marker_of
from cytoloom.pipeline.ledger import State


wildcard_constraints:
    sample=r"[\w.-]+",
    batch=r"t\d+|all",


def marker(stage):
    return marker_of(job_name(stage, "{sample}", "{batch}"))


def log_file(stage):
    return f"logs/{job_name(stage, '{sample}', '{batch}')}.log"


def benchmark_file(stage):
    return f"benchmarks/{job_name(stage, '{sample}', '{batch}')}.tsv"


def environment(step):
    return str(bundled("envs") / f"{step}.yaml")


def job_of(stage, wildcards):
    return RUN.schedule.job(stage, wildcards.sample, wildcards.batch)


def needs(stage):
    def markers(wildcards):
        begin()
        job = job_of(stage, wildcards)
        if is_forced():
            return [other.marker for other in (*job.reads, *job.after)]
        if not workflow.is_main_process:
            return [other.marker for other in job.reads]
        found = [other.marker for other in RUN.ledger.needs(job)]
        return found if RUN.ledger.state(job) is State.PENDING else ancient(found)

    return markers


def results_wanted(wildcards):
    begin()
    return [
        job.marker for job in RUN.ledger.wanted() if is_forced() or RUN.ledger.state(job) is not State.TRIMMED
    ]


def is_local():
    executor = workflow.executor_plugin
    return workflow.is_main_process and (executor is None or executor.common_settings.local_exec)


def is_forced():
    asked = workflow.dag_settings
    return workflow.is_main_process and (asked.forceall or bool(asked.forcerun))


@cache
def begin():
    """Runs as the first job is planned, which is when Snakemake first says what it is about to do."""
    # Fingerprints alone decide what runs again. Dates and a reinstall change nothing.
    workflow.dag_settings.rerun_triggers = frozenset()
    # They look for each job's script anew, which takes a third of the time to plan a large experiment.
    workflow.dag.dag_processors.clear()
    if not workflow.is_main_process or workflow.executor_plugin is None:
        return
    if workflow.dryrun:
        workflow.dag.forcefiles.update(job.marker for job in RUN.ledger.pending())
        return
    try:
        RUN.begin()
    except InputError as error:
        raise SystemExit(f"Error: {error}") from None
    os.environ.update(CYTOLOOM_RUN=RUN.folder.token)
    if is_local():
        limit_resources()
        start_jobs_warm()
        # The limit spares a cluster's queue. Here its timer would only hold up the end by a second.
        workflow.scheduling_settings.max_jobs_per_timespan = None
    # The folder is ours now, so these can only be the remains of a killed run.
    for remains in ("locks", "incomplete"):
        for path in sorted(Path(".snakemake", remains).rglob("*"), reverse=True):
            path.rmdir() if path.is_dir() else path.unlink()


def conclude():
    if RUN.has_begun:
        RUN.conclude()
