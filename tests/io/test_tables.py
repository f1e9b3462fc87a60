import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cytoloom.io.tables import read_table, write_table


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("=+-@';,\"\t\r\n aé01", min_size=1), min_size=1, max_size=4))
@example(["=1+1<img src=x onerror=alert(1)>"])
@example(["007", "1e5"])
@example(["NA", "True", "a;=1", "'=1", "=1"])
def test_text_is_no_formula_and_reads_back(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    write_table(path, pd.DataFrame({"sample": names, "=channel": -1.5}))
    for delimiter in ",;":
        with path.open(newline="", encoding="utf-8") as file:
            cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "@"))]
    table = read_table(path)
    assert table["sample"].tolist() == names
    assert table["sample"].dtype == "str"
    assert table["=channel"].tolist() == [-1.5] * len(names)


def test_types_survive_gaps(tmp_path):
    table = pd.DataFrame(
        {
            "label": [1, 4_000_000_001],
            "previous": [np.nan, 4_000_000_001.0],
            "neighbours": pd.array([None, 6], "Int64"),
            "time_min": [0.0, 10.0],
            "rate": [np.nan, np.nan],
            "cut": [True, False],
            "layer": ["L1", None],
        }
    )
    write_table(tmp_path / "t.csv", table)
    assert (tmp_path / "t.csv").read_text().splitlines()[2] == "4000000001,4000000001,6,10.0,,False,"
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.csv"), table.astype({"previous": "Int64"}))


@pytest.mark.parametrize("rows", [0, 2])
def test_chosen_columns(tmp_path, rows):
    write_table(tmp_path / "t.csv", pd.DataFrame({"sample": "a", "frame": range(rows), "x_um": 1 / 3}))
    table = read_table(tmp_path / "t.csv", ["frame", "x_um", "absent"])
    assert table.dtypes.to_dict() == {"frame": "int64", "x_um": "float64"}
    assert table["x_um"].tolist() == pytest.approx([1 / 3] * rows)
