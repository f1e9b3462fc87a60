import json

import numpy as np
import pandas as pd
import pytest

from cytoloom.cli import main
from cytoloom.io.tables import write_table


@pytest.fixture
def score(tmp_path, capsys):
    """Scores a text against videos of 10 frames a second: `a` counts the seconds, and `b` has 0."""
    frames = np.arange(1500)
    counts = pd.DataFrame({"frame": frames, "time_s": frames / 10, "count": pd.array(frames // 10, "Int64")})
    counts.loc[1400:, "count"] = pd.NA
    (tmp_path / "a").mkdir()
    write_table(tmp_path / "a" / "counts.csv", counts)
    write_table(
        tmp_path / "counts.csv", pd.concat([counts.assign(sample="a"), counts.assign(sample="b", count=0)])
    )

    def run(text, results="a", *options):
        (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
        status = main(["score", str(tmp_path / results), str(tmp_path / "mine.csv"), "--json", *options])
        printed, complaints = capsys.readouterr()
        return None if status else json.loads(printed), complaints

    return run


@pytest.mark.parametrize(
    "text",
    [
        "frame,count\n25,2\n650,68\n1250,124\n",
        "\ufeffArm 3\n\nNotes;Frame number;Mosquitoes\n;25;2,0\nbusy;650;68\n;;\n;700;\n;1.250;124\n",
        "Time (s)\tCount\n2.5\t2\n65 s\t68\n125\t124\n",
        "time;n\n2,5;2\n1:05;68\n0:02:05;124\n",
        'sample,frame,count\n,25,2\n,650,68\n,"1,250.0",124\n',
        "time (min),count\n0.04,2\n1.0833,68\n2.0833,124\n",
        "frame,time_s,count\n,2.5,2\n,65,68\n,125,124\n,130,NA\n",
    ],
)
def test_counts_are_read_as_people_type_them(score, text):
    scores, complaints = score(text)
    assert (scores["frames"], complaints) == (3, "")
    assert [scores[name] for name in ("rms", "bias", "exact")] == pytest.approx(
        [(10 / 3) ** 0.5, -2 / 3, 1 / 3]
    )


def test_rows_that_cannot_be_scored_are_named(score):
    scores, complaints = score("frame,count\n10,1\n1450,3\n9999,3\n")
    assert (scores["frames"], scores["rms"]) == (1, 0)
    assert (
        "analysed are not scored: 1, from line 4" in complaints
        and "found are not scored: 1, from line 3" in complaints
    )


def test_several_videos_are_pooled_or_chosen(score):
    text = "video,frame,count\nA.mp4,10,1\n,20,2\nb,10,3\n"
    assert score(text, ".")[0]["bias"] == -1
    assert score(text, ".", "--sample", "b")[0]["bias"] == -3
    assert "--sample" in score("frame,count\n1,1\n", ".")[1]
    assert "line 2: 'c' is not among" in score("video,frame,count\nc,1,1\na,1,1\n", ".")[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("10,1\n", "needs a first row"),
        ("frame,count\n10,\n", "has no counts"),
        ("frame,count\n10,few\n", "line 2: the count 'few'"),
        ("frame,count\n10,-1\n", "line 2: the count '-1'"),
        ("frame,count\n1,1\n,2\n", "line 3: the count has no frame"),
        ("frame,count\n1.5,1\n", "not a whole number"),
        ("frame;count\n1.000;1\n", "decimals or thousands"),
        ("time;count\n1.200;1\n", "decimals or thousands"),
        ("time,count\n2,5,1\n", "more values than"),
        ("frame,count,n\n1,1,1\n", "could each be the count"),
        ("time,count\n1:00:00,1\n", "none of its rows"),
    ],
)
def test_unclear_counts_are_refused(score, text, message):
    scores, complaints = score(text)
    assert scores is None and "mine.csv" in complaints and message in complaints


def test_swapped_arguments_are_explained(score):
    assert "Give the results first" in score("frame,count\n1,1\n", "mine.csv")[1]
