from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cytoloom import InputError, measure
from cytoloom.geometry.rods import paint, straight_rods
from cytoloom.measurement import columns, reference
from cytoloom.measurement.conditions import compare_conditions
from cytoloom.measurement.sample import tabulate
from cytoloom.measurement.settings import MeasureSettings
from cytoloom.registration.transform import Transform

VOXEL = (0.1, 0.1, 0.1)
TIMES = dict(zip(range(3, 12), [0, 6, 12, 18, 27, 30, 36, 42, 48], strict=True))
RATE, SPEED, DRIFT = 1.2, 1.5, 0.2


@pytest.fixture(scope="module")
def family():
    """Track 1 divides into 2 and 3, and 2 into 4 and 5. Track 3 skips frame 6, and is too long in frame 8."""
    lives = {1: (None, 3, 3), 2: (1, 4, 9), 3: (1, 4, 11), 4: (2, 10, 11), 5: (2, 10, 11)}
    measurements, rows = {}, []
    for frame, time in TIMES.items():
        alive = [track for track, (_, first, last) in lives.items() if first <= frame <= last]
        alive = np.array([track for track in alive if (track, frame) != (3, 6)])
        age = (time - np.array([TIMES[lives[track][1]] for track in alive])) / 60
        length = 2 * np.exp(RATE * age) * np.where((alive == 3) & (frame == 8), 1.6, 1)
        centre = np.c_[0 * age + 1.02, 1.1 * alive + 0.03, 3.5 + SPEED * age + DRIFT * (frame - 3)]
        rods = straight_rods(alive + 10, centre, np.eye(3)[[2] * len(alive)], length - 0.9, 0 * age + 0.45)
        measurements[frame] = measure(paint(rods, (20, 70, 100), VOXEL), VOXEL)
        rows += [(frame, track + 10, None, track, lives[track][0]) for track in alive]
    lineage = pd.DataFrame(rows, columns=["frame", "label", "previous", "track", "parent_track"]).astype(
        "Int64"
    )
    return measurements, lineage


def test_tracks_have_their_known_growth_division_and_speed(family):
    tables = tabulate("s", *family, TIMES, transforms=[Transform(shift=np.array([0, 0, DRIFT]))] * 8)
    tracks = tables.tracks.set_index("track")
    assert tracks.generation.tolist() == [0, 1, 1, 2, 2]
    assert tracks.divides.tolist() == [True, True, False, False, False]
    assert tracks.division_time_min.dropna().to_dict() == {2: 36}
    assert tracks.birth_length_um.tolist() == pytest.approx([np.nan, 2, 2, 2, 2], rel=0.02, nan_ok=True)
    assert tracks.division_length_um[2] == pytest.approx(2 * np.exp(RATE / 2), rel=0.02)
    assert tracks.elongation_rate_per_h[[2, 3]].tolist() == pytest.approx([RATE] * 2, rel=0.02)
    assert tracks.speed_um_per_h[[2, 3]].tolist() == pytest.approx([SPEED] * 2, rel=0.03)
    for table, declared in [("cells", columns.CELLS), ("frames", columns.FRAMES), ("tracks", columns.TRACKS)]:
        assert list(getattr(tables, table)) == columns.names(declared)


def test_an_outlier_is_corrected_beside_its_raw_value_and_a_gap_is_estimated(family):
    tables = tabulate("s", *family, TIMES)
    (outlier,) = tables.cells[tables.cells.shape_outlier].itertuples()
    true_length = 2 * np.exp(RATE * 24 / 60)
    assert (outlier.track, outlier.frame) == (3, 8)
    assert (outlier.length_um, outlier.length_filtered_um) == pytest.approx(
        (1.6 * true_length, true_length), rel=0.02
    )
    (gap,) = tables.gaps.itertuples()
    assert (gap.track, gap.frame, gap.time_min) == (3, 6, 18)
    assert gap.length_filtered_um == pytest.approx(2 * np.exp(RATE * 12 / 60), rel=0.02)


