"""Write a config and a sample sheet to edit. Then use `cytoloom run --config`, or `snakemake` in DIR."""

import argparse
import shlex
from pathlib import Path
from typing import get_args

from cytoloom.cli.terminal import say
from cytoloom.errors import InputError
from cytoloom.locations import bundled
from cytoloom.pipeline.names import Kind

_SNAKEFILE = """\
# Lets plain `snakemake` run the installed cytoloom on config.yaml.
from cytoloom.locations import bundled


configfile: f"{workflow.basedir}/config.yaml"


include: str(bundled("workflow") / "Snakefile")


rule default:
    default_target: True
    input:
        rules.all.input,
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--kind", choices=get_args(Kind), default="biofilm", help="default: %(default)s")


def run(arguments: argparse.Namespace) -> None:
    from cytoloom.io.row import VIDEO_COLUMNS
    from cytoloom.io.sheet import COLUMNS
    from cytoloom.pipeline.reference import template

    is_video = arguments.kind == "mosquito"
    columns = VIDEO_COLUMNS if is_video else [column for column in COLUMNS if column != "window"]
    files = {
        "config.yaml": template(arguments.kind),
        "samples.tsv": "\t".join(columns) + "\n",
        "Snakefile": _SNAKEFILE,
        "profiles/default/config.yaml": (bundled("profiles") / "local" / "config.yaml").read_text("utf-8"),
    }
    folder: Path = arguments.folder
    if existing := [name for name in files if (folder / name).exists()]:
        raise InputError(
            f"{folder} already holds {', '.join(existing)}. Edit what is there, or name a new folder."
        )
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    say(f"List your inputs in {folder / 'samples.tsv'}; only `path` is required. Then run:")
    say(f"  cytoloom run --config {shlex.quote(str(folder / 'config.yaml'))}")
