import base64
import dataclasses
import io
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from cytoloom.assay.experiment import combine
from cytoloom.assay.overlay import annotated
from cytoloom.assay.tables import tabulate
from cytoloom.counting.landings import find_landings
from cytoloom.counting.records import CORNER, SIGHTING, Watch
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.io.reports import read_preview, write_preview
from cytoloom.io.video import probe
from cytoloom.io.video_writer import write_video
from cytoloom.io.watches import read_watch, write_watch
from cytoloom.picture import Still
from cytoloom.reporting.assay.results import AssayPreview
from cytoloom.reporting.assay.step import preview, report
from cytoloom.reporting.results import RunRecord

FIRST = 20
RUN = RunRecord("mosquito", [], {"mosquito": MosquitoSettings().model_dump(mode="json")}, {})


@pytest.fixture(scope="module")
def watch():
    """Frames 20 to 59 of a video. The window appears in the 5th, and a mosquito sits from the 10th."""
    frames = pd.DataFrame({"frame": range(40), "time_s": np.arange(FIRST, 60) / 10})
    corners = [(40, 30), (200, 30), (200, 150), (40, 150)]
    windows = [(frame, index, *xy, *xy) for frame in range(5, 40) for index, xy in enumerate(corners)]
    sightings = pd.DataFrame({"frame": range(10, 30)}).assign(
        **dict.fromkeys(("x", "steady_x"), 80.0) | dict.fromkeys(("y", "steady_y"), 100.0),
        **{"length": 30.0, "confidence": 0.9, "window_x": 0.25, "window_y": 0.6, "depth": 40.0},
        **dict.fromkeys(("first_frame", "last_frame"), range(10, 30)),
    )
    return Watch(
        frames.assign(has_window=frames["frame"] >= 5),
        pd.DataFrame(windows, columns=CORNER),
        sightings.reindex(columns=SIGHTING, fill_value=0),
        {"window": "40,30 200,30 200,150 40,150"},
        ["The light <flickers>."],
    )


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Frame n has the brightness 4 n."""
    path = tmp_path_factory.mktemp("assay") / "arm.mp4"
    write_video(path, (Still(n / 10, np.full((180, 240, 3), 4 * n, np.uint8)) for n in range(60)), 10, crf=5)
    return probe(path)


@pytest.fixture(scope="module")
def arms(video, watch):
    """The preview and the tables of an arm with a landing, and of one with none."""
    watches = {"bitten": watch, "spared": dataclasses.replace(watch, sightings=watch.sightings[:0])}
    found = {name: find_landings(seen) for name, seen in watches.items()}
    return {
        name: (preview(name, video, seen, found[name], None, FIRST)[0], tabulate(found[name], None, FIRST))
        for name, seen in watches.items()
    }


def page_of(arms, **conditions):
    samples = pd.DataFrame(conditions.items(), columns=["sample", "condition"])
    tables = combine({name: arms[name][1] for name in conditions}, samples)
    return report([arms[name][0] for name in conditions], tables, RUN)


def test_a_watch_and_a_preview_come_back_from_disk(tmp_path, watch, arms):
    write_watch(tmp_path / "watch.npz", watch)
    again = read_watch(tmp_path / "watch.npz")
    assert again.frames.equals(watch.frames) and again.sightings.equals(watch.sightings)
    assert (again.estimates, again.flags) == (watch.estimates, watch.flags)
    write_preview(tmp_path / "preview.json", arms["bitten"][0])
    assert read_preview(tmp_path / "preview.json", AssayPreview) == arms["bitten"][0]


def test_the_annotated_video_rings_a_mosquito_only_while_it_sits(video, watch):
    pictures = list(annotated(video.pictures(range(FIRST, 60)), watch, find_landings(watch), FIRST))
    spread = np.array([np.ptp(picture.rgb(), axis=2) for picture in pictures])
    assert np.flatnonzero(spread[:, 100, 57:62].max(axis=1) > 50).tolist() == list(range(10, 30))
    assert np.flatnonzero(spread[:, 150, 120] > 50).tolist() == list(range(5, 40))


def test_each_still_shows_the_frame_that_its_caption_names(arms):
    stills = [picture for name, picture in arms["bitten"][0].pictures.items() if name.startswith("still")]
    assert len(stills) == 6 and "1 sitting" in stills[0].caption
    for still in stills:
        pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(still.uri.partition(",")[2]))))
        assert np.median(pixels) / 4 == pytest.approx(
            int(re.search(r"Frame (\d+)", still.caption)[1]), abs=0.8
        )


def test_the_page_gives_repellency_and_keeps_text_as_text(arms):
    page, files = page_of(arms, bitten="Control", spared="<b>neem $x$ мята")
    assert "Repellency against Control" in page and "<b>100%</b>" in page
    assert "<b>neem" not in page and "The light &lt;flickers&gt;." in page
    assert "No mosquito landed." in page and "rendered video only" in page
    assert b"FontFile" in files["conditions"]


def test_the_page_says_why_there_is_no_repellency(arms):
    assert "No mosquito landed on the control" in page_of(arms, spared="control", bitten="oil")[0]
    assert "assay.control=NAME" in page_of(arms, spared="water", bitten="oil")[0]
    alone, files = page_of(arms, spared=None)
    assert "epellency" not in alone and not files
