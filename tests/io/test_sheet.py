import pytest

from cytoloom.errors import InputError
from cytoloom.io.row import SampleRow
from cytoloom.io.sheet import read_sheet


def sheet(tmp_path, text):
    (tmp_path / "samples.csv").write_bytes(text.encode())
    return read_sheet(tmp_path / "samples.csv")


@pytest.mark.parametrize(
    "text",
    [
        "path\tvoxel\tinterval\tcondition\né 1.tif\t0.3 0.1 0.1\t2.5\tNA\n",
        '\ufeffPath;Voxel;INTERVAL;Condition\r\n;;;\r\n"é 1.tif";0,3 0,1 0,1;2,5;NA\r\n\r\n',
        "Biofilms, May\n\n,file,voxel (µm),Interval (min),condition,notes,\n"
        '1, é 1.tif ,"0.3,0.1,0.1",2.5,NA,ok,\n',
        'sep=;\npath;voxel;interval;condition;psf\n# a comment\né 1.tif;"3E-1 x 0.1 x 0.1";2.50;NA;N/A\n',
    ],
)
def test_sheets_as_people_save_them(tmp_path, text):
    expected = SampleRow(path=tmp_path / "é 1.tif", voxel=(0.3, 0.1, 0.1), interval=2.5, condition="NA")
    assert sheet(tmp_path, text) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,intervall\na.tif,5\n", "Did you mean interval"),
        ("sample,voxel\na,1 1 1\n", "no column named path"),
        ("path,psf,PSF\na.tif,,\n", "two columns"),
        ("path\n\n", "no samples"),
        ("path,voxel\na.tif,0.1\n", "line 2: voxel.*three numbers"),
        ("path,voxel\na.tif,0.3,0.1,0.1\n", "line 2.*double quotes"),
        ("path,voxel\n,1 1 1\n", "line 2: path is empty"),
        ("path;interval\na.tif;1,440\n", "decimals or thousands"),
        ("path;interval\na.tif;1.440\n", "decimals or thousands"),
        ("path,pixel size\na.tif,0.1\n", "'pixel_size' is unknown"),
        ("path,interval\na.tif,-5\n", "greater than 0"),
        ("path,times\na.tif,0 10 5\n", "later than"),
        ("path,crop\na.tif,0:5\n", "Z0:Z1"),
    ],
)
def test_a_faulty_sheet_gets_one_message(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"samples\.csv.*{message}"):
        sheet(tmp_path, text)


def test_a_sheet_that_is_not_utf8_says_how_to_save_it(tmp_path):
    (tmp_path / "samples.csv").write_bytes("path\né.tif\n".encode("cp1252"))
    with pytest.raises(InputError, match="CSV UTF-8"):
        read_sheet(tmp_path / "samples.csv")


def test_groups_spelt_differently_are_one_and_own_columns_are_ignored(tmp_path):
    rows = sheet(
        tmp_path, "path,condition,replicate,strain,date\na,Wild type,1,x,y\nb,wild\xa0type,1.0,x,y\n"
    )
    assert [(row.condition, row.replicate) for row in rows] == [("Wild type", "1")] * 2


def test_defaults_fill_only_the_blanks():
    row = SampleRow(path="a.tif", scene=0, interval=5).with_defaults(
        {"scene": 2, "interval": 9, "voxel": "1 2 3"}
    )
    assert (row.scene, row.interval, row.voxel) == (0, 5, (1, 2, 3))
