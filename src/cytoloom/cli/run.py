"""Analyse stacks, from raw images to cells, lineages, shapes and a report; or count mosquitoes in videos.

Running the same command again finishes what is missing, and repeats only what a change affects.
"""

import argparse
from pathlib import Path
from typing import Any, get_args

from cytoloom.pipeline.names import Kind, Start, Step

_CONFIG_KEYS = (
    *("kind", "out", "voxel", "channels", "interval", "psf", "scene", "frames", "crop"),
    *("start", "until", "keep_going", "keep_intermediates", "cache", "mosquito.window", "assay.annotate"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s INPUT... --kind KIND --out DIR [options] [-- SNAKEMAKE-ARGS]\n"
        "       %(prog)s --config FILE [options] [-- SNAKEMAKE-ARGS]"
    )
    parser.set_defaults(passed_on=[])
    add = parser.add_argument
    add(
        "inputs",
        nargs="*",
        type=Path,
        metavar="INPUT",
        help="a stack, a video, a folder with one file a time point, or a sample sheet",
    )
    add("--kind", choices=get_args(Kind), help="rods and cocci, walled cells, or arm-in-cage video")
    add("--out", type=Path, metavar="DIR", help="the results folder")

    add = parser.add_argument_group("what the files may not say").add_argument
    add("--voxel", nargs=3, metavar=("Z", "Y", "X"), help="voxel size in micrometres")
    add(
        "--channel",
        action="append",
        dest="channels",
        metavar="N",
        help="name, or number from 0 (Fiji counts from 1); may be repeated",
    )
    add("--interval", metavar="MINUTES", help="time between frames")
    add("--psf", type=Path, metavar="FILE", help="a measured point spread function")

    add = parser.add_argument_group("video").add_argument
    add("--window", dest="mosquito.window", metavar="'X,Y X,Y ...'", help="its corners; default: find it")
    add("--annotate", action="store_true", default=None, dest="assay.annotate", help="write annotated.mp4")

    add = parser.add_argument_group("a part of the data or of the work").add_argument
    add("--scene", metavar="N", help="one scene, counting from 0")
    add("--frames", metavar="A:B", help="from frame A, counting from 0, to before B")
    add("--crop", metavar="Z0:Z1,Y0:Y1,X0:X1", help="a box, in voxels")
    add("--start", choices=get_args(Start), help="what the inputs are (default: raw)")
    add("--until", choices=get_args(Step), metavar="STEP", help=f"the last step: {', '.join(get_args(Step))}")

    add = parser.add_argument_group("settings").add_argument
    add("--config", type=Path, metavar="FILE", help="settings, as from `cytoloom init`; options overrule it")
    add("--set", action="append", default=[], metavar="STEP.KEY=VALUE", help="one setting; may be repeated")

    add = parser.add_argument_group("how to run").add_argument
    add("--cores", type=_cores, metavar="N", help="default: all")
    add(
        "--profile",
        default="local",
        metavar="NAME",
        help="local (default), slurm, or your own Snakemake profile",
    )
    add("--conda", action="store_true", help="run each step in its pinned conda environment")
    add("--keep-going", action="store_true", default=None, help="finish the other samples when one fails")
    add(
        "--discard-intermediates",
        action="store_false",
        default=None,
        dest="keep_intermediates",
        help="delete each sample's big stacks once it is finished",
    )
    add("--cache", type=Path, metavar="DIR", help="share costly steps with other results folders")


def run(arguments: argparse.Namespace) -> int:
    from cytoloom.cli.engine import is_question, snakemake_arguments
    from cytoloom.cli.experiment import analyse
    from cytoloom.pipeline.layers import load_config, parse_assignments

    config = load_config(arguments.config, parse_assignments(arguments.set) | _options(arguments))
    words = snakemake_arguments(arguments.cores, arguments.profile, arguments.conda, arguments.passed_on)
    return analyse(config, words, only_ask=is_question(arguments.passed_on), insist=bool(arguments.passed_on))


def _options(arguments: argparse.Namespace) -> dict[str, Any]:
    options = {key: value for key in _CONFIG_KEYS if (value := getattr(arguments, key)) is not None}
    sheets = [path for path in arguments.inputs if path.suffix.lower() in (".csv", ".tsv")][:1]
    if sheets:
        options["samples"] = sheets[0]
    if stacks := [path for path in arguments.inputs if path not in sheets]:
        options["inputs"] = stacks
    return options


def _cores(text: str) -> int | None:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError("give a whole number from 1 up, or `all`")
    return None if text == "all" else int(text)
