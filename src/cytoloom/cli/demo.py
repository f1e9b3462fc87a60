"""Simulate a small time-lapse of a growing colony, analyse it, and print where the report is."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("results/demo"), metavar="DIR", help="default: %(default)s"
    )


def run(arguments: argparse.Namespace) -> int:
    from cytoloom.cli.engine import snakemake_arguments
    from cytoloom.cli.experiment import analyse
    from cytoloom.pipeline.layers import load_config

    stack = arguments.out / "example" / "colony.ome.tif"
    config = load_config(None, {"kind": "biofilm", "out": arguments.out, "example": stack, "inputs": [stack]})
    return analyse(config, snakemake_arguments(None, "local", False, []))
