import pandas as pd
import pytest
import torch

from cytoloom.cli import main
from cytoloom.counting.network import read_model
from cytoloom.io.video import probe


def test_a_simulated_video_can_be_marked_and_learnt_from(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = "simulate --kind mosquito --out sim --frames 4 --size 320 240 --mosquitoes 5"
    assert main(command.split()) == 0
    video = probe("sim/video.mp4")
    assert pd.read_csv("sim/truth/counts.csv")["time_s"].tolist() == pytest.approx(video.times, abs=1e-4)
    (tmp_path / "points.csv").write_text("frame,x,y\n1,100,120\n3,,\n")
    command = "train --kind mosquito --marked sim/video.mp4 points.csv --steps 1 --out new/a.weights"
    assert main(command.split()) == 0
    shipped, tuned = read_model().state_dict(), read_model(tmp_path / "new/a.weights").state_dict()
    changed = {name.partition(".")[0] for name in shipped if not torch.equal(shipped[name], tuned[name])}
    assert changed == {"detector"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train --marked a.mp4 a.csv", "--marked needs --kind mosquito"),
        ("train --kind mosquito", "Give --marked"),
        ("simulate --kind mosquito --cells 3", "--cells needs --kind biofilm"),
        ("simulate --kind mosquito --size 100 100", "--size is"),
    ],
)
def test_options_that_do_not_fit_are_refused(tmp_path, capsys, command, message):
    assert main([*command.split(), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
