"""Pick the subcommand, and turn what goes wrong into one message.

A subcommand is a module of this package with `add_arguments(parser)` and `run(arguments)`.
Only the chosen one is imported.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from cytoloom.cli.terminal import complain
from cytoloom.errors import InputError

COMMANDS = {
    "run": "analyse stacks or videos, from raw images to a report",
    "init": "write a config and a sample sheet to edit",
    "inspect": "show how a file is read",
    "demo": "simulate a small time-lapse and analyse it",
    "simulate": "make stacks or a video whose truth is known",
    "train": "train or fine-tune the U-Net or the mosquito detector",
    "score": "compare labels, lineages or counts with a truth",
    "frames": "save frames of a video, to mark or count by eye",
    "figures": "make both dissertations' tables and figures again",
}
BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in COMMANDS:
        parser = _overview()
        parser.parse_args(words)
        parser.print_help()
        return BAD_INPUT
    command = import_module(f"cytoloom.cli.{words[0]}")
    parser = argparse.ArgumentParser(
        f"cytoloom {words[0]}", description=command.__doc__, suggest_on_error=True
    )
    command.add_arguments(parser)
    # What follows `--` belongs to another program, if the subcommand has a place for it.
    if "--" in words and parser.get_default("passed_on") is not None:
        parser.set_defaults(passed_on=words[words.index("--") + 1 :])
        words = words[: words.index("--")]
    arguments = parser.parse_intermixed_args(words[1:])
    try:
        return command.run(arguments) or 0
    except InputError as error:
        complain(str(error))
        return BAD_INPUT
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        return 1
    except KeyboardInterrupt:
        complain("Interrupted.")
        return INTERRUPTED


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"cytoloom {version('cytoloom')}")
        parser.exit()


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "cytoloom",
        description="From raw 3D microscope stacks to single cells, lineages, shapes and a report.",
        epilog="Try `cytoloom demo`, or `cytoloom run stack.tif --kind biofilm --out results`.",
        suggest_on_error=True,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
