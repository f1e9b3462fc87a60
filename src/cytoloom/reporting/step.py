"""The report step: a bounded preview of each sample, and one page made from the previews."""

from collections.abc import Iterable, Iterator

import pandas as pd

from cytoloom.reporting import doubts, estimates
from cytoloom.reporting.budget import MOST_SAMPLES, sample_bytes, shown_frames
from cytoloom.reporting.encoding import weight
from cytoloom.reporting.figures import alignment, curves, histograms, lineages, sections, surfaces
from cytoloom.reporting.figures.plot import Plot, rendered, style
from cytoloom.reporting.measures import SIZES, filled, whole_cells
from cytoloom.reporting.results import Preview, RunRecord, SampleResults, Summary
from cytoloom.reporting.settings import ReportSettings
from cytoloom.reporting.stack_page import stack_page
from cytoloom.reporting.thinning import thinned
from cytoloom.reporting.viewer import viewer_data
from cytoloom.reporting.wording import frame_ranges


def preview(
    results: SampleResults, settings: ReportSettings | None = None
) -> tuple[Preview, dict[str, bytes]]:
    """One sample's part of the page, and its plots as PDF files by name."""
    positions = shown_frames(len(results.labels))
    part = Preview(
        name=results.name,
        summary=_summary(results),
        remarks=doubts.remarks(results, positions),
        estimates=estimates.summarise(results.estimates),
    )
    with style():
        part.pictures, files = rendered(_sample_plots(results, positions))
    allowance = sample_bytes(1, settings or ReportSettings()) - weight(part.model_dump())
    part.viewer = viewer_data(results, positions, allowance)
    return part, files


def report(
    previews: Iterable[Preview],
    frames: pd.DataFrame,
    run: RunRecord,
    comparison: pd.DataFrame | None = None,
    settings: ReportSettings | None = None,
) -> tuple[str, dict[str, bytes]]:
    """The page, and the whole experiment's plots as PDF files by name.

    `frames` has every sample's rows, and `comparison` is the table of conditions at matched times.
    Each preview is thinned as it arrives, so a generator of them keeps the memory small.
    """
    settings = settings or ReportSettings()
    share = sample_bytes(frames["sample"].nunique(), settings)
    parts = [thinned(part, share if index < MOST_SAMPLES else 0) for index, part in enumerate(previews)]
    with style():
        candidates = {
            "growth_curves": curves.growth_curves(frames, run.kind),
            "conditions": None if comparison is None else curves.condition_curves(comparison, run.kind),
            "samples": histograms.sample_boxes(parts, run.kind),
        }
        pictures, files = rendered(candidates.items())
    return stack_page(parts, pictures, run, comparison, settings), files


def _sample_plots(results: SampleResults, positions: list[int]) -> Iterator[tuple[str, Plot | None]]:
    """The most needed first, since the last may not fit in the page."""
    fullest = max(reversed(positions), key=lambda position: len(results.cells_at(position)))
    yield "cell_histograms", histograms.cell_histograms(_last_cells(results), results.kind)
    yield "steps", sections.region_at_each_step(results, fullest)
    if results.kind == "tissue":
        yield "surface_maps", surfaces.surface_maps(results)
    yield "lineages", lineages.lineage_trees(results)
    yield "side_views", sections.side_views(results, fullest)
    yield "alignment", alignment.alignment(results)
    yield "track_histograms", histograms.track_histograms(results.tracks, results.kind)


def _last_cells(results: SampleResults) -> pd.DataFrame:
    return results.cells[results.cells["frame"] == results.cells["frame"].max()]


def _summary(results: SampleResults) -> Summary:
    cells, times = _last_cells(results), results.frames["time_min"].dropna()
    whole = whole_cells(cells)
    return Summary(
        frames=len(results.labels),
        minutes=times.max() - times.min() if len(times) > 1 else None,
        cells=len(cells),
        divisions=results.tracks["parent_track"].nunique(),
        quantiles={
            name: whole[name].astype("float64").quantile([0.05, 0.25, 0.5, 0.75, 0.95]).tolist()
            for name in filled(whole, SIZES[results.kind])
        },
        corrected=frame_ranges(results.corrected),
        single_plane=len(results.labels[0].labels) == 1,
    )
