"""Make the tables and figures of Wang (2021) and Mkrtchyan (2017) again, and a page that shows them.

Public data is used where the folder named by CYTOLOOM_DATA has it. What is up to date is not made again.
"""

import argparse
import json
import os
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from cytoloom.cli.terminal import say
from cytoloom.errors import InputError
from cytoloom.locations import bundled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    parser.add_argument(
        "--quick", action="store_true", help="a reduced run: fewer seeds, smaller inputs, no outside data"
    )
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help="make only this, such as wang-table-2.1, wang-figure-3 or mkrtchyan; may be repeated",
    )
    parser.add_argument(
        "--cores", type=int, default=os.process_cpu_count(), metavar="N", help="studies at once; default: all"
    )
    parser.set_defaults(passed_on=[])
    parser.epilog = "What follows `--` is passed to Snakemake, such as `-- -n` to list what would run."


def run(arguments: argparse.Namespace) -> int:
    from snakemake.cli import args_to_api, parse_args

    from cytoloom.cli.engine import is_question

    if arguments.cores < 1:
        raise InputError(f"--cores is {arguments.cores}. Give 1 or more.")
    out, asking = arguments.out.expanduser().absolute(), is_question(arguments.passed_on)
    config = {"out": str(out), "quick": arguments.quick, "only": ",".join(arguments.only)}
    words = [
        *("--snakefile", str(bundled("workflow") / "figures" / "Snakefile")),
        # Snakemake reads each value as YAML. Quotes keep a name text, and the spaces keep the quotes.
        *("--config", *(f"{key}= {json.dumps(config[key], ensure_ascii=False)} " for key in config)),
        *("--cores", str(arguments.cores), "--scheduler", "greedy", "--workflow-profile", "none"),
        *(() if asking else ("--quiet", "all")),
        *("--nolock", "--keep-going", *arguments.passed_on),
    ]
    parser, parsed = parse_args(words)
    if data := os.environ.get("CYTOLOOM_DATA"):
        os.environ["CYTOLOOM_DATA"] = str(Path(data).absolute())
    # Snakemake leaves a folder of its own wherever it starts.
    with TemporaryDirectory() as start, chdir(start):
        if not args_to_api(parsed, parser):
            return 1
    if not asking:
        say(f"{'Reduced run (--quick). ' if arguments.quick else ''}Open {out / 'index.html'}")
    return 0
