import json
from pathlib import Path

import numpy as np
import pytest

from cytoloom.cli import main
from cytoloom.errors import InputError
from cytoloom.io.marks import read_marked
from cytoloom.io.video_writer import write_video
from cytoloom.picture import Still


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    """A video whose frame n has the brightness 8 n, and its frames 5, 15 and 25."""
    monkeypatch.chdir(tmp_path)
    write_video(
        "arm.mp4", (Still(n / 10, np.full((48, 64, 3), 8 * n, np.uint8)) for n in range(30)), 10, crf=5
    )
    assert main(["frames", "arm.mp4", "--out", "frames", "--count", "3"]) == 0


def read(source, text):
    Path("points.csv").write_text(text)
    return {
        round(image.mean() / 8): points.tolist()
        for image, points in read_marked(Path(source), Path("points.csv"))
    }


def test_saved_frames_come_with_a_table_to_fill_in(capsys):
    assert Path("frames/counts.csv").read_text().split() == [
        "frame,time_s,count",
        "5,0.5,",
        "15,1.5,",
        "25,2.5,",
    ]
    assert main(["frames", "arm.mp4", "--out", "more", "--at", "30"]) == 2
    assert "from 0 to 29" in capsys.readouterr().err


def test_inspect_describes_a_video(capsys):
    capsys.readouterr()
    main(["inspect", "arm.mp4", "--json"])
    assert json.loads(capsys.readouterr().out)["shape"] == [30, 3, 1, 48, 64]
    main(["inspect", "arm.mp4"])
    assert "30, 10 a second\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("frames", " ,Area,Mean,X,Y,Slice\n1,0,9,10.500,20,1\n2,0,9,1,2,3\n3,0,9,3,4,3\n4,0,9,3,4,3\n"),
        ("frames", " ,X,Y,Ch,Slice,Frame\n1,10.5,20,1,1,1\n2,1,2,1,1,3\n3,3,4,1,1,3\n"),
        ("frames", "Label\tX\tY\nframe_0000005.png\t10.5\t20\nframes:frame_0000025\t1\t2\nframe_25\t3\t4\n"),
        ("arm.mp4", "frame;x;y\n25;1;2\n5;10,5;20\n25;3;4\n"),
        ("arm.mp4", "time_s,x_px,y_px\n0.5,10.5,20\n2.5,1,2\n2.5,3,4\n"),
        ("arm.mp4", "X,Y,Slice\n10.5,20,6\n1,2,26\n3,4,26\n"),
    ],
)
def test_points_find_their_frames(source, text):
    assert read(source, text) == {5: [[10.5, 20]], 25: [[1, 2], [3, 4]]}


def test_a_row_with_no_point_marks_an_empty_frame():
    assert read("frames", "frame,x,y\n5,1,2\n15,,\n") == {5: [[1, 2]], 15: []}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n", "which frame"),
        ("frame,x,y\n6,1,2\n", "line 2: its frame is not among the 3"),
        ("slice,x,y\n4,1,2\n", "not among"),
        ("frame,x,y\n5,1,49\n", "outside the frame"),
        ("frame,x,y\n5,1,\n", "only one of x and y"),
        ("frame,x,y\n", "no points"),
    ],
)
def test_unclear_points_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read("frames", text)
