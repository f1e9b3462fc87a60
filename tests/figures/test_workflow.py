"""The frame of `cytoloom figures`, on a copy that holds two tiny studies."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from cytoloom.locations import bundled

TABLE = """
import os, time
from pathlib import Path
from figures.scores import Scores
from figures.study import Table
from figures.studies.shared import VALUE

MAKES = ("wang-table-9.1",)
READS = ("value.txt",)

def run(effort):
    if waiting := os.environ.get("WAITING"):
        Path(waiting).touch()
        time.sleep(60)
    scores = Scores({"Dice": "higher"}, ["<b>ours"])
    value = float((effort.data / READS[0]).read_text()) if effort.data else VALUE
    scores.add("dense", "<b>ours", {"Dice": value})
    scores.quote("dense", "<b>ours", {"Dice": 0.9})
    yield Table(name=MAKES[0], title="Accuracy", data="Simulated: nothing.", scores=scores)
"""
PLATE = """
from figures import plots
from figures.study import Plate

MAKES = ("mkrtchyan-figure-9.2",)

def run(effort):
    yield Plate(name=MAKES[0], title="Empty", data="Simulated: nothing.", figure=plots.grid(1, 1)[0])
"""
COMMAND = """
import sys
from pathlib import Path
from cytoloom.cli import figures, main
figures.bundled = lambda _: Path("workflow").absolute()
sys.exit(main(["figures", *sys.argv[1:]]))
"""


class Copy:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "Bob's: {1} #ü"
        self.studies = folder / "workflow" / "figures" / "studies"
        ignored = shutil.ignore_patterns("studies", "__pycache__")
        shutil.copytree(bundled("workflow") / "figures", self.studies.parent, ignore=ignored)
        self.studies.mkdir()
        for name, text in {"table": TABLE, "plate": PLATE, "shared": "VALUE = 0.5"}.items():
            (self.studies / f"{name}.py").write_text(text)

    def start(self, *words, **environment):
        return subprocess.Popen(
            [sys.executable, "-c", COMMAND, "--out", self.out, "--cores", "1", *words],
            cwd=self.folder,
            env={key: value for key, value in os.environ.items() if key != "CYTOLOOM_DATA"} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *words, status=0, **environment):
        process = self.start(*words, **environment)
        output = process.communicate()[0]
        assert process.returncode == status, output
        return output

    def row(self):
        return pd.read_csv(self.out / "wang-table-9.1.csv").iloc[0]

    def page(self):
        return (self.out / "index.html").read_text()


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path)


def test_only_what_a_change_affects_is_made_again(copy):
    assert "Reduced" in copy.run("--quick")
    assert (copy.out / "mkrtchyan-figure-9.2.pdf").read_bytes().startswith(b"%PDF")
    assert (copy.row()["measured"], copy.row()["quoted"], copy.row()["run"]) == (0.5, 0.9, "reduced")
    assert "our &lt;b&gt;ours is worse than published (0.5 against 0.9)" in copy.page()
    assert "Reduced run" in copy.page() and "data:image/webp" in copy.page()
    assert {file.name for file in copy.folder.iterdir()} == {"workflow", copy.out.name}

    stamps = {file: file.stat().st_mtime_ns for file in copy.out.glob("[a-z]*")}
    assert "Made" not in copy.run("--quick")
    assert stamps == {file: file.stat().st_mtime_ns for file in stamps}

    (copy.studies / "shared.py").write_text("VALUE = 0.95")
    (copy.out / "mkrtchyan-figure-9.2.pdf").unlink()
    output = copy.run("--quick")
    assert "Made wang-table-9.1" in output and "Made mkrtchyan" not in output
    assert (copy.out / "mkrtchyan-figure-9.2.pdf").exists() and "worse than" not in copy.page()

    (copy.folder / "value.txt").write_text("0.25")
    copy.run("--only", "wang-table", CYTOLOOM_DATA=".")
    assert (copy.row()["measured"], copy.row()["run"]) == (0.25, "full")
    (copy.folder / "value.txt").write_text("0.75")
    assert "Made" not in copy.run("--quick", CYTOLOOM_DATA=".")
    assert copy.row()["measured"] == 0.95
    copy.run("--only", "wang", CYTOLOOM_DATA=".")
    assert copy.row()["measured"] == 0.75


def test_a_killed_run_goes_on_under_plain_snakemake_and_a_failure_spares_the_rest(copy):
    waiting = copy.folder / "waiting"
    process = copy.start("--quick", "--only", "wang", WAITING=str(waiting))
    while not waiting.exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.1)
    assert "Another run" in copy.run("--quick", status=2)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()

    (copy.studies / "plate.py").write_text(PLATE + "    raise ValueError\n")
    out = copy.out.rename(copy.folder / "plain")
    words = ["-s", "workflow/figures/Snakefile", "-k", "-c", "1", "--config", "out=plain", "quick=true"]
    ended = subprocess.run(
        [sys.executable, "-m", "snakemake", *words], cwd=copy.folder, capture_output=True, text=True
    )
    assert ended.returncode == 1 and "mkrtchyan-figure-9.2 could not be made" in ended.stderr
    assert {file.name for file in out.glob("[a-z]*")} == {"index.html", "wang-table-9.1.csv"}
    assert "Not made" in (out / "index.html").read_text()
