"""Save frames of a video as PNG files, to count for `cytoloom score` or to mark for `cytoloom train`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cytoloom.cli.checks import check_new_folder
from cytoloom.cli.terminal import say
from cytoloom.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("video", type=Path, help="an MP4, MOV or AVI file")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--count", type=int, default=12, metavar="N", help="evenly spaced; default: %(default)s"
    )
    which.add_argument("--at", type=int, nargs="+", metavar="FRAME", help="these frames instead, from 0")


def run(arguments: Namespace) -> None:
    from cytoloom.io.marks import MOST_FRAMES, write_frames
    from cytoloom.io.video import probe

    check_new_folder(arguments.out)
    count = len(arguments.at) if arguments.at else arguments.count
    if not 1 <= count <= MOST_FRAMES:
        raise InputError(f"{count} frames were asked for. Ask for 1 to {MOST_FRAMES}.")
    video = probe(arguments.video)
    frames = len(video.times)
    numbers = sorted(set(arguments.at or (int((part + 0.5) * frames / count) for part in range(count))))
    if numbers[0] < 0 or numbers[-1] >= frames:
        raise InputError(f"{video.path}: its frames run from 0 to {frames - 1}. Give --at some of those.")
    write_frames(arguments.out, video.pictures_at(numbers))
    written = f"frame {numbers[0]}" if len(numbers) == 1 else f"{len(numbers)} frames"
    say(f"Wrote {written} to {arguments.out}, and a counts.csv to fill in.")
