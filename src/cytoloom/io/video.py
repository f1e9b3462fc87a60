"""Read a video as a stream of pictures with their true times."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, repeat
from pathlib import Path

import av
from av.video.frame import VideoFrame

from cytoloom.errors import InputError
from cytoloom.io.video_container import damaged, indexed_stamps, open_stream, shown_stamps, still_image
from cytoloom.io.video_pictures import Converter, Display, VideoPicture

MOST_FRAMES = 2_000_000
SIDES = range(32, 4097)

_PIXELS_AHEAD = 16 * 1920 * 1080
_MOST_AHEAD = 32
# No codec shows a frame further than this from its place in the file.
_REORDERING = 16


@dataclass(frozen=True)
class Video:
    """A video that `probe` has checked. Its size is as shown: upright, with square pixels."""

    path: Path
    frames: int
    rate: float
    codec: str
    display: Display
    pixel_aspect: float
    _tick_s: float
    _first_stamp: int | None

    @property
    def size(self) -> tuple[int, int]:
        return self.display.size

    @property
    def seconds(self) -> float:
        return self.frames / self.rate

    @cached_property
    def times(self) -> list[float]:
        """Each frame's time in seconds from the first."""
        return [(stamp - self._stamps[0]) * self._tick_s for stamp in self._stamps]

    @cached_property
    def _stamps(self) -> list[int]:
        stamps, first = shown_stamps(self.path), self._first_stamp
        if len(stamps) < self.frames:
            raise damaged(self.path, f"only {len(stamps)} of its {self.frames} frames can be found")
        # A video cut from a longer one may start with frames that need earlier ones. No player shows them.
        return [stamp for stamp in stamps if first is None or stamp >= first]

    def pictures(self, frames: range | None = None) -> Iterator[VideoPicture]:
        """All frames, or a run of them. A second thread decodes ahead of the caller."""
        numbers = range(len(self._stamps))
        if frames is not None:
            numbers = numbers[frames.start : frames.stop]
        ahead = min(_MOST_AHEAD, _PIXELS_AHEAD // (self.size[0] * self.size[1]))
        with closing(self._decode(numbers)) as source, ThreadPoolExecutor(1) as worker:
            yield from worker.map(next, repeat(source, len(numbers)), buffersize=ahead)

    def pictures_at(self, numbers: Iterable[int]) -> Iterator[VideoPicture]:
        """A few frames, found by seeking. Each is decoded from its key frame on, so two go at once."""
        with ThreadPoolExecutor(2) as workers:
            for found in workers.map(lambda n: list(self._decode(range(n, n + 1))), numbers, buffersize=2):
                yield from found

    def _decode(self, numbers: range) -> Generator[VideoPicture]:
        converter, number = Converter(self.display), numbers.start
        with suppress(av.FFmpegError), closing(self._frames_from(number)) as frames:
            for frame in islice(frames, len(numbers)):
                if frame.is_corrupt:
                    break
                yield VideoPicture(number, self.times[number], frame, converter)
                number += 1
        if number < numbers.stop:
            raise damaged(self.path, f"it cannot be decoded from frame {number} ({self.times[number]:.1f} s)")

    def _frames_from(self, start: int) -> Generator[VideoFrame]:
        """Frames in unbroken order: they end where one is missing."""
        with open_stream(self.path) as (container, stream):
            # Decoders paint over damage. H.264's marks such frames, and if strict fails on sound ones too.
            if self.codec != "h264":
                stream.cctx.options = {"err_detect": "explode"}
            stream.cctx.thread_count = 1
            if self._first_stamp is None:
                yield from islice(container.decode(stream), start, None)
                return
            if start > _REORDERING:
                container.seek(self._stamps[start - _REORDERING], stream=stream)
            wanted = self._stamps[start]
            frames = (frame for frame in container.decode(stream) if frame.pts is None or frame.pts >= wanted)
            for stamp, frame in zip(self._stamps[start:], frames, strict=False):
                if frame.pts != stamp:
                    return
                yield frame


def probe(path: str | Path) -> Video:
    """Check a video from its index and its first frame."""
    path = Path(path)
    with open_stream(path) as (container, stream):
        _check_size(path, stream.cctx.width, stream.cctx.height)
        stamps = indexed_stamps(path, container, stream)
        if len(stamps) > MOST_FRAMES:
            raise InputError(f"{path}: it has over {MOST_FRAMES:,} frames. Cut it into shorter videos.")
        first, first_stamp = _first_frame(path, container.demux(stream))
        if not stamps:
            raise damaged(path, "it lists no frames")
        if stamps[-1] <= stamps[0]:
            raise still_image(path)
        pixel_aspect, tick_s = float(stream.sample_aspect_ratio or 1), float(stream.time_base)
        display = Display.of(first, pixel_aspect)
        _check_size(path, *display.size)
        rate = (len(stamps) - 1) / ((stamps[-1] - stamps[0]) * tick_s)
        if container.format.name == "avi" and stream.cctx.has_b_frames:
            # Reordered frames in AVI carry no stamps that could be trusted: they are counted instead.
            first_stamp = None
        codec = stream.cctx.codec.canonical_name
        return Video(path, len(stamps), rate, codec, display, pixel_aspect, tick_s, first_stamp)


def _first_frame(path: Path, packets: Iterable[av.Packet]) -> tuple[VideoFrame, int | None]:
    """With its stamp, or that of an earlier one that the decoder passed over as damaged."""
    stored = None
    with suppress(av.FFmpegError):
        for packet in packets:
            stored = packet.pts if stored is None and packet.size else stored
            for frame in packet.decode():
                return frame, min((stamp for stamp in (stored, frame.pts) if stamp is not None), default=None)
    raise damaged(path, "its first frame cannot be decoded")


def _check_size(path: Path, width: int, height: int) -> None:
    if not width or not height:
        raise damaged(path, "its frames have no size")
    if width not in SIDES or height not in SIDES:
        raise InputError(
            f"{path}: its frames are {width} x {height} pixels, and each side must be {SIDES[0]} to "
            f"{SIDES[-1]}. Scale it to between 480p and 1080p."
        )


def read_video(path: str | Path, frames: range | None = None) -> Iterator[VideoPicture]:
    """The pictures of an MP4, MOV or AVI file, one at a time. Damage raises `InputError`."""
    return probe(path).pictures(frames)
