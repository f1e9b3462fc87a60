import struct

import numpy as np
import pytest
import tifffile

from cytoloom.errors import InputError
from cytoloom.io.plan import CheckedSamples, plan_samples
from cytoloom.io.row import SampleRow
from cytoloom.io.samples import read_calibration, read_corrected, read_frame, read_frames, read_labels
from cytoloom.io.stacks import write_stack
from cytoloom.preparation.settings import PrepareSettings

VOXEL = (0.3, 0.1, 0.1)
STACK = np.random.default_rng(0).integers(300, 900, (6, 20, 24), np.uint16)
SIZES = {"PhysicalSizeZ": 0.3, "PhysicalSizeY": 0.1, "PhysicalSizeX": 0.1}
SETTINGS = """Z PZT Offset, Interval (um), # of Pixels for Excitation (0) :\t50\t0.25\t6\r
S PZT Offset, Interval (um), # of Pixels for Excitation (0) :\t52\t0.4\t6\r
# of stacks (0) :\t10\r
Z motion :\t{motion}\r
Model :\tC11440-22C\r
Binning :\tX=2 Y=2\r
Magnification at Tiling Slit = 1.5\r
Magnification = 65\r
Angle between stage and bessel beam (deg) = 31.5\r
"""


def sample(path, start="raw", prepare=None, **row):
    [only] = plan_samples([SampleRow(path=path, **row)], start=start, prepare=prepare).samples
    return only


def folder_of(folder, names):
    folder.mkdir(exist_ok=True)
    for number, name in enumerate(names):
        write_stack(folder / name, STACK + number, VOXEL)
    return folder


def film(path, frames=3, channels=("GFP", "mCherry")):
    offsets = np.arange(frames * len(channels), dtype=np.uint16).reshape(frames, -1, 1, 1, 1)
    header = {"axes": "TCZYX", "Channel": {"Name": list(channels)}, **SIZES}
    tifffile.imwrite(path, STACK + offsets, ome=True, metadata=header)
    return path


def offsets(found):
    return [(image[:, 0, 0, 0] - STACK[0, 0, 0]).tolist() for image in read_frames(found.frames)]


def test_a_folder_is_read_in_the_order_of_its_numbers(tmp_path):
    folder = folder_of(tmp_path / "my {run} é", ["Run_T9.TIF", "Run_T10.TIF", "run_t12.tif"])
    (folder / "._Run_T9.TIF").write_bytes(b"\0\5\26\7")
    (folder / "Thumbs.db").write_bytes(b"1")
    found = sample(folder, interval=5)
    assert offsets(found) == [[0], [1], [2]]
    assert [frame.time_min for frame in found.frames] == [0, 5, 15]
    assert "missing" in found.flags[0]
    assert (found.name, found.folder) == ("my {run} é", "my _run_ é")


def test_a_folder_may_have_a_file_a_channel(tmp_path):
    found = sample(
        folder_of(tmp_path, ["a_t1_c1.tif", "a_t1_c2.tif", "a_t2_c1.tif", "a_t2_c2.tif"]), channels=1
    )
    assert offsets(found) == [[0, 1], [2, 3]]


def test_frames_may_differ_in_shape_and_voxel_size(tmp_path):
    write_stack(tmp_path / "0hrs.tif", STACK, VOXEL)
    write_stack(tmp_path / "12hrs.tif", STACK[1:], (0.4, 0.2, 0.2))
    frames = sample(tmp_path).frames
    assert [(frame.shape[0], frame.voxel[0], frame.time_min) for frame in frames] == [
        (6, 0.3, None),
        (5, 0.4, None),
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["pos1_t1.tif", "pos1_t2.tif", "pos2_t1.tif"],
        ["control_1.tif", "drug_2.tif"],
        ["dish_1_control.tif", "dish_2_drug.tif"],
        ["a_s1_001.tif", "a_s1_002.tif", "a_s2_001.tif", "a_s2_002.tif"],
        ["before.tif", "after.tif"],
        ["a_t1.tif", "a_t2.tif", "psf.tif"],
    ],
)
def test_unrelated_files_are_not_taken_for_a_time_lapse(tmp_path, names):
    with pytest.raises(InputError, match="not two time points"):
        sample(folder_of(tmp_path, names))


