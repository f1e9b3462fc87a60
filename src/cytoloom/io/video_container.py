"""Open an MP4, MOV or AVI file, and no other, and list its frames without decoding them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from cytoloom.errors import InputError

SUFFIXES = (".mp4", ".m4v", ".mov", ".avi")

_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot", b"uuid")
_STILLS = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"GIF8", b"BM")
_REMEDY = "Copy it again from the camera, or save what is left of it as a new MP4 file."


def still_image(path: Path) -> InputError:
    return InputError(f"{path}: this is an image file or a single frame, not a video. Give the video itself.")


def damaged(path: Path, symptom: str) -> InputError:
    return InputError(f"{path}: the video is truncated or damaged: {symptom}. {_REMEDY}")


@contextmanager
def open_stream(path: Path, **options: str) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file's main video track. `options` are those of FFmpeg's demuxer."""
    demuxer = _demuxer(path)
    with path.open("rb") as file:
        # Left to itself, FFmpeg follows playlists and references to other files and hosts.
        try:
            container = av.open(
                file, "r", demuxer, container_options=options | {"protocol_whitelist": "none"}
            )
        except av.FFmpegError, OSError:
            raise damaged(path, "its list of frames is missing or unreadable") from None
        with container:
            cover = av.stream.Disposition.attached_pic
            tracks = [track for track in container.streams.video if not track.disposition & cover]
            if not tracks:
                raise InputError(f"{path}: the file has no video track. Give an MP4, MOV or AVI video.")
            stream = max(tracks, key=lambda track: track.cctx.width * track.cctx.height if track.cctx else 0)
            if not stream.cctx:
                raise InputError(f"{path}: the video's codec is not supported. Save it as H.264 in MP4.")
            yield container, stream


def _demuxer(path: Path) -> str:
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if not path.is_file():
        raise InputError(f"{path}: this is not a file. Give each video as an input of its own.")
    try:
        with path.open("rb") as file:
            head = file.read(12)
    except PermissionError:
        raise InputError(f"{path}: you may not read this file. Change its permissions.") from None
    if not head:
        raise InputError(f"{path}: the file is empty. Copy or export it again.")
    demuxer = "mov" if head[4:8] in _FIRST_BOXES else "avi" if head[:4] + head[8:] == b"RIFFAVI " else ""
    if demuxer and _ends_early(path, demuxer):
        raise damaged(path, "the file is shorter than its header says")
    if demuxer:
        return demuxer
    if head.startswith(_STILLS):
        raise still_image(path)
    raise InputError(f"{path}: this is not an MP4, MOV or AVI video. Convert it to H.264 in MP4.")


def _ends_early(path: Path, demuxer: str) -> bool:
    """Both formats are a chain of blocks that state their lengths. Cameras may append other data."""
    position, size = 0, path.stat().st_size
    with path.open("rb") as file:
        while position < size:
            file.seek(position)
            head = file.read(16)
            if demuxer == "avi":
                name, length = head[:4], 8 + int.from_bytes(head[4:8], "little")
            else:
                name, length = head[4:8], int.from_bytes(head[:4])
                length = int.from_bytes(head[8:]) if length == 1 else length
            if length < 8 or not name.isalnum():
                return False
            position += length
            if position > size:
                return name in (b"RIFF", b"moov", b"moof", b"mdat")
    return False


def indexed_stamps(path: Path, container: InputContainer, stream: VideoStream) -> list[int]:
    """A time stamp a frame, from the index where there is one: quick, but in the order of decoding."""
    entries = [(entry.timestamp, entry.pos + entry.size, entry.is_discard) for entry in stream.index_entries]
    size = path.stat().st_size
    if lost := sum(end > size for _, end, _ in entries):
        raise damaged(path, f"the last {lost} of its {len(entries)} frames are missing")
    if container.format.name == "avi" and len(entries) != stream.frames:
        # Either it has no index, or the camera dropped frames. Only the frames themselves can tell.
        stamps = shown_stamps(path)
        longest = max((later - earlier for earlier, later in pairwise(stamps)), default=1)
        if not stream.frames:
            raise damaged(path, "the recording was never finished")
        if len(stamps) < len(entries) or (stamps and stamps[-1] + longest < stream.frames):
            raise damaged(path, f"it holds {len(stamps)} of its {stream.frames} frames")
        return stamps
    if len(entries) < stream.frames:
        _check_untrimmed_index(path)
    return [stamp for stamp, _, hidden in entries if not hidden]


def _check_untrimmed_index(path: Path) -> None:
    """FFmpeg's index of an MP4 or MOV leaves out what an edit trimmed, but also all after a bad entry."""
    with open_stream(path, ignore_editlist="1") as (_, stream):
        if (listed := len(stream.index_entries)) < stream.frames:
            raise damaged(path, f"its index lists {listed} of its {stream.frames} frames")


def shown_stamps(path: Path) -> list[int]:
    """When each frame is shown, in the stream's time base. This reads the whole file."""
    with open_stream(path) as (container, stream):
        # AVI stores no times of showing: its frames take the slots of the stored ones, in order.
        by_slot = container.format.name == "avi"
        try:
            stamps = [
                packet.dts if by_slot else packet.pts
                for packet in container.demux(stream)
                if packet.size and not packet.is_discard
            ]
        except av.FFmpegError, OSError:
            raise damaged(path, "its frames cannot be listed") from None
    return sorted(stamp for stamp in stamps if stamp is not None)
