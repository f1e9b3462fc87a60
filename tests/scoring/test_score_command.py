import json

import numpy as np
import pytest
import tifffile

from cytoloom.cli.dispatch import main
from cytoloom.io.stacks import write_stack


def write_sample(folder, numbers, names, table):
    for number in numbers:
        labels = np.zeros((4, 6, 30), np.uint8)
        labels[:, 1:5, :8], labels[:, 1:5, 10 + 3 * number : 14 + 3 * number] = names
        write_stack(folder / "labels" / f"t{number:04}.ome.tif", labels, (0.2, 0.1, 0.1))
    (folder / "cells.csv").write_text(table, encoding="utf-8")
    return folder


@pytest.fixture
def truth(tmp_path):
    return write_sample(
        tmp_path / "truth", range(3), (1, 2), "\ufeffFrame;Label;Previous\n1;1;1\n1;2;2\n;;\n2;1;1\n2;2;2\n"
    )


def score(capsys, *words):
    assert main(["score", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_results_for_part_of_a_series_are_paired_by_frame_number(tmp_path, truth, capsys):
    write_sample(
        tmp_path / "out/samples/a", (1, 2), (7, 5), "frame,label,previous\n1,5,\n1,7,\n2,5,\n2,7,7\n"
    )
    scores = score(capsys, tmp_path / "out", truth)
    assert (scores["frames"], scores["f1"], scores["true_links"], scores["found_links"]) == (2, 1, 2, 1)
    assert scores["link_precision"] == 1
    assert score(capsys, truth, truth / "labels/t0002.ome.tif")["f1"] == 1


def test_the_voxel_size_may_come_from_either_side(tmp_path, truth, capsys):
    own = truth / "labels/t0001.ome.tif"
    tifffile.imwrite(tmp_path / "plain.tif", tifffile.imread(own), imagej=True, metadata={"axes": "ZYX"})
    assert (
        score(capsys, tmp_path / "plain.tif", own)["f1"]
        == score(capsys, own, tmp_path / "plain.tif")["f1"]
        == 1
    )
    assert main(["score", str(tmp_path / "plain.tif"), str(tmp_path / "plain.tif")]) == 2
    assert "--voxel" in capsys.readouterr().err
    assert main(["score", str(truth), str(tmp_path / "plain.tif")]) == 2
    assert "cannot be paired" in capsys.readouterr().err


def test_scores_are_printed_for_people(truth, capsys):
    assert main(["score", str(truth), str(truth)]) == 0
    assert "Links      F1 1.000  (4 true, 4 found)" in capsys.readouterr().out


def test_several_samples_need_a_choice(tmp_path, truth, capsys):
    for name in "ab":
        write_sample(tmp_path / "out/samples" / name, range(3), (1, 2), "frame,label,previous\n")
    assert main(["score", str(tmp_path / "out"), str(truth)]) == 2
    assert "--sample: a, b" in capsys.readouterr().err
    assert score(capsys, tmp_path / "out", truth, "--sample", "b")["link_recall"] == 0
