import numpy as np
import pandas as pd
import pytest

from cytoloom.errors import InputError
from cytoloom.geometry.matching import best_matching
from cytoloom.scoring.labels import f1, match_cells, score_labels
from cytoloom.scoring.lineages import match_frames, score_lineage

VOXEL = (0.1, 0.1, 0.1)


def bars(*spans):
    labels = np.zeros((8, 8, 70), np.uint16)
    for label, (start, stop) in enumerate(spans, 1):
        labels[1:7, 1:7, start:stop] = label
    return labels


def test_scores_of_a_worked_example():
    truth, found = bars((0, 10), (20, 30), (40, 50)), bars((21, 31), (0, 10), (46, 56), (60, 66))
    scores = score_labels(truth, found, VOXEL)
    assert scores["f1"] == f1(truth, found) == pytest.approx(4 / 7)
    assert scores["jaccard"] == pytest.approx(2 / 5)
    assert scores["voxel_jaccard"] == pytest.approx(23 / 43)
    assert scores["sga"] == pytest.approx((1 + 0.9) / 2)
    assert scores["sbf1"] == 1
    assert scores["centre_f1"] == pytest.approx(4 / 7)
    assert scores["centre_error_um"] == pytest.approx(0.05)
    assert f1(truth, found, iou=0.25) == pytest.approx(6 / 7)


def test_a_boundary_that_is_far_off_lowers_sbf1():
    assert 0.6 < score_labels(bars((0, 20)), bars((0, 14)), VOXEL)["sbf1"] < 0.9


def test_two_halves_match_a_cell_only_once():
    assert len(match_cells(bars((0, 20)), bars((0, 10), (10, 20)))[0]) == 1


def test_empty_images():
    assert score_labels(bars(), bars(), VOXEL)["f1"] == 1
    assert (
        score_labels(bars((0, 9)), bars(), VOXEL)["f1"]
        == score_labels(bars(), bars((0, 9)), VOXEL)["f1"]
        == 0
    )


def test_other_grids_are_refused():
    with pytest.raises(InputError, match="same grid"):
        f1(bars(), bars()[1:])


def test_matching_is_optimal_rather_than_greedy():
    chosen = best_matching(np.array([[1, 7], [1, 8], [2, 7]]), np.array([3.0, 2, 2]))
    assert chosen.tolist() == [False, True, True]


def lineage(*links):
    return pd.DataFrame([(1, *link) for link in links], columns=["frame", "previous", "label"])


def test_a_division_needs_the_mother_and_both_daughters():
    truth = lineage((1, 1), (1, 2), (2, 3), (2, 4))
    scores = score_lineage(truth, lineage((1, 1), (1, 2), (2, 3), (None, 4)))
    assert scores["link_f1"] == pytest.approx(6 / 7)
    assert scores["division_f1"] == pytest.approx(2 / 3)


def test_lineages_are_compared_through_overlap():
    truth = [bars((0, 20), (30, 40)), bars((0, 10), (10, 20), (30, 40))]
    found = [bars((30, 40), (0, 20)), bars((10, 20), (50, 60), (0, 10))]
    scores = score_lineage(
        lineage((1, 1), (1, 2), (2, 3)), lineage((2, 1), (2, 3), (1, 2)), match_frames(truth, found)
    )
    assert (scores["link_f1"], scores["division_f1"]) == (pytest.approx(2 / 3), 1)
