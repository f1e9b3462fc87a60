"""The config reference and the config of `cytoloom init`, both from the settings' own declarations.

`python -m cytoloom.pipeline.reference > config/README.md` brings the reference up to date.
"""

import json
import textwrap
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from cytoloom.pipeline.config import CONFIG_FORMAT, FIELDS, SAMPLE_DEFAULTS, SECTIONS, UNITS, Config
from cytoloom.pipeline.kinds import KIND_DEFAULTS, foreign_to

_INTRODUCTION = """\
# Settings

<!-- Generated: python -m cytoloom.pipeline.reference > config/README.md -->

`config.yaml` and `samples.tsv` in this folder run as they stand, on a simulated colony: type `snakemake` in
the checkout. For your own data, edit them, or start from `cytoloom init DIR`.

Any setting can stand in a config file, or follow `--set`, as in `--set deconvolve.iterations=10`. The
command line overrules the file. Paths in a file start from that file's folder. Lengths are in micrometres.
A setting left empty takes its default. The sample sheet's columns are in
[docs/inputs.md](../docs/inputs.md); a value in the sheet overrules `voxel` and the like for that sample.

Kind `mosquito` takes the sections `mosquito`, `assay`, `report` and `cluster`. It refuses the other sections,
and `voxel`, `channels`, `interval`, `psf`, `scene`, `crop` and `start`.
"""
_OFFERED = {*SAMPLE_DEFAULTS, "start", "until", "keep_going", "keep_intermediates", "cache"}
_NAMES = {bool: "true or false", int: "whole number", float: "number", str: "text", Path: "path"}
_LIMITS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def reference() -> str:
    """A Markdown table for each section."""
    pages = [_INTRODUCTION]
    for section, model in {"": Config, **SECTIONS}.items():
        rows = [
            f"| `{key}` | {_values(field)} | {_defaults(key)} | {_meaning(key)} |"
            for key, field in _fields(section).items()
        ]
        summary = (model.__doc__ or "").split("\n\n")[0]
        table = "\n".join(["| Setting | Values | Default | Meaning |", "|---|---|---|---|", *rows])
        pages.append(
            f"## {section or 'The experiment'}\n\n{summary}\n\n{table}\n".replace("\n\n\n\n", "\n\n")
        )
    return "\n".join(pages)


def template(kind: str) -> str:
    """A config that names the sample sheet, with every other setting as a comment that shows its default."""
    lines = [
        "# List your inputs in samples.tsv, then: cytoloom run --config config.yaml",
        "# Paths start from this file. To change a setting, remove the # before it.",
        f"format: {CONFIG_FORMAT}",
        f"kind: {kind}",
        "samples: samples.tsv",
        "out: results",
    ]
    foreign = foreign_to(kind)
    for section in ("", *(section for section in SECTIONS if section not in foreign)):
        indent = "  " if section else ""
        lines += ["", f"{section}:"] if section else []
        for key in _fields(section):
            if section or key in _OFFERED - foreign:
                lines += [] if section else [""]
                lines += textwrap.wrap(
                    _meaning(key), 100, initial_indent=f"{indent}## ", subsequent_indent=f"{indent}## "
                )
                lines.append(f"{indent}#{key.rpartition('.')[2]}: {_default(key, kind)}".rstrip())
    return "\n".join(lines) + "\n"


def _fields(section: str) -> dict[str, FieldInfo]:
    return {key: field for key, field in FIELDS.items() if key.rpartition(".")[0] == section}


def _meaning(key: str) -> str:
    return f"{FIELDS[key].description} In {UNITS[key]}." if UNITS[key] else str(FIELDS[key].description)


def _default(key: str, kind: str) -> str:
    section, _, name = key.rpartition(".")
    value = KIND_DEFAULTS[kind].get(section, {}).get(name, FIELDS[key].default)
    if FIELDS[key].is_required() or value is None or value == ():
        return ""
    return value if isinstance(value, str) else json.dumps(to_jsonable_python(value))


def _defaults(key: str) -> str:
    kinds = [kind for kind in KIND_DEFAULTS if key.partition(".")[0] not in foreign_to(kind)]
    by_kind = {kind: f"`{text}`" if (text := _default(key, kind)) else "" for kind in kinds}
    if len(set(by_kind.values())) == 1:
        return by_kind.popitem()[1]
    return ", ".join(f"{kind}: {text or 'empty'}" for kind, text in by_kind.items())


def _values(field: FieldInfo) -> str:
    limits = [
        f"{sign} {getattr(limit, name):g}"
        for limit in field.metadata
        for name, sign in _LIMITS.items()
        if hasattr(limit, name)
    ]
    return ", ".join([_type(field.annotation), *limits])


def _type(annotation: Any) -> str:
    annotation = getattr(annotation, "__value__", annotation)
    arguments = [argument for argument in get_args(annotation) if argument is not type(None)]
    if get_origin(annotation) is Literal:
        return ", ".join(f"`{choice}`" for choice in arguments)
    if get_origin(annotation) is tuple:
        return (
            f"list of ({_type(arguments[0])})"
            if ... in arguments
            else f"{len(arguments)} {_type(arguments[0])}s"
        )
    if hasattr(annotation, "__metadata__"):
        return _type(arguments[0])
    return " or ".join(map(_type, arguments)) if arguments else _NAMES[annotation]


if __name__ == "__main__":
    print(reference(), end="")
