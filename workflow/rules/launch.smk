# How local jobs start: as forks of a warm process where that pays, and otherwise as Snakemake starts them.

from functools import wraps
from inspect import unwrap
from subprocess import CalledProcessError

from snakemake.benchmark import benchmarked
from snakemake.script import PythonScript


def start_jobs_warm():
    # With `keep_going`, one process runs the workflow again.
    start_afresh = unwrap(PythonScript.execute_script)

    @wraps(start_afresh)
    def execute_script(job, script, edit=False):
        has_own_software = job.conda_env or job.container_img or job.env_modules
        is_ours = job.rulename in RUN.schedule.stages and Path.cwd() == RUN.folder.root.resolve()
        if has_own_software or not is_ours or not RUN.warm.takes(job.rulename):
            return start_afresh(job, script, edit)
        status = RUN.warm.run(
            job.rulename, script, job.threads, lambda pid: benchmarked(pid, job.bench_record)
        )
        if status:
            raise CalledProcessError(status, script)

    PythonScript.execute_script = execute_script
