"""Show how a file or folder is read: its axes, scenes, channels, voxel size and frame times; or a video's."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from cytoloom.cli.terminal import say

_LISTED_SCENES = 12


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="an image, a video, or a folder with one file a time point")
    parser.add_argument("--json", action="store_true", help="print JSON; what the file does not say is null")
    parser.add_argument("--scene", type=int, default=0, metavar="N", help="the scene to describe, from 0")
    parser.add_argument("--axes", type=_axes, help="a TIFF's stored axes, such as TZYX, as in prepare.axes")


def _axes(text: str) -> str:
    from cytoloom.preparation.settings import PrepareSettings

    try:
        PrepareSettings(axes=text.upper())
    except ValueError:
        raise ArgumentTypeError("give any of T, C and Z once each, then YX, as in TZYX") from None
    return text.upper()


def run(arguments: Namespace) -> None:
    from cytoloom.io.video_container import SUFFIXES

    if arguments.file.suffix.lower() in SUFFIXES:
        from cytoloom.io.video_summary import summarise_video

        summary, lines = summarise_video(arguments.file), _video_lines
    else:
        from cytoloom.io.summary import summarise

        summary, lines = summarise(arguments.file, arguments.scene, arguments.axes), _lines
    if arguments.json:
        print(json.dumps(summary))
        return
    for title, text in lines(summary):
        say(f"{title:<12}{text}")


def _video_lines(summary: dict[str, Any]) -> list[tuple[str, str]]:
    shortest, longest = (1000 * gap for gap in summary["frame_gap_s"])
    uneven = f"; {shortest:.0f} to {longest:.0f} ms apart" if longest > 1.2 * shortest else ""
    turned = ", turned {rotation} degrees clockwise" if summary["rotation"] else ""
    stretched = (
        ", stretched {pixel_aspect:.3g} times along the stored width" if summary["pixel_aspect"] != 1 else ""
    )
    lines = {
        "File": "{path}",
        "Video": "{codec}, {seconds:.1f} s",
        "Frames": "{frames}, {rate:.4g} a second" + uneven,
        "Picture": "{width} x {height} pixels (x, y)" + turned + stretched,
    }
    return [(title, line.format_map(summary)) for title, line in lines.items()]


def _lines(summary: dict[str, Any]) -> list[tuple[str, str]]:
    frames, channels, *space = summary["shape"]
    sizes = " x ".join("unknown" if size is None else f"{size:g}" for size in summary["voxel_um"])
    advice = ": give it with --voxel Z Y X" if None in summary["voxel_um"] else ""
    interval, skew = summary["interval_min"], summary["skew"]
    spacing = f", {interval:.4g} min apart" if interval else ", times unknown: give them with --interval"
    names = ", ".join(f"{number} ({name})" for number, name in enumerate(summary["channels"]))
    lines = [
        ("File", summary["path"]),
        ("Scenes", str(summary["scenes"])),
        ("Frames", f"{frames}{spacing if frames > 1 else ''}"),
        ("Channels", names + ("; they count from 0, where Fiji counts from 1" if channels > 1 else "")),
        ("Stack", f"{' x '.join(map(str, space))} voxels (z, y, x) of {summary['dtype']}"),
        ("Voxel", f"{sizes} um (z, y, x){advice}"),
    ]
    if optics := [f"{key.replace('_', ' ')} {value}" for key, value in summary["optics"].items() if value]:
        lines.append(("Optics", ", ".join(optics)))
    if skew:
        lines.append(
            ("Stage scan", f"{skew['angle']:g} degrees, along {skew['axis']}; z above is the stage's step")
        )
    for number, scene in enumerate(summary["all_scenes"][:_LISTED_SCENES] if summary["scenes"] > 1 else ()):
        lines.append(
            (f"Scene {number}", f"{' x '.join(map(str, scene['shape']))} (T, C, Z, Y, X)  {scene['name']}")
        )
    return lines + [("Note", flag) for flag in summary["flags"]]
