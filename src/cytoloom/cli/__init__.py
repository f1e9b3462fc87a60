"""The `cytoloom` command."""

from cytoloom.cli.dispatch import main

__all__ = ["main"]
