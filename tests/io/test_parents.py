import pytest

from cytoloom import InputError
from cytoloom.io.parents import read_parents, write_parents

ROWS = [[2, 7], [3, 7], [1200, 9]]


def test_written_as_morphographx_reads_it(tmp_path):
    write_parents(tmp_path / "p.csv", ROWS)
    assert (tmp_path / "p.csv").read_text() == "Label, Parent Label\n2,7\n3,7\n1200,9\n"
    assert read_parents(tmp_path / "p.csv").tolist() == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffLabel;Parent Label\r\n2;7,0\r\n3;7\r\n;\r\n1200;9\r\n",
        'My plant\n\n"parent"\t"LABEL"\tnote\n7\t2\ta, b\n7\t3\t\n9\t1200\t\n',
        "Label, Parent Label\n1,0\n2, 7\n3,7.0\n4,\n5\n1.2e+03,9\n2,7\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "p.csv").write_text(text, "utf-8")
    assert read_parents(tmp_path / "p.csv").tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2,7\n", "no header"),
        ('Label,Parent Label\n"1,200",7\n', "'1,200' is not a label"),
        ("Label,Parent Label\n1,200,7\n", "more values than the header"),
        ("Label,Parent Label\n#REF!,7\n", "is not a label"),
        ("Label, Parent Label\n2,7\n2,8\n", "line 3: label 2 has two parents"),
        ("Label;Parent Label\n1.200;7\n", "line 2: '1.200' is not a label"),
        ("Label;Parent Label\n1.000;7\n", "is not a label"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, text, message):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_parents(tmp_path / "p.csv")
