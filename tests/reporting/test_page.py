import base64
import html
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cytoloom.frames import LabelFrame
from cytoloom.io.reports import read_preview, write_preview
from cytoloom.reporting.budget import shown_frames
from cytoloom.reporting.encoding import weight
from cytoloom.reporting.figures.lineages import lineage_trees
from cytoloom.reporting.figures.surfaces import surface_maps
from cytoloom.reporting.results import Preview
from cytoloom.reporting.settings import ReportSettings
from cytoloom.reporting.step import preview, report
from cytoloom.reporting.thinning import thinned
from cytoloom.reporting.views import view_frame


def unpacked(packed):
    return np.frombuffer(zlib.decompress(base64.b64decode(packed["data"])), packed["type"])


def test_every_plot_is_also_a_pdf(colony, tmp_path):
    part, files = colony
    plots = {"cell_histograms", "track_histograms", "steps", "side_views", "lineages", "alignment"}
    assert set(files) == set(part.pictures) == plots
    assert all(content.startswith(b"%PDF") for content in files.values())
    assert (
        "Frames 5 and 6: shifted 0.50 µm. Frames 6 and 7: too few cells."
        in part.pictures["alignment"].caption
    )
    write_preview(tmp_path / "preview.json", part)
    assert read_preview(tmp_path / "preview.json", Preview).model_dump_json() == part.model_dump_json()


def test_the_viewer_holds_the_labels_and_their_measures(colony, film):
    view, results = colony[0].viewer["frames"][-1], film("a")
    plane = view["slices"]["planes"][4]
    labels = np.append(0, unpacked(view["labels"]))[unpacked(plane["rows"])].reshape(view["slices"]["shape"])
    assert (labels == results.labels[2].labels[plane["z"]]).all()
    assert unpacked(view["values"]["length_um"]) == pytest.approx([2.6] * 8, rel=1e-3)
    assert unpacked(view["values"]["lineage"]).tolist() == [1, 1, 2, 2, 3, 3, 4, 4]


def test_growth_is_painted_on_its_cells(film):
    maps = [
        axis.images[0].get_array() for axis in surface_maps(film("a", "tissue")).figure.axes if axis.images
    ]
    assert len(maps) == 4
    assert maps[0][[8, 38], 10].tolist() == pytest.approx([1.075, 1.375])


def test_one_slice_of_labels_with_no_image(film):
    whole = film("a", "tissue")
    results = replace(
        whole,
        cells=whole.cells.query("frame == 5").assign(z_um=0.0),
        frames=whole.frames.head(1).assign(time_min=np.nan),
        tracks=whole.tracks.head(4).assign(division_time_min=np.nan),
        labels=[LabelFrame(whole.labels[0].labels[4:5], whole.labels[0].voxel)],
        stage=lambda stage, position: None,
        transforms=[],
    )
    part, files = preview(results)
    assert set(files) == {"cell_histograms", "surface_maps"}
    (view,) = part.viewer["frames"]
    assert [plane["image"] for plane in view["slices"]["planes"]] == [None]
    assert view["solid"]["shape"][0] >= 1


