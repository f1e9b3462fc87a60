"""The page itself. Every value is escaped, and its policy lets it load nothing and run one script."""

import base64
import hashlib
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import jinja2
import pandas as pd

from cytoloom.io.reports import read_templates
from cytoloom.reporting import wording
from cytoloom.reporting.budget import MOST_SAMPLES
from cytoloom.reporting.methods import flat_settings
from cytoloom.reporting.results import Estimate, Part, Remark, RunRecord
from cytoloom.reporting.settings import ReportSettings

MOST_ROWS = 200


def render_page(
    template: str,
    scripts: Sequence[str],
    parts: Sequence[Part],
    run: RunRecord,
    settings: ReportSettings,
    context: Mapping[str, Any],
) -> str:
    """Fill a template that extends page.html.

    `context` gives its own values, and for page.html: `methods`, `tables`, `settings` by section, and any
    `notes` on the whole experiment.
    """
    templates = read_templates()
    environment = jinja2.Environment(
        loader=jinja2.DictLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "duration": wording.duration,
        "estimated": wording.estimated,
        "heading": wording.title,
        "in_order": partial(_in_order, list(run.steps)),
        "number": wording.number,
        "shell": shlex.quote,
    }
    script = "\n".join(templates[name] for name in ("samples.js", *scripts))
    notes = [f"Left out of the results: {message}" for message in run.failed] + context.get("notes", [])
    context = {
        **context,
        "title": settings.title or _title(parts, run.kind),
        "run": run,
        "sample_count": len(parts),
        "single": len(parts) == 1,
        "remarks": _remarks(parts, notes),
        "most_rows": MOST_ROWS,
        "settings": dict(flat_settings(context["settings"])),
        "units": {key: wording.unit(unit) for key, unit in run.units.items()},
        "style": templates["style.css"],
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    shown = min(len(parts), MOST_SAMPLES)
    # Parts keep to their shares, so this repeats only if their text alone is too long.
    while True:
        page = environment.get_template(template).render(context, samples=parts[:shown])
        if len(page.encode()) <= settings.megabytes * 1e6 or shown <= 1:
            return page
        shown = shown * 3 // 4


def rows(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A table for a template, with None in its gaps."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _title(parts: Sequence[Part], kind: str) -> str:
    return parts[0].name if len(parts) == 1 else f"{kind.capitalize()} experiment"


def _in_order(steps: list[str], estimates: list[Estimate]) -> list[Estimate]:
    """In the order of their steps, after those of the inputs."""
    place = {step: index for index, step in enumerate(steps)}
    return sorted(estimates, key=lambda estimate: place.get(estimate.key.partition(".")[0], -1))


def _remarks(parts: Sequence[Part], notes: list[str]) -> list[tuple[Remark, list[str]]]:
    """Each remark once, with the samples that it concerns."""
    samples: dict[tuple[str, str], list[str]] = defaultdict(list, {(note, ""): [] for note in notes})
    for part in parts:
        for remark in part.remarks:
            samples[remark.text, remark.where].append(part.name)
    return [(Remark(text=text, where=where), names) for (text, where), names in samples.items()]
