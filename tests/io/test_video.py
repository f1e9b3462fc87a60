import threading
from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

from cytoloom.errors import InputError
from cytoloom.io.video import probe, read_video
from cytoloom.io.video_writer import write_video

FRAMES = 48
REORDERED = {"bf": "2", "b_strategy": "0", "g": "10"}
FRONT_INDEX = {"movflags": "faststart"}
KINDS = {
    "reordered.mp4": {"options": REORDERED},
    "open_gop.mp4": {"options": REORDERED | {"x264-params": "open-gop=1:scenecut=0"}},
    "front_index.mp4": {"muxing": FRONT_INDEX},
    "fragments.mp4": {"options": REORDERED, "muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "ten_bit.mov": {"layout": "yuv420p10le"},
    "hevc.mov": {"codec": "libx265", "options": {"x265-params": "log-level=none:keyint=10"}},
    "prores.mov": {"codec": "prores", "layout": "yuv422p10le"},
    "odd.mov": {"layout": "yuv444p", "size": (65, 49)},
    "reordered.avi": {"options": REORDERED},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mjpeg.avi": {"codec": "mjpeg", "layout": "yuvj422p"},
    "grey.avi": {"codec": "rawvideo", "layout": "gray", "size": (65, 49)},
    "raw.avi": {"codec": "rawvideo", "layout": "bgr24"},
}


def image(number, size=(64, 48)):
    """Its brightness tells its number, and its top left corner is white."""
    pixels = np.full((size[1], size[0], 3), 10 + 5 * number, np.uint8)
    pixels[:8, :16] = 255
    pixels[-8:] = np.random.default_rng(number).integers(0, 255, (8, size[0], 1))
    return pixels


def number_of(picture):
    return round((picture.rgb()[16:32, 16:32].mean() - 10) / 5)


def film(path, stamps=range(FRAMES), codec="libx264", layout="yuv420p", size=(64, 48), **more):
    with av.open(path, "w", container_options=more.get("muxing")) as container:
        fine = {"crf": "8"} if codec.startswith("libx") else {"qmax": "2"}
        stream = container.add_stream(codec, 25, options=fine | more.get("options", {}))
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = *size, layout
        if "turn" in more:
            stream.set_display_rotation(*more["turn"])
        if "aspect" in more:
            stream.cctx.sample_aspect_ratio = more["aspect"]
        for number, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(image(number, size), "rgb24")
            frame.pts = stamp
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("name", KINDS)
def test_every_frame_comes_in_order_at_its_time(tmp_path, name):
    video = probe(film(tmp_path / name, **KINDS[name]))
    pictures = list(video.pictures())
    assert (video.frames, video.rate) == (FRAMES, pytest.approx(25))
    assert [number_of(picture) for picture in pictures] == list(range(FRAMES))
    assert [picture.time_s for picture in pictures] == pytest.approx(np.arange(FRAMES) / 25)
    rgb, grey = pictures[5].rgb(), pictures[5].grey()
    assert grey.dtype == np.uint8 and grey.shape == rgb.shape[:2] == video.size[::-1]
    assert np.corrcoef(grey.ravel(), rgb[..., 1].ravel())[0, 1] > 0.99
    assert [(p.number, number_of(p)) for p in video.pictures(range(29, 32))] == [(n, n) for n in (29, 30, 31)]
    assert [number_of(picture) for picture in video.pictures_at([47, 0, 26, 39])] == [47, 0, 26, 39]


@pytest.mark.parametrize(("name", "start"), [("reordered.mp4", 100), ("mjpeg.avi", 0), ("reordered.avi", 0)])
def test_uneven_times_are_kept(tmp_path, name, start):
    stamps = np.cumsum([0, *np.random.default_rng(0).integers(1, 4, FRAMES - 1)])
    path = film(tmp_path / name, (start + stamps).tolist(), **KINDS[name])
    times = np.array([picture.time_s for picture in read_video(path)])
    # AVI cannot say when a reordered frame is shown.
    assert times == pytest.approx(stamps / 25, abs=0.2 if name == "reordered.avi" else 1e-6)


def test_frames_hidden_by_an_edit_are_left_out(tmp_path):
    video = probe(film(tmp_path / "trimmed.mov", range(-5, FRAMES - 5), options=REORDERED))
    assert video.frames == FRAMES - 5
    assert [number_of(picture) for picture in video.pictures()] == list(range(5, FRAMES))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_pictures_stand_upright(tmp_path, quarters, mirrored):
    video = probe(film(tmp_path / "a.mov", range(2), turn=(90 * quarters, mirrored)))
    picture = next(video.pictures())
    expected = np.rot90(image(0), quarters)[:, :: -1 if mirrored else 1]
    assert np.abs(picture.rgb().astype(int) - expected).mean() < 4
    assert np.corrcoef(picture.grey().ravel(), expected[..., 0].ravel())[0, 1] > 0.98
    assert mirrored or video.display.rotation == -90 * quarters % 360


def test_pixels_are_made_square(tmp_path):
    picture = next(read_video(film(tmp_path / "wide.mp4", range(2), aspect=Fraction(3, 2))))
    assert picture.rgb().shape[:2] == picture.grey().shape == (48, 96)


@pytest.mark.parametrize("kept", [0.02, 0.7, 0.9])
@pytest.mark.parametrize("name", ["reordered.mp4", "front_index.mp4", "fragments.mp4", "mjpeg.avi"])
def test_a_cut_file_is_refused_at_once(tmp_path, name, kept):
    path = film(tmp_path / name, **KINDS[name])
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{name}: the video is truncated"):
        probe(path)


@pytest.mark.parametrize("name", ["front_index.mp4", "hevc.mov", "mpeg4.avi", "mjpeg.avi", "reordered.avi"])
def test_damage_midway_is_an_error(tmp_path, name):
    path = film(tmp_path / name, **KINDS[name])
    data = bytearray(path.read_bytes())
    middle, length = len(data) * 3 // 5, len(data) // 10
    data[middle : middle + length] = bytes(length)
    path.write_bytes(data)
    with pytest.raises(InputError, match="truncated or damaged"):
        list(read_video(path))


def test_an_avi_that_lost_frames_is_never_read_as_a_shorter_one(tmp_path):
    path = film(tmp_path / "a.avi", **KINDS["raw.avi"])
    data = path.read_bytes()
    frame = data.index(b"00d", len(data) // 2)
    lost_one, unfinished = data[:frame] + bytes(8) + data[frame + 8 :], data[:4] + bytes(4) + data[8:frame]
    for content in (lost_one, unfinished):
        path.write_bytes(content)
        with pytest.raises(InputError, match=f"of its {FRAMES} frames"):
            list(read_video(path))


@pytest.mark.parametrize(
    ("table", "offset", "value"),
    [(b"stsc", 16, FRAMES // 2), (b"stsz", 12, FRAMES // 2), (b"stsz", 96, 0x7F000000)],
    ids=["frames in a chunk", "number of sizes", "size of a frame"],
)
def test_a_mov_with_a_damaged_index_is_never_read_as_a_shorter_one(tmp_path, table, offset, value):
    path = with_header_field(film(tmp_path / "a.mov", options=REORDERED), table, offset, value)
    with pytest.raises(InputError, match=f"of its {FRAMES} frames"):
        probe(path)


def test_an_edit_may_trim_the_end(tmp_path):
    path = with_header_field(film(tmp_path / "a.mov", options=REORDERED), b"elst", 12, 600)  # milliseconds
    assert [number_of(picture) for picture in read_video(path)] == list(range(15))


def with_header_field(path, table, offset, value):
    data = path.read_bytes()
    start = data.rindex(table) + offset
    path.write_bytes(data[:start] + value.to_bytes(4) + data[start + 4 :])
    return path


def test_other_files_are_refused(tmp_path):
    film(tmp_path / "real.mp4")
    film(tmp_path / "single.mp4", range(1))
    film(tmp_path / "huge.mp4", range(2), size=(4200, 48))
    Image.fromarray(image(0)).save(tmp_path / "still.mp4", "PNG")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "folder.mp4").mkdir()
    (tmp_path / "playlist.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    causes = {"single": "single frame", "huge": "4200 x 48", "still": "image file", "empty": "is empty"}
    causes |= {"folder": "not a file", "playlist": "not an MP4", "absent": "no such file"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}.mp4: .*{cause}"):
            probe(tmp_path / f"{name}.mp4")


def test_stopping_early_leaves_no_thread(tmp_path):
    before = threading.active_count()
    pictures = read_video(film(tmp_path / "a.mp4"))
    next(pictures)
    pictures.close()
    assert threading.active_count() == before


def test_a_written_video_keeps_its_times_and_colours(tmp_path):
    times, colour = [2, 2.03, 2.1, 2.5, 2.533], np.full((49, 65, 3), (200, 60, 30), np.uint8)
    write_video(tmp_path / "a:b.mp4", [SimpleNamespace(time_s=time, rgb=lambda: colour) for time in times])
    pictures = list(read_video(tmp_path / "a:b.mp4"))
    assert [2 + picture.time_s for picture in pictures] == pytest.approx(times, abs=1e-4)
    assert np.abs(pictures[-1].rgb()[:49, :65].astype(int) - colour).max() <= 4
