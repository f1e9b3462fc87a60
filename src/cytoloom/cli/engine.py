"""Run Snakemake inside this process, behind one progress bar.

Were it a child process, it would outlive a killed `cytoloom` and keep the results folder locked.
"""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from cytoloom.cli.progress import ProgressBar
from cytoloom.errors import InputError
from cytoloom.locations import bundled
from cytoloom.pipeline.run import Run

SNAKEMAKE_LOG = "logs/snakemake.log"
# With these, Snakemake runs no job, and what it prints is what the user asked for.
_QUESTIONS = {
    *(
        "-n",
        "--dry-run",
        "--dryrun",
        "--dag",
        "--rulegraph",
        "--filegraph",
        "--d3dag",
        "--lint",
        "-h",
        "--help",
    ),
    *(
        "-l",
        "--list",
        "--list-rules",
        "-S",
        "--summary",
        "-D",
        "--detailed-summary",
        "--conda-create-envs-only",
    ),
}


def is_question(passed_on: list[str]) -> bool:
    """Whether Snakemake's arguments ask about the workflow rather than run it. `-np` is a dry run too."""
    return any(
        word in _QUESTIONS or (word[:1] == "-" and "n" in word and set(word[1:]) <= set("npqFk"))
        for word in passed_on
    )


def snakemake_arguments(cores: int | None, profile: str, conda: bool, passed_on: list[str]) -> list[str]:
    words = ["--profile", str(_profile_folder(profile)), "--workflow-profile", "none", "--drop-metadata"]
    # The results folder has its own lock, and Snakemake's fails on a path with braces.
    words.append("--nolock")
    if cores or profile == "local":
        words += ["--cores", str(cores or os.process_cpu_count() or 1)]
    if conda:
        if shutil.which("conda") is None:
            raise InputError(
                "--conda needs the program `conda` on the PATH. Install Miniforge, or leave --conda out."
            )
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        shared = os.environ.get("SNAKEMAKE_CONDA_PREFIX") or cache / "cytoloom" / "conda"
        words += ["--conda-prefix", str(Path(shared).absolute()), "--software-deployment-method", "conda"]
    # A flag last, so that no list above swallows what follows.
    return [*words, "--nocolor", *passed_on]


def ask(run: Run, words: list[str]) -> bool:
    """Let Snakemake answer in its own words."""
    return _snakemake(run, words)


def execute(run: Run, words: list[str]) -> ProgressBar:
    """Run the pending jobs. The bar that is returned knows how that went."""
    if str(bundled("profiles") / "slurm") in words and shutil.which("sbatch") is None:
        raise InputError("--profile slurm needs `sbatch` on the PATH. Run it on the cluster's login node.")
    if str(bundled("profiles") / "local") in words and "conda" not in words:
        # It inherits the log, so that Ctrl-C cannot put its traceback, or a fork's, on the terminal.
        with _output_to(run.folder.root / SNAKEMAKE_LOG):
            run.warm.start_early()
    from snakemake.logging import logger

    _check(words)
    with ProgressBar(run) as bar, _output_to(run.folder.root / SNAKEMAKE_LOG), _listening(logger, bar):
        bar.succeeded = _snakemake(run, words + (["--keep-going"] if run.plan.config.keep_going else []))
    return bar


def _snakemake(run: Run, words: list[str]) -> bool:
    from snakemake.cli import args_to_api, parse_args

    where = ["--snakefile", str(bundled("workflow") / "Snakefile"), "--directory", str(run.folder.root)]
    Run.handed_over = run
    try:
        parser, arguments = parse_args(where + words)
        return bool(args_to_api(arguments, parser))
    finally:
        Run.handed_over = None


def _check(words: list[str]) -> None:
    """Show a mistake in Snakemake's arguments here, rather than bury it in the log."""
    from snakemake.cli import get_argument_parser

    parser = get_argument_parser()
    parser.prog, parser.usage = "snakemake", "see `snakemake --help` for what may follow `--`"
    parser.parse_args(words)


def _profile_folder(profile: str) -> Path | str:
    if Path(profile).name == profile and (bundled("profiles") / profile).is_dir():
        return bundled("profiles") / profile
    if Path(profile).exists():
        return Path(profile).absolute()
    from snakemake.cli import get_profile_dir

    if not get_profile_dir(profile):
        raise InputError(
            f"There is no profile {profile}. Use local, slurm, or a folder with a Snakemake profile."
        )
    return profile


@contextmanager
def _output_to(path: Path) -> Iterator[None]:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"")
    with path.open("a", buffering=1, encoding="utf-8") as log, redirect_stdout(log), redirect_stderr(log):
        # Jobs write to the descriptor itself until they open their own logs.
        terminal = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)


@contextmanager
def _listening(logger: logging.Logger, bar: ProgressBar) -> Iterator[None]:
    # A filter, because Snakemake removes every handler as it starts.
    logger.addFilter(bar.hear)
    try:
        yield
    finally:
        logger.removeFilter(bar.hear)
