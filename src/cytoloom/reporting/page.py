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
from cytoloom.reporting.measures import SIZES
from cytoloom.reporting.methods import flat_settings, methods_paragraph
from cytoloom.reporting.results import Estimate, Picture, Preview, Remark, RunRecord
from cytoloom.reporting.settings import ReportSettings

_SCRIPTS = ("colours.js", "slices.js", "solid.js", "viewer.js")
_MOST_ROWS = 200


def render_page(
    previews: Sequence[Preview],
    pictures: Mapping[str, Picture],
    run: RunRecord,
    comparison: pd.DataFrame | None,
    settings: ReportSettings,
) -> str:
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
    script = "\n".join(templates[name] for name in _SCRIPTS)
    summaries = [preview.summary for preview in previews]
    time_lapse = any(summary.frames > 1 for summary in summaries)
    conditions = _conditions(comparison)
    corrected = any(summary.corrected for summary in summaries)
    step_settings = {step: run.settings[step] for step in run.steps if step in run.settings}
    context = {
        "title": settings.title or _title(previews, run.kind),
        "run": run,
        "summaries": summaries,
        "time_lapse": time_lapse,
        "sizes": [name for name in SIZES[run.kind] if any(name in one.quantiles for one in summaries)],
        "remarks": _remarks(previews, run),
        "most_rows": _MOST_ROWS,
        "pictures": pictures,
        "conditions": conditions,
        "methods": methods_paragraph(run, time_lapse, corrected, bool(conditions)),
        "settings": dict(flat_settings(step_settings)),
        "units": {key: wording.unit(unit) for key, unit in run.units.items()},
        "style": templates["style.css"],
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    shown = min(len(previews), MOST_SAMPLES)
    # Previews keep to their shares, so this repeats only if their text alone is too long.
    while True:
        page = environment.get_template("page.html").render(context, samples=previews[:shown])
        if len(page.encode()) <= settings.megabytes * 1e6 or shown <= 1:
            return page
        shown = shown * 3 // 4


def _title(previews: Sequence[Preview], kind: str) -> str:
    return previews[0].name if len(previews) == 1 else f"{kind.capitalize()} experiment"


def _in_order(steps: list[str], estimates: list[Estimate]) -> list[Estimate]:
    """In the order of their steps, after those of the inputs."""
    place = {step: index for index, step in enumerate(steps)}
    return sorted(estimates, key=lambda estimate: place.get(estimate.key.partition(".")[0], -1))


def _remarks(previews: Sequence[Preview], run: RunRecord) -> list[tuple[Remark, list[str]]]:
    """Each remark once, with the samples that it concerns."""
    samples: dict[tuple[str, str], list[str]] = defaultdict(list)
    for message in run.failed:
        samples[f"Left out of the results: {message}", ""] = []
    for preview in previews:
        for remark in preview.remarks:
            samples[remark.text, remark.where].append(preview.name)
    return [(Remark(text=text, where=where), names) for (text, where), names in samples.items()]


def _conditions(comparison: pd.DataFrame | None) -> list[dict[Any, Any]]:
    """The comparison at the last time that most conditions reached, and of the tracks."""
    if comparison is None or comparison["condition"].nunique() < 2:
        return []
    table = comparison.dropna(subset="mean")
    reached = table.groupby("frame")["condition"].nunique()
    last = reached.index[reached == reached.max()].max()
    table = table[table["frame"].isna() | table["frame"].isin([last])]
    return table.astype(object).where(table.notna(), None).head(_MOST_ROWS).to_dict("records")