def test_without_times_the_rates_stay_empty(family):
    tracks = tabulate("s", *family).tracks
    assert tracks.filter(regex="_per_h|_min").isna().all(axis=None)
    assert tracks.birth_volume_um3.notna().sum() == 4


@pytest.mark.parametrize("method", ["biofilm", "tissue"])
def test_frames_without_cells_and_runs_without_tracking_keep_their_rows(method):
    settings, labels = MeasureSettings(method=method), np.arange(8, dtype=np.int32).reshape(2, 2, 2)
    empty, full = measure(0 * labels, VOXEL, settings), measure(labels, VOXEL, settings)
    tables = tabulate("s", {0: empty, 1: full, 2: empty}, settings=settings)
    assert tables.frames.cell_count.tolist() == [0, 7, 0]
    assert tables.cells.label.tolist() == list(range(1, 8)) and tables.tracks.empty
    assert tables.cells.at_edge.dtype == bool
    nothing = tabulate("s", {0: empty}, settings=settings)
    conditions, _ = compare_conditions(nothing.frames, nothing.tracks, pd.DataFrame({"sample": ["s"]}))
    assert conditions.query("measure == 'cell_count'")["mean"].tolist() == [0]


def experiment(*samples):
    """Each sample is (condition, replicate, times, cells gained a minute)."""
    frames = pd.concat(
        pd.DataFrame(
            {"sample": f"s{i}", "frame": range(len(times)), "time_min": times, "edge_count": 0}
        ).assign(cell_count=10 + rate * np.nan_to_num(times))
        for i, (_, _, times, rate) in enumerate(samples)
    )
    sheet = pd.DataFrame([(f"s{i}", *sample[:2]) for i, sample in enumerate(samples)])
    return (
        frames.reindex(columns=columns.names(columns.FRAMES)),
        pd.DataFrame(columns=columns.names(columns.TRACKS)),
        sheet.set_axis(["sample", "condition", "replicate"], axis=1),
    )


def test_conditions_count_replicates_and_match_times():
    slow, fast = [0, 20, 40], list(range(0, 70, 6))
    tables = experiment(
        ("wt", "1", slow, 1), ("wt", "1", slow, 3), ("wt", "2", slow, 4), ("wt", "3", fast, 5),
        ("mutant", "1", fast, 7), ("mutant", "2", slow, 10),
    )  # fmt: skip
    conditions, replicates = compare_conditions(*tables)
    rows = conditions.query("measure == 'cell_count' and time_min == 20").set_index("condition")
    wt, mutant = [50, 90, 110], [150, 210]
    assert rows.n.to_dict() == {"wt": 3, "mutant": 2}
    assert rows.difference["mutant"] == pytest.approx(np.mean(mutant) - np.mean(wt))
    assert rows.p_value["mutant"] == pytest.approx(stats.ttest_ind(wt, mutant, equal_var=False).pvalue)
    assert (rows.ci_low["wt"], rows.ci_high["wt"]) == pytest.approx(
        stats.ttest_1samp(wt, 0).confidence_interval()
    )
    assert replicates.query("time_min == 20").fields.tolist() == [2, 1, 1, 1, 1]
    late = conditions.query("time_min > 50")
    assert len(late) and (late.n == 1).all() and late.p_value.isna().all()


def test_conditions_without_times_match_frames_and_the_reference_must_exist():
    tables = experiment(("a", None, [np.nan] * 2, 1), ("a", None, [np.nan] * 2, 1), ("b", None, [np.nan], 1))
    conditions, _ = compare_conditions(*tables, MeasureSettings(reference="b"))
    assert conditions[["condition", "frame", "n"]].to_numpy().tolist() == [
        ["a", 0, 2],
        ["b", 0, 1],
        ["a", 1, 2],
    ]
    with pytest.raises(InputError, match="one of: a, b"):
        compare_conditions(*tables, MeasureSettings(reference="c"))


def test_the_manual_of_columns_is_current():
    assert (Path(__file__).parents[2] / "docs" / "columns.md").read_text(encoding="utf-8") == reference.page()
