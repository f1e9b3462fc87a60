"""Where the folders that ship with cytoloom lie."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).resolve().parent


def bundled(folder: Literal["config", "envs", "profiles", "resources", "workflow"]) -> Path:
    """Return a top-level folder of the project, which a wheel carries inside the package."""
    in_wheel = PACKAGE / "bundled"
    return (in_wheel if in_wheel.is_dir() else PACKAGE.parent.parent) / folder
