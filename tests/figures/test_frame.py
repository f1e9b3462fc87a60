import pandas as pd
import pytest
from figures.catalogue import find_studies
from figures.edition import open_edition
from figures.gallery import Gallery
from figures.names import order
from figures.scores import Scores
from figures.verdicts import verdicts

from cytoloom.errors import InputError


def test_each_result_has_one_study_and_a_proper_name():
    names = [name for study in find_studies() for name in study.makes]
    assert len(set(map(order, names))) == len(names)
    assert {"wang-table-5.1", "mkrtchyan-figure-3.4"} <= set(names)


def test_scores_give_the_spread_and_mark_what_was_not_run():
    scores = Scores({"Dice": "higher"}, ["ours"])
    for value in (0.7, 0.8, 0.9, float("nan")):
        scores.add("dense", "ours", {"Dice": value})
    scores.quote("dense", "theirs", {"Dice": 0.6})
    scores.skip("theirs", "no code")
    ours, theirs = scores.table().itertuples()
    assert (ours.measured, ours.sd, ours.repeats) == pytest.approx((0.8, 0.1, 3))
    assert pd.isna(theirs.measured) and (theirs.quoted, theirs.status) == (0.6, "not run: no code")


@pytest.mark.parametrize(("better", "count"), [("lower", 3), ("higher", 1), ("neither", 0)])
def test_verdicts_follow_the_direction_of_the_measure(better, count):
    scores = Scores({"error": better}, ["ours"])
    for method, measured, quoted in (("ours", 3, 1), ("theirs", 2, 4)):
        scores.add("", method, {"error": measured})
        scores.quote("", method, {"error": quoted})
    found = verdicts(scores.table())
    assert len(found) == count
    if better == "lower":
        assert found[1] == "error: the baseline theirs beats our ours (2 against 3)."
        assert found[2].endswith("best first: theirs > ours. Published: ours > theirs.")


def test_a_file_is_replaced_only_while_it_holds_what_was_written(tmp_path):
    gallery = Gallery(tmp_path)
    gallery.claim()
    for content in (b"first", b"second"):
        gallery.show({}, {"table.csv": content})
    assert (tmp_path / "table.csv").read_bytes() == b"second"
    (tmp_path / "table.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"table\.csv"):
        gallery.show({}, {"table.csv": b"third"})
    assert (tmp_path / "table.csv").read_bytes() == b"edited"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({}, "did not write"),
        ({"only": "wang-table-5.10"}, "No table"),
        ({"quick": "perhaps"}, "true or false"),
    ],
)
def test_a_bad_request_touches_nothing(tmp_path, capsys, config, message):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        open_edition({"out": tmp_path, "quick": True} | config, None, dry=False)
    assert message in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == ["index.html"]
