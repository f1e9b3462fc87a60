"""The base of every step's settings."""

from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    """One step's settings: immutable, and closed to unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def setting(default: Any, description: str, unit: str = "", **limits: Any) -> Any:
    """Declare a setting. Validation and the config reference both come from this declaration."""
    return Field(default, description=description, json_schema_extra={"unit": unit}, **limits)


def method_names(section: type[Section]) -> list[str]:
    """The values of a section's `method` that have a module in its step's `methods` package."""
    return [name for name in get_args(section.model_fields["method"].annotation) if name != "none"]