@pytest.mark.parametrize(
    "names",
    [
        ["a_0.25h.tif", "a_0.5h.tif", "a_1h.tif", "a_1.5h.tif"],
        ["a_30min.tif", "a_1h.tif", "a_1h30min.tif", "a_2 hours.tif"],
        ["0hrs_plant1.tif", "4hrs_plant1_improved.tif", "12hrs_plant1.tif"],
        ["a_1.tif", "a_2_redo.tif", "a_10.tif"],
        ["2025-12-31.tif", "2026-01-01.tif"],
        ["s2_31-12-2025_t1.tif", "s2_01-01-2026_t2.tif"],
    ],
)
def test_times_in_names_give_the_order(tmp_path, names):
    assert [frame.files[0].name for frame in sample(folder_of(tmp_path, names)).frames] == names


@pytest.mark.parametrize(
    ("names", "cause"),
    [(["a_z00.tif", "a_z01.tif"], "by z plane"), (["31-01-2026.tif", "01-02-2026.tif"], "day or the month")],
)
def test_numbers_that_are_not_in_time_order_are_refused(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        sample(folder_of(tmp_path, names))


def test_planes_appended_as_thin_stacks_are_one_stack(tmp_path):
    for plane in STACK:
        tifffile.imwrite(tmp_path / "a.tif", plane[None], append=True)
    [frame] = sample(tmp_path / "a.tif", voxel=VOXEL).frames
    assert np.array_equal(read_frame(frame)[0], STACK)


def test_frames_with_different_channels_are_refused(tmp_path):
    film(tmp_path / "t1.tif", 1)
    film(tmp_path / "t2.tif", 1, ["GFP"])
    with pytest.raises(InputError, match=r"t2\.tif.*same channels"):
        sample(tmp_path, channels=0)


@pytest.mark.parametrize(
    ("motion", "step", "angle"), [("Sample piezo", 0.4, 31.5), ("Z galvo & piezo", 0.25, None)]
)
def test_a_janelia_folder_needs_nothing_typed_in(tmp_path, motion, step, angle):
    (tmp_path / "c5_Settings.txt").write_text(SETTINGS.format(motion=motion))
    for time, elapsed in enumerate((0, 60_000, 180_000)):
        for channel, laser in enumerate((488, 560)):
            name = f"c5_ch{channel}_stack{time:04}_{laser}nm_{elapsed:07}msec_{elapsed + 999:010}msecAbs"
            for ending in (".tif", "_deskewed.tif"):
                tifffile.imwrite(tmp_path / (name + ending), STACK + 2 * time + channel, metadata=None)
    found = sample(tmp_path, channels="560nm")
    assert offsets(found) == [[0, 1], [2, 3], [4, 5]]
    assert [frame.time_min for frame in found.frames] == [0, 1, 3]
    assert (found.chosen, found.frames[0].voxel) == ((1,), (step, 0.2, 0.2))
    assert (found.skew and found.skew.angle) == angle
    assert sample(tmp_path, start="deconvolved", channels=0).skew is None


@pytest.mark.parametrize(
    ("name", "step", "pixel", "angle"), [("sample", 0.4, 0.105, 31), ("example", 0.3, 0.101881, 31.5)]
)
def test_real_janelia_settings(data, tmp_path, name, step, pixel, angle):
    (tmp_path / "a_Settings.txt").symlink_to(data / f"formats/{name}_Settings.txt")
    tifffile.imwrite(tmp_path / "a_ch0_stack0000_488nm_0000000msec_0020931273msecAbs.tif", STACK)
    found = sample(tmp_path)
    assert (found.frames[0].voxel, found.skew.angle) == ((step, pixel, pixel), angle)


@pytest.mark.parametrize(
    ("channels", "chosen"),
    [(1, (1,)), ("1", (1,)), ("mcherry", (1,)), ("mCherry + GFP", (1, 0)), (["0", 1], (0, 1))],
)
def test_channels_are_chosen_by_name_or_number(tmp_path, channels, chosen):
    assert sample(film(tmp_path / "a.tif"), channels=channels).chosen == chosen


def test_a_piece_keeps_its_frame_numbers_and_survives_json(tmp_path):
    row = SampleRow(path=film(tmp_path / "a.tif"), channels=0, frames="1:", crop="2:4,:,5:99", times="0 4 12")
    [found] = CheckedSamples.model_validate_json(plan_samples([row]).model_dump_json()).samples
    assert [(frame.number, frame.time_min) for frame in found.frames] == [(1, 4), (2, 12)]
    np.testing.assert_array_equal(read_frame(found.frames[1])[1], STACK[2:4, :, 5:] + 5)


def test_samples_never_share_a_name_or_a_folder(tmp_path):
    paths = [tmp_path / name for name in ("x/a.ome.tif", "y/a.tif", "y/A.tiff", "b{.tif", "b}.tif")]
    for path in paths:
        write_stack(path, STACK, VOXEL)
    rows = [*(SampleRow(path=path) for path in paths), SampleRow(path=paths[0], sample="../..")]
    samples = plan_samples(rows).samples
    assert [found.folder for found in samples] == ["x_a", "y_a", "y_A_2", "b_", "b__2", "_"]


def test_scenes_are_samples_of_one_replicate(tmp_path):
    with tifffile.TiffWriter(tmp_path / "dish.ome.tif") as file:
        for scene in range(2):
            file.write(STACK + scene, metadata={"axes": "ZYX", **SIZES})
    samples = plan_samples([SampleRow(path=tmp_path / "dish.ome.tif")]).samples
    assert [(found.name, found.replicate) for found in samples] == [("dish_s0", "dish"), ("dish_s1", "dish")]
    assert offsets(sample(tmp_path / "dish.ome.tif", scene=1)) == [[1]]


def test_corrections_find_their_frames(tmp_path):
    images = folder_of(tmp_path / "raw", ["Run_T1.tif", "Run_T2.tif", "Run_T10.tif"])
    fixes = folder_of(tmp_path / "fixes", ["Run_T1_fixed.tif", "t0002.ome.tif"])
    (fixes / "parents_t0_t1.csv").write_text("Label,Parent Label\n")
    frames = sample(images, labels=fixes, parents=fixes, crop=":3,:,:", z_correction="1 0,9 1.1").frames
    assert [frame.corrected and frame.corrected.name for frame in frames] == [
        "Run_T1_fixed.tif",
        None,
        "t0002.ome.tif",
    ]
    assert [(bool(frame.parents), frame.z_correction) for frame in frames] == [
        (False, 1),
        (True, 0.9),
        (False, 1.1),
    ]
    np.testing.assert_array_equal(read_corrected(frames[2], frames[2].shape), STACK[:3] + 1)
    write_stack(fixes / "t0001.tif", STACK[1:], VOXEL)
    with pytest.raises(InputError, match=r"t0001\.tif.*shape"):
        sample(images, labels=fixes)


def test_labels_may_be_floats_but_not_fractions(tmp_path):
    write_stack(tmp_path / "a.tif", STACK * 1000.0, VOXEL)
    found = sample(tmp_path / "a.tif", start="labels")
    np.testing.assert_array_equal(read_labels(found.frames[0], found), STACK.astype(int) * 1000, strict=True)
    write_stack(tmp_path / "a.tif", STACK / 1000, VOXEL)
    with pytest.raises(InputError, match="not a label image"):
        sample(tmp_path / "a.tif", start="labels")


def test_calibration_is_checked_and_cropped(tmp_path):
    images = folder_of(tmp_path, ["a_t1.tif", "dark.tif"])
    dark, _ = read_calibration(
        sample(images, prepare=PrepareSettings(dark=tmp_path / "dark.tif"), crop=":,:5,:")
    )
    np.testing.assert_allclose(dark[0], STACK[:, :5].mean(axis=0) + 1, rtol=1e-6)
    write_stack(tmp_path / "dark.tif", STACK[:, 1:], VOXEL)
    with pytest.raises(InputError, match=r"dark\.tif.*same camera region"):
        sample(images, prepare=PrepareSettings(dark=tmp_path / "dark.tif"))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"channels": None}, r"none is chosen.*0 \(GFP\), 1 \(mCherry\).*Fiji"),
        ({"channels": 2}, "no channel 2"),
        ({"channels": -1}, "no channel -1"),
        ({"scene": 1}, "no scene 1"),
        ({"frames": "3:9"}, "pick none"),
        ({"crop": "9:12,:,:"}, "leaves nothing"),
        ({"voxel": (100, 100, 100)}, "not plausible for biofilm"),
        ({"times": "0 5"}, "3 frames, but times lists 2"),
        ({"psf": "nowhere/a.tif"}, "no such file"),
    ],
)
def test_a_bad_choice_gets_one_message(tmp_path, row, message):
    with pytest.raises(InputError, match=rf"a\.tif: .*{message}"):
        sample(film(tmp_path / "a.tif"), **{"channels": 0} | row)


