"""Messages for the user. Names of files and samples are printed as text, never as terminal commands."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL.sub("?", text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(f"Warning: {printable(text)}", file=sys.stderr, flush=True)


def complain(text: str) -> None:
    print(f"Error: {printable(text)}", file=sys.stderr, flush=True)
