"""Checks of the command line that several commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from cytoloom.errors import InputError

_KINDS = ("biofilm", "mosquito")


def check_new_folder(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty. Give --out a new folder.")


def check_kind(arguments: Namespace, add_arguments: Callable[[ArgumentParser], None]) -> None:
    """Refuse an option from the group of another kind, which would be ignored."""
    parser = ArgumentParser()
    add_arguments(parser)
    for group in parser._action_groups:
        for option in group._group_actions if group.title in _KINDS and group.title != arguments.kind else ():
            if getattr(arguments, option.dest) != option.default:
                raise InputError(
                    f"{option.option_strings[0]} needs --kind {group.title}. Give that, or leave it out."
                )
