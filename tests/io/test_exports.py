"""The exports, also read with their own projects' tools where those are installed (see docs/exports.md)."""

import numpy as np
import pandas as pd
import pytest
import tifffile
import zarr

from cytoloom.frames import LabelFrame
from cytoloom.io.ctc import write_ctc
from cytoloom.io.geff import write_geff

NUMBERS = [5, 6, 7, 8]
EDGES = {(0, 2), (1, 3), (2, 4), (2, 5), (4, 7), (5, 8), (3, 6), (3, 9), (3, 10)}


@pytest.fixture
def cells():
    """Track 1 divides in two. Track 2 is missed in one frame, and then divides in three."""
    rows = [
        (5, 70000, 1, None), (5, 2, 2, None),
        (6, 1, 1, None), (7, 9, 2, None),
        (7, 1, 3, 1), (7, 2, 4, 1),
        (8, 1, 5, 2), (8, 2, 3, 1), (8, 3, 4, 1), (8, 4, 6, 2), (8, 5, 7, 2),
    ]  # fmt: skip
    table = pd.DataFrame(rows, columns=["frame", "label", "track", "parent_track"]).astype("Int64")
    sizes = dict.fromkeys(["z_um", "y_um", "volume_um3", "length_um", "width_um"], 0.5)
    return table.assign(x_um=np.arange(len(table)) * 0.2, time_min=np.nan, **sizes)


@pytest.fixture
def ctc(cells, tmp_path):
    frames = np.zeros((len(NUMBERS), 3, 4, 2 * len(cells)), np.int32)
    for cell in cells.itertuples():
        frames[NUMBERS.index(cell.frame), 1:, 1:, 2 * cell.Index] = cell.label
    write_ctc(tmp_path / "ctc", cells, [LabelFrame(frame, (0.5, 0.1, 0.1)) for frame in frames], NUMBERS)
    return tmp_path / "ctc"


def test_ctc_has_no_gaps_and_counts_frames_from_zero(ctc):
    assert np.loadtxt(ctc / "res_track.txt", int).tolist() == [
        [1, 0, 1, 0], [2, 0, 0, 0], [3, 2, 3, 1], [4, 2, 3, 1],
        [5, 3, 3, 8], [6, 3, 3, 8], [7, 3, 3, 8], [8, 2, 2, 2],
    ]  # fmt: skip
    with tifffile.TiffFile(ctc / "mask002.tif") as file:
        assert file.imagej_metadata["spacing"] == 0.5
        mask = file.asarray()
    assert mask.dtype == np.uint16
    assert mask[1, 1, [6, 8, 10]].tolist() == [8, 3, 4]


def test_ctc_passes_the_challenges_validator(ctc):
    ctc_metrics = pytest.importorskip("ctc_metrics")
    assert ctc_metrics.validate_sequence(str(ctc), threads=1) == {"Valid": 1}


def test_geff_links_across_gaps_and_divisions(cells, tmp_path):
    write_geff(tmp_path / "a.geff", cells)
    root = zarr.open_group(tmp_path / "a.geff", mode="r")
    assert set(map(tuple, root["edges/ids"][:].tolist())) == EDGES
    assert root["nodes/props/t/values"][:].tolist() == cells["frame"].tolist()
    assert root["nodes/props/time_min/missing"][:].all()


def test_geff_opens_in_the_reference_library(cells, tmp_path):
    geff = pytest.importorskip("geff")
    from geff.validate.data import ValidationConfig

    write_geff(tmp_path / "a.geff", cells)
    checks = ValidationConfig(graph=True, tracklet=True)
    graph, metadata = geff.read(tmp_path / "a.geff", data_validation=checks)
    assert set(graph.edges) == EDGES
    assert graph.nodes[0]["label"] == 70000
    assert [axis.unit for axis in metadata.axes] == ["frame"] + ["micrometer"] * 3
    write_geff(tmp_path / "a.geff", cells.iloc[:0])
    assert len(geff.read(tmp_path / "a.geff")[0]) == 0


def test_both_give_traccuracy_the_same_lineage(cells, ctc, tmp_path):
    loaders = pytest.importorskip("traccuracy.loaders")
    write_geff(tmp_path / "a.geff", cells)
    for loaded in loaders.load_ctc_data(str(ctc)), loaders.load_geff_data(str(tmp_path / "a.geff")):
        assert (len(loaded.nodes), len(loaded.edges), len(loaded.get_divisions())) == (11, 9, 2)


def test_no_cells(cells, tmp_path):
    write_ctc(tmp_path, cells.iloc[:0], [LabelFrame(np.zeros((2, 4, 4), np.uint8), (1, 1, 1))], [0])
    write_geff(tmp_path / "a.geff", cells.iloc[:0])
    assert (tmp_path / "res_track.txt").read_text() == ""
    assert not tifffile.imread(tmp_path / "mask000.tif").any()
    assert zarr.open_group(tmp_path / "a.geff", mode="r")["edges/ids"].shape == (0, 2)
