"""A bounded preview of each video, and one page made from the previews."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import pandas as pd

from cytoloom.assay.settings import AssaySettings
from cytoloom.assay.tables import TABLES, tabulate
from cytoloom.reporting.assay import doubts, experiment_plots, sample_plots
from cytoloom.reporting.assay.methods import methods_paragraph
from cytoloom.reporting.assay.results import AssayPreview
from cytoloom.reporting.budget import MOST_SAMPLES, sample_bytes
from cytoloom.reporting.figures.plot import rendered, style
from cytoloom.reporting.page import render_page, rows
from cytoloom.reporting.results import Remark, RunRecord
from cytoloom.reporting.settings import ReportSettings
from cytoloom.reporting.thinning import with_pictures_that_fit

if TYPE_CHECKING:
    from cytoloom.counting.records import Landings, Watch
    from cytoloom.io.video import Video

# Of a sample's bytes. The rest is for its text.
_PICTURES_SHARE = 0.9


def preview(
    name: str,
    video: Video,
    watch: Watch,
    found: Landings,
    settings: AssaySettings | None = None,
    first_frame: int = 0,
) -> tuple[AssayPreview, dict[str, bytes]]:
    """One video's part of the page, and its plots as PDF files by name."""
    from cytoloom.reporting.assay.stills import stills

    settings = settings or AssaySettings()
    tables = tabulate(found, settings, first_frame)
    with style():
        plots = {
            "counts": sample_plots.count_curve(tables, settings.span),
            "landing_map": sample_plots.landing_map(tables["landings.csv"], found.outline, found.aspect),
        }
        pictures, files = rendered(plots.items())
    width, height = video.size
    part = AssayPreview(
        name=name,
        video=f"{width} \N{MULTIPLICATION SIGN} {height} pixels, {video.rate:.4g} frames a second",
        window=watch.estimates.get("window"),
        remarks=[*(Remark(text=flag) for flag in watch.flags), *doubts.sample_remarks(tables)],
        pictures=pictures | stills(video, watch, found, first_frame),
    )
    return part, files


def report(
    previews: Iterable[AssayPreview],
    tables: Mapping[str, pd.DataFrame],
    run: RunRecord,
    settings: ReportSettings | None = None,
) -> tuple[str, dict[str, bytes]]:
    """The page, and the whole experiment's plots as PDF files by name. `tables` come from `combine`."""
    settings = settings or ReportSettings()
    summary, repellency = tables["summary.csv"], tables["repellency.csv"]
    share = _PICTURES_SHARE * sample_bytes(len(summary), settings)
    parts = [
        with_pictures_that_fit(part, share * (index < MOST_SAMPLES)) for index, part in enumerate(previews)
    ]
    with style():
        plots = {
            "count_curves": experiment_plots.count_curves(tables["means.csv"]),
            "conditions": experiment_plots.conditions(summary),
        }
        pictures, files = rendered(plots.items())
    context = {
        "summaries": {row["sample"]: row for row in rows(summary)},
        "has_conditions": summary["condition"].notna().any(),
        "repellency": rows(repellency),
        "pictures": pictures,
        "notes": list(doubts.experiment_notes(summary, repellency)),
        "methods": methods_paragraph(run, parts, next(iter(repellency["control"]), None)),
        "tables": [*TABLES, *(["repellency.csv"] if len(repellency) else [])],
        "settings": {name: section for name, section in run.settings.items() if isinstance(section, Mapping)},
    }
    return render_page("assay.html", (), parts, run, settings, context), files
