"""Kind mosquito: what it refuses, what runs again, and a whole run."""

import json

import pytest

from cytoloom.cli import main
from cytoloom.io.tables import read_table
from cytoloom.io.video import probe

REPORT = {"all/assay_report"}
FROM_COUNT = {"control/count", "control/assay_preview", "all/compare", *REPORT}
WINDOW = "100,50 300,50 300,250 100,250"


@pytest.fixture
def video(bench, assay):
    return (assay.parent / "control.mp4").copy_into(bench.folder)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("control.mp4 --voxel 1 1 1", "voxel does not apply to --kind mosquito"),
        ("control.mp4 --start mask", "start does not apply"),
        ("control.mp4 --set segment.device=cpu", "settings under mosquito, assay"),
        ("control.mp4 --until register", "the steps are segment, track, measure, report"),
        ("control.mp4 --frames 90:", "pick none of its 30"),
        ("control.mp4 --window 1,2,3,4", "3 to 200 corners"),
        ("control.mp4 --window 900,50,990,50,990,250", "outside the frame, which is 480 x 320"),
        ("control.mp4 --set assay.control=water", "no sample has that condition"),
        ("control.mp4 --set mosquito.weights=control.mp4", "cannot be read as weights"),
        ("control.mp4 --kind biofilm", "count it with --kind mosquito"),
        ("cut.mp4", "cut.mp4: the video is truncated"),
        ("a.ome.tif", "not a video"),
        ("interval.csv", "gives it interval, which a video has no use for"),
        ("window.csv", "its window cannot be 'round'"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(bench, video, capsys, words, message):
    bench.stack("a.ome.tif")
    (bench.folder / "cut.mp4").write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    (bench.folder / "interval.csv").write_text("path,interval\ncontrol.mp4,5")
    (bench.folder / "window.csv").write_text("path,window\ncontrol.mp4,round")
    assert main(["run", "--kind", "mosquito", "--out", "out", *words.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not bench.out.exists()


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("mosquito.window", WINDOW, {"control/watch", *FROM_COUNT}),
        ("frames", "5:", {"control/watch", *FROM_COUNT}),
        ("mosquito.min_stay", 1, FROM_COUNT),
        ("assay.annotate", True, {"control/annotate", *REPORT}),
        ("report.title", "Mine", REPORT),
        ("cluster.gpu", True, set()),
    ],
)
def test_a_video_is_decoded_again_only_if_its_detections_can_change(bench, video, key, value, expected):
    assert bench.run(video, kind="mosquito") == {"control/watch", *FROM_COUNT}
    assert bench.run(video, kind="mosquito", **{key: value}) == expected


def test_the_sheets_window_overrules_the_configs_and_is_part_of_the_caches_key(bench, video):
    settings = {"kind": "mosquito", "cache": "cache", "mosquito.window": "10,10 90,10 90,90"}
    bench.run(video, **settings | {"mosquito.window": WINDOW})
    (bench.folder / "sheet.tsv").write_text(f"path\tsample\twindow\n{video}\ta\t{WINDOW}\n{video}\tb\t\n")
    assert {"a/watch*", "b/watch"} <= bench.run(samples="sheet.tsv", out="other", **settings)


def test_init_writes_a_sheet_for_video(bench, video):
    assert main(["init", ".", "--kind", "mosquito"]) == 0
    with (bench.folder / "samples.tsv").open("a") as sheet:
        sheet.write(f"control.mp4\tarm 1\tcontrol\t\t0:9\t{WINDOW}\n")
    (sample,) = bench.plan(kind="mosquito", samples="samples.tsv").plan.samples
    assert (sample.name, sample.frame_count, sample.clip.window[1]) == ("arm 1", 9, (300, 50))


def test_a_whole_run(bench, assay, command):
    words = ["cytoloom", "run", assay, "--kind", "mosquito", "--out", "out", "--frames", "3:", "--annotate"]
    said = command(*words).stdout
    assert "  control: 27 frames, " in said and "out/samples/*/annotated.mp4" in said
    counts = read_table(bench.out / "samples/control/counts.csv")
    assert list(counts)[:3] == ["frame", "time_s", "count"]
    assert counts["frame"].tolist() == list(range(3, 30))
    assert counts["time_s"].iloc[0] == pytest.approx(0.1)
    repellency = read_table(bench.out / "repellency.csv").set_index("measure")
    assert repellency.loc["mean_count", "repellency_percent"] > 30
    assert probe(bench.out / "samples/DEET/annotated.mp4").frames == 27
    assert "DEET" in (bench.out / "report.html").read_text(encoding="utf-8")
    provenance = json.loads((bench.out / "provenance.json").read_bytes())
    assert provenance["complete"] and {"av", "opencv", "torch"} <= provenance["versions"].keys()
    assert provenance["weights"]["file"] == "mosquito.safetensors"
    assert command("cytoloom", "run", "--config", "out/config.yaml").stdout.startswith("Nothing to do")