def test_a_huge_family_is_drawn_to_a_limit(film):
    track = np.arange(1, 2**11)
    cells = pd.DataFrame({"track": track, "parent_track": track // 2, "frame": np.log2(track).astype(int)})
    cells = cells.assign(parent_track=cells["parent_track"].replace(0, np.nan), volume_um3=1.0)
    frames = pd.DataFrame({"frame": range(11), "time_min": np.nan})
    plot = lineage_trees(replace(film("a"), cells=cells, tracks=cells, frames=frames))
    forks, lives = plot.figure.axes[0].collections
    assert (len(forks.get_segments()), len(lives.get_segments())) == (255, 511)
    assert "to generation 8" in plot.caption


def test_a_sample_with_no_cells_gets_a_page(nothing, film, run):
    page, files = report([nothing[0]], film("empty", rows=0).frames, run)
    assert "No cells were found" in page
    assert "7 iterations" in page
    assert "--set segment.cell_width=0.9<" in page
    assert "0.9 µm" in page
    assert list(files) == ["growth_curves"]
    assert len(nothing[0].viewer["frames"]) == 3


def test_conditions_print_their_replicates(colony, film, run, hostile):
    comparison = pd.DataFrame(
        {"measure": "cell_count", "condition": [hostile, "_b"] * 2, "frame": [0, 0, 1, 1], "n": [3, 1] * 2}
    ).assign(time_min=lambda table: table["frame"] * 10.0, mean=[4, 5, 888, 999], reference=hostile)
    comparison[["ci_low", "ci_high", "difference", "p_value"]] = np.nan
    page, files = report([colony[0]], film(hostile).frames, run, comparison)
    plot = html.unescape(page).split('" alt="Conditions"')[0].rpartition("base64,")[2]
    assert "_b (n = 1)" in base64.b64decode(plot).decode()
    assert ">888<" in page
    assert "conditions" in files


@pytest.mark.parametrize("samples", [30, 450])
def test_the_page_keeps_under_its_limit(colony, run, samples):
    """Without quantiles and times there are no plots to draw, which keeps this quick."""
    summary = colony[0].summary.model_copy(update={"quantiles": {}})
    parts = (colony[0].model_copy(update={"name": f"s{i}", "summary": summary}) for i in range(samples))
    frames = pd.DataFrame({"sample": [f"s{i}" for i in range(samples)]})
    page, _ = report(parts, frames, run, settings=ReportSettings(megabytes=5))
    assert weight(colony[0].model_dump()) * samples > 5e6 > len(page.encode())
    assert page.count("<option>") == min(samples, 400)
    assert page.count('"slices"') >= 30 or samples > 400


def test_thinning_keeps_the_last_frame(colony):
    full = colony[0]
    assert thinned(full, 10**8).viewer["frames"] == full.viewer["frames"]
    small = thinned(full, 45_000)
    assert weight(small.model_dump()) < 45_000
    assert small.viewer["frames"][-1]["frame"] == 7
    assert set(small.left_out) == set(full.pictures) - set(small.pictures) != set()


@pytest.mark.parametrize("allowance", [60_000, 800_000])
def test_a_big_frame_fits_its_allowance(allowance):
    rng = np.random.default_rng(0)
    labels = rng.permutation(3 * 70 * 70).reshape(3, 70, 70).repeat(4, 0).repeat(10, 1).repeat(10, 2) + 1
    cells = pd.DataFrame(
        {"label": np.arange(1, labels.max() + 1), "volume_um3": 1.0, "z_um": 1.5, "y_um": 35, "x_um": 35}
    )
    columns = {f"m{i}": rng.random(len(cells), np.float32) for i in range(6)}
    frame = LabelFrame(labels, (0.25, 0.1, 0.1))
    view = view_frame(frame, rng.random(labels.shape, np.float32), cells, columns, allowance)
    assert weight(view) <= allowance
    assert view["slices"]["planes"]
    assert view["solid"]["cropped"] == (allowance < 100_000)


def test_shown_frames_span_the_film():
    assert shown_frames(3) == [0, 1, 2]
    shown = shown_frames(1000)
    assert (len(set(shown)), shown[0], shown[-1]) == (12, 0, 999)


def test_cells_may_reach_the_last_slice_of_coarse_z_steps():
    frame = LabelFrame(np.ones((19, 8, 8), np.uint16), (1.5, 1.0, 1.0))
    cells = pd.DataFrame({"label": [1], "z_um": 13.5, "y_um": 3.5, "x_um": 3.5, "volume_um3": 1824.0})
    assert view_frame(frame, None, cells, {}, 10**6)["solid"]["shape"][1:] == (8, 8)
