from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from cytoloom.assay import columns
from cytoloom.assay.experiment import combine, repellency
from cytoloom.assay.settings import AssaySettings
from cytoloom.assay.tables import span_means, tabulate
from cytoloom.errors import InputError
from cytoloom.io.tables import read_table, write_table


def found(stays, seconds=12, hidden_s=0):
    """A video of 10 frames a second, whose window is out of view at first."""
    times = np.arange(10 * seconds) / 10
    stays = np.reshape(stays, (-1, 2)).astype(float)
    stays = stays[(stays[:, 1] > hidden_s) & (stays[:, 0] < seconds)]
    start, end = stays.clip(hidden_s, seconds).T
    count = np.searchsorted(np.sort(start), times, "right") - np.searchsorted(np.sort(end), times, "right")
    counts = pd.DataFrame({"frame": range(len(times)), "time_s": times, "count": pd.array(count, "Int64")})
    counts.loc[times < hidden_s, "count"] = pd.NA
    landings = pd.DataFrame({column.name: np.ones(len(stays), int) for column in columns.LANDINGS}).assign(
        start_frame=(10 * start).astype(int),
        start_s=start,
        stay_s=end - start,
        start_seen=start > hidden_s,
        end_seen=end < seconds,
    )
    return SimpleNamespace(counts=counts, landings=landings)


def summary(*arguments, **options):
    return tabulate(found(*arguments, **options))["summary.csv"].iloc[0]


def test_tables_have_their_declared_columns_and_the_videos_frame_numbers():
    tables = tabulate(found([(3, 5), (4, 20)], hidden_s=2), first_frame=100)
    declared = (columns.COUNTS, columns.MEANS, columns.LANDINGS, columns.SUMMARY)
    assert [list(table) for table in tables.values()] == [[column.name for column in own] for own in declared]
    assert tables["counts.csv"]["frame"].iloc[0] == 100
    assert tables["landings.csv"]["start_frame"].tolist() == [130, 140]
    assert tables["means.csv"].to_numpy() == pytest.approx(
        np.array([[0, 5, 30, 1], [5, 10, 50, 1], [10, 12, 20, 1]])
    )
    expected = [120, 10, 1, 2, 2, 12, 0, 1, 1, 10, 5]
    assert tables["summary.csv"].iloc[0].tolist() == pytest.approx(expected)


def test_means_weigh_frames_by_time_and_leave_gaps_empty():
    counts = pd.DataFrame(
        {"time_s": [1, 4, 5 - 1e-9, 10, 11], "count": pd.array([0, 4, None, 1, 3], "Int64")}
    )
    assert span_means(counts)["mean_count"].tolist() == pytest.approx([1, np.nan, 7 / 3], nan_ok=True)


def test_what_did_not_happen_is_empty():
    nothing, sitting = summary([]), summary([(0, 99)])
    assert (nothing["landings"], nothing["mean_count"]) == (0, 0)
    assert nothing[["first_landing_s", "mean_stay_s"]].isna().all() and pd.isna(sitting["mean_stay_s"])
    assert sitting[["first_landing_s", "present_at_start", "mean_stay_in_view_s"]].tolist() == [0, 1, 12]
    assert (sitting["landings"], sitting["landings_per_min"]) == (1, 0)


@pytest.mark.parametrize("shape", [1, 5])
def test_the_mean_stay_allows_for_stays_that_are_cut_off(shape):
    rng = np.random.default_rng(0)
    starts = rng.uniform(-200, 30, 20_000)
    row = summary(np.c_[starts, starts + rng.gamma(shape, 20 / shape, len(starts))], seconds=30)
    assert row["mean_stay_s"] == pytest.approx(20, rel=0.05)
    assert row["mean_stay_in_view_s"] < 13


@pytest.mark.parametrize(
    ("conditions", "control"),
    [
        (["DEET", "Control"], "Control"),
        (["positive control", "Negative_control", "oil"], "Negative_control"),
        (["ethanol control", "control", "oil"], "control"),
        (["untreated", "treated", None], "untreated"),
        (["Ctrl (EtOH)", "+ control", "oil"], "Ctrl (EtOH)"),
        (["control 1", "control 2", "oil"], None),
        (["pos. control", "oil"], None),
    ],
)
def test_the_control_is_known_by_its_name(conditions, control):
    assert AssaySettings().control_among(conditions) == control


def test_a_named_control_must_exist():
    assert AssaySettings(control=0).control_among(["10", "0"]) == "0"
    with pytest.raises(InputError, match="Choose one of: water, oil"):
        AssaySettings(control="ethanol").control_among(["water", "oil"])


def test_repellency_pools_a_replicates_videos_by_time(tmp_path):
    videos = {
        "t": ("DEET", None, found([(0, 6)])),
        "clean": ("oil", None, found([])),
        "a1": ("control", "a", found([(0, 99)] * 4, seconds=30)),
        "a2": ("control", "a", found([], seconds=10)),
        "b": ("control", "b", found([(0, 99)])),
        "other": (None, None, found([(0, 99)] * 9)),
    }
    tables = {sample: tabulate(video) for sample, (*_, video) in videos.items()}
    for own in tables.values():
        for name, table in own.items():
            write_table(tmp_path / name, table)
            own[name] = read_table(tmp_path / name)
    samples = pd.DataFrame([(name, *row[:2]) for name, row in videos.items()])
    joined = combine(tables, samples.set_axis(["sample", "condition", "replicate"], axis=1))
    rows = joined["repellency.csv"].query("measure == 'mean_count'").set_index("condition")
    assert rows.loc["DEET", ["n", "control_n", "control_mean"]].tolist() == pytest.approx([1, 2, 2])
    assert rows["repellency_percent"].tolist() == pytest.approx([75, 100])
    assert joined["landings.csv"]["start_frame"].dtype.kind == "i"
    assert list(joined["counts.csv"]) == ["sample", "condition", "replicate", "frame", "time_s", "count"]


def compared(treated, control):
    values = np.r_[treated, control]
    rows = {"condition": ["t"] * len(treated) + ["c"] * len(control), "replicate": range(len(values))}
    table = pd.DataFrame(rows | {"watched_s": 60.0, "mean_count": values, "landings_per_min": values})
    return repellency(table, "c").iloc[0]


def test_a_control_with_no_landings_gives_no_repellency():
    assert compared([1, 2], [0, 0])[["repellency_percent", "ci_low", "ci_high"]].isna().all()


def test_the_interval_ends_where_a_t_test_starts_to_reject():
    from scipy.stats import ttest_ind

    treated, control = np.array([2.0, 3.1, 2.6, 1.7]), np.array([9.0, 11.5, 10.2, 8.8, 12.0])
    row = compared(treated, control)
    assert row["ci_low"] < row["repellency_percent"] < row["ci_high"]
    for end in row[["ci_low", "ci_high"]]:
        assert ttest_ind(treated, (1 - end / 100) * control, equal_var=False).pvalue == pytest.approx(
            0.05, abs=0.02
        )
