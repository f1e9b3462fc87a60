"""Build the config from layers of typed text: a file, then the command line."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from cytoloom.errors import InputError
from cytoloom.io.config_file import parse_value, read_config
from cytoloom.pipeline.config import FIELDS, SAMPLE_DEFAULTS, SECTIONS, Config
from cytoloom.pipeline.kinds import KIND_DEFAULTS
from cytoloom.section import Section


def load_config(file: Path | None, overrides: dict[str, Any]) -> Config:
    """The file's settings under the overrides. Paths start from the file, or from the working folder."""
    stored = _layer(read_config(file), file.absolute().parent, f"{file}: ") if file else {}
    given = _layer(overrides, Path.cwd(), "")
    if "inputs" in given or "samples" in given:
        stored = {key: value for key, value in stored.items() if key not in ("inputs", "samples", "example")}
    if "kind" in stored and given.get("kind", stored["kind"]) != stored["kind"]:
        _refuse_methods_of_another_kind(stored, file)
    values: dict[str, Any] = {}
    for key, value in (stored | given).items():
        *step, name = key.split(".")
        if value is not None or FIELDS[key].default is None:
            (values.setdefault(step[0], {}) if step else values)[name] = value
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0], file, stored.keys() - given.keys())) from None


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `--set step.key=value` arguments."""
    values = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment} has no value. Write it as --set step.key=value.")
        values[key] = parse_value(text, f"--set {assignment}")
    return values


def _layer(nested: dict[str, Any], folder: Path, origin: str) -> dict[str, Any]:
    """Flat `step.key` entries, all known, with absolute paths and in the spelling that the model expects."""
    flat: dict[str, Any] = {}
    for typed_key, value in _entries(nested):
        key = _spelt_our_way(typed_key)
        if key in SECTIONS and value is None:
            continue
        if key not in FIELDS:
            raise InputError(f"{origin}{_unknown(key)}")
        if key in flat:
            raise InputError(f"{origin}{key} is set twice. Keep one.")
        allowed = _leaves(FIELDS[key].annotation)
        if isinstance(value, str) and tuple in allowed and float in allowed and key not in SAMPLE_DEFAULTS:
            numbers = re.split(r"[,;]?\s+|[,;](?!.*\s)", value.strip("() "))
            value = numbers if len(numbers) > 1 else value
        flat[key] = _as_meant(value, allowed, folder)
    return flat


def _entries(nested: dict[str, Any], prefix: str = "") -> Iterable[tuple[str, Any]]:
    for key, value in nested.items():
        if isinstance(value, dict):
            yield from _entries(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _as_meant(value: Any, allowed: list[Any], folder: Path) -> Any:
    if isinstance(value, list | tuple):
        return [_as_meant(item, allowed, folder) for item in value]
    if Path in allowed and isinstance(value, str | Path):
        return str(_absolute(folder / Path(value).expanduser()))
    if not isinstance(value, str):
        return value
    choices = {str(choice): choice for choice in allowed if isinstance(choice, str | int)}
    return choices.get(value.strip(), choices.get(_spelt_our_way(value), value))


def _spelt_our_way(name: str) -> str:
    return re.sub(r"[- ]", "_", name.strip().lower())


def _absolute(path: Path) -> Path:
    # The last part stays as typed, since a link's own name is the sample's name.
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def _leaves(annotation: Any) -> list[Any]:
    """The types and literal values in an annotation, with `tuple` for any tuple."""
    annotation = getattr(annotation, "__value__", annotation)
    inner = [leaf for argument in get_args(annotation) for leaf in _leaves(argument)]
    return [getattr(annotation, "__origin__", annotation), *inner]


def _unknown(key: str) -> str:
    if key in SECTIONS:
        example = next(iter(SECTIONS[key].model_fields))
        return f"{key} is a section, and takes no value itself. Set one of its keys, such as {key}.{example}."
    name = key.rpartition(".")[2]
    close = get_close_matches(key, FIELDS, 1, 0.8) or [k for k in FIELDS if k.rpartition(".")[2] == name]
    close = close or get_close_matches(key, [*FIELDS, *SECTIONS], 1)
    if close:
        return f"unknown setting {key}. Did you mean {' or '.join(close)}?"
    section: type[Section] = SECTIONS.get(key.partition(".")[0], Config)
    return f"unknown setting {key}. Choose from: {', '.join(section.model_fields)}."


def _refuse_methods_of_another_kind(stored: dict[str, Any], file: Path | None) -> None:
    by_kind = {key for defaults in KIND_DEFAULTS.values() for key, _ in _entries(defaults)}
    if fixed := sorted(by_kind & stored.keys()):
        raise InputError(
            f"{file} sets {', '.join(fixed)} for kind {stored['kind']}, which would overrule --kind. "
            "Change the kind in the file, or leave --config out."
        )


def _explain(error: ErrorDetails, file: Path | None, keys_from_file: set[str]) -> str:
    place = [str(part) for part in error["loc"]]
    key = ".".join(place[:2] if place and place[0] in SECTIONS else place[:1])
    origin = f"{file}: " if key in keys_from_file else ""
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    if key == "kind" and error["type"] == "missing":
        return f"Say what the inputs show: give --kind {'|'.join(KIND_DEFAULTS)}, or set kind in the config."
    if key not in FIELDS:
        return f"{cause}."
    if error["type"] == "missing":
        cause = "it needs more values"
    return f"{origin}{key} cannot be {error['input']!r}: {cause}. ({FIELDS[key].description})"