@pytest.mark.parametrize("share", [0, 0.001, 0.1, 0.5, 0.8])
@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("dialect", [{"imagej": True}, {"ome": True}, {}, {"metadata": None}])
def test_a_truncated_tiff_is_never_a_shorter_stack(tmp_path, dialect, compression, share):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, STACK, compression=compression, **{"metadata": {"axes": "ZYX"}} | dialect)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=r"a\.tif: the file is (empty|truncated)"):
        sample(path, voxel=VOXEL)


@pytest.mark.parametrize("side", [5000, 2**31 - 1])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_header_that_claims_too_much_is_refused(tmp_path, side, compression):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, STACK[0], compression=compression, metadata=None)
    with tifffile.TiffFile(path) as file:
        places = [file.pages[0].tags[name].valueoffset for name in ("ImageWidth", "ImageLength")]
    content = bytearray(path.read_bytes())
    for place in places:
        struct.pack_into("<I", content, place, side)
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"a\.tif: .*(impossible size|damaged)"):
        sample(path, voxel=VOXEL)


def test_a_voxel_size_is_never_guessed(tmp_path):
    tifffile.imwrite(
        tmp_path / "a.tif", STACK, imagej=True, resolution=(10, 10), metadata={"axes": "ZYX", "unit": "um"}
    )
    with pytest.raises(InputError, match=r"a\.tif: .*no z step.*--voxel"):
        sample(tmp_path / "a.tif")


def test_keep_going_leaves_out_only_the_bad_sample(tmp_path):
    spoiled = STACK.astype(np.float32)
    spoiled[3, 3, 3] = np.nan
    write_stack(folder_of(tmp_path / "bad", ["t0.tif"]) / "t1.tif", spoiled, VOXEL)
    rows = [SampleRow(path=path) for path in (tmp_path / "bad", folder_of(tmp_path / "good", ["t0.tif"]))]
    with pytest.raises(InputError, match=r"t1\.tif: frame 1 .*NaN"):
        plan_samples(rows)
    plan = plan_samples(rows, keep_going=True)
    assert [found.name for found in plan.samples] == ["good"] and "NaN" in plan.failures[0]


def test_a_janelia_run_that_was_stopped_keeps_its_whole_time_points(tmp_path):
    found = sample(folder_of(tmp_path, [f"a_ch{n % 2}_stack{n // 2:04}.tif" for n in range(5)]), channels=0)
    assert offsets(found) == [[0, 1], [2, 3]] and "left out" in found.flags[0]
